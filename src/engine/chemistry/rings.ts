import { type Bond, otherEnd } from "./connection-table.js";

/** Stands for any ring of this many atoms or more. */
export const LARGE_RING = 9;
/** Bounds the search for one bond's ring. No real molecule comes near. */
const MOST_STEPS = 400;

/** The bonds whose loss would split nothing, by Tarjan's search for bridges. */
function ringBonds(around: Bond[][]): Set<Bond> {
  const inRing = new Set<Bond>();
  const depth = new Int32Array(around.length);
  const highest = new Int32Array(around.length);
  for (const root of around.keys()) {
    if (depth[root]) continue;
    depth[root] = highest[root] = 1;
    const path: { atom: number; by?: Bond; next: number }[] = [{ atom: root, by: undefined, next: 0 }];
    while (path.length > 0) {
      const step = path[path.length - 1];
      const { atom, by } = step;
      if (step.next === around[atom].length) {
        path.pop();
        if (!by) continue;
        const parent = otherEnd(by, atom);
        if (highest[atom] < depth[atom]) inRing.add(by);
        highest[parent] = Math.min(highest[parent], highest[atom]);
        continue;
      }
      const bond = around[atom][step.next++];
      const end = otherEnd(bond, atom);
      if (!depth[end]) {
        depth[end] = highest[end] = depth[atom] + 1;
        path.push({ atom: end, by: bond, next: 0 });
      } else if (bond !== by) {
        inRing.add(bond);
        highest[atom] = Math.min(highest[atom], depth[end]);
      }
    }
  }
  return inRing;
}

/** For each bond in a ring, the size of its smallest. Unlike a set of smallest rings, no order of atoms changes that. */
export function ringSizes(around: Bond[][]): Map<Bond, number> {
  const inRing = ringBonds(around);
  const ringAround = around.map((bonds) => bonds.filter((bond) => inRing.has(bond)));
  /** The atoms on the shortest path from the bond's first. */
  const length = new Uint8Array(around.length);
  const smallest = (closing: Bond): number => {
    const queue = [closing.from];
    length[closing.from] = 1;
    let steps = 0;
    for (const atom of queue) {
      if (length[closing.to] || length[atom] === LARGE_RING - 1) break;
      for (const bond of ringAround[atom]) {
        if (++steps > MOST_STEPS) break;
        const end = otherEnd(bond, atom);
        if (bond === closing || length[end]) continue;
        length[end] = length[atom] + 1;
        queue.push(end);
      }
    }
    const size = length[closing.to] || LARGE_RING;
    for (const atom of queue) length[atom] = 0;
    return size;
  };
  return new Map([...inRing].map((bond) => [bond, smallest(bond)]));
}
