// Which kept rows to compute again once a graph has grown: those that have changed and that an answer needs.
//
//   chain a→b→c→d, two layers, a new edge x→b, and the question "c?"
//   needed:  after layer 2 {c}, after layer 1 {b, c}      changed:  after layer 1 {x, b}, after layer 2 {x, b, c}
//   stale:   after layer 1 {b}, after layer 2 {c}
import { mapTypes, type NodeIds } from "../graph/block.js";
import type { GrownRelation } from "../graph/growth.js";
import { type Partners, partnersOf } from "../graph/pairs.js";
import type { Reach } from "../models/model.js";

export interface Change {
  /** Nodes by type, new ones included. */
  counts: Record<string, number>;
  relations: GrownRelation[];
  /** Those whose input is new or differs. */
  inputs: NodeIds;
}

const ROW_CHANGED = 1;
const DEGREE_CHANGED = 2;

/** `nodes` grow by a hop at a time, so stage s must give the first `counts[s]` of them. */
function neededRows(
  { counts: sizes, relations }: Change,
  stages: Reach[],
  wanted: NodeIds,
): { nodes: Record<string, number[]>; counts: Record<string, number>[] } {
  const seen = mapTypes(sizes, (count) => new Uint8Array(count));
  const nodes = mapTypes(sizes, (): number[] => []);
  const reach = (type: string, found: ArrayLike<number>): void => {
    const marks = seen[type];
    const list = nodes[type];
    for (let i = 0; i < found.length; i++) {
      if (marks[found[i]]) continue;
      marks[found[i]] = 1;
      list.push(found[i]);
    }
  };
  for (const [type, rows] of Object.entries(wanted)) reach(type, rows);
  const counts = [mapTypes(nodes, ({ length }) => length)];
  let expanded = mapTypes(sizes, () => 0);
  for (let s = stages.length - 1; s > 0; s--) {
    if (stages[s] !== "none") {
      for (const relation of relations) {
        for (const v of nodes[relation.dst].slice(expanded[relation.dst], counts[0][relation.dst])) {
          reach(relation.src, relation.storedSources(v));
          if (relation.added.has(v)) reach(relation.src, relation.addedSources(v));
        }
      }
      expanded = counts[0];
    }
    counts.unshift(mapTypes(nodes, ({ length }) => length));
  }
  return { nodes, counts };
}

function anyMarked(nodes: Int32Array, marks: Uint8Array, mask: number): boolean {
  for (let i = 0; i < nodes.length; i++) if (marks[nodes[i]] & mask) return true;
  return false;
}

/** For each stage, the rising rows of its output that are stale. A stale row stays so in every later stage. */
export function staleRows(change: Change, stages: Reach[], wanted: NodeIds): NodeIds[] {
  const needed = neededRows(change, stages, wanted);
  const marks = mapTypes(change.counts, (count) => new Uint8Array(count));
  const mark = (rows: NodeIds): void => {
    for (const [type, own] of Object.entries(rows)) for (const v of own) marks[type][v] |= ROW_CHANGED;
  };
  mark(change.inputs);
  for (const { dst, added } of change.relations) for (const v of added.keys()) marks[dst][v] |= DEGREE_CHANGED;

  return stages.map((reach, s) => {
    const mask = reach === "degrees" ? ROW_CHANGED | DEGREE_CHANGED : ROW_CHANGED;
    const stale = mapTypes(needed.nodes, (nodes, type) => {
      const incoming = change.relations.filter(({ dst }) => dst === type);
      const hearsChange = (v: number): boolean =>
        marks[type][v] !== 0 || incoming.some((own) => anyMarked(own.storedSources(v), marks[own.src], mask));
      const isStale = reach === "none" ? (v: number): boolean => (marks[type][v] & ROW_CHANGED) !== 0 : hearsChange;
      return Int32Array.from(nodes.slice(0, needed.counts[s][type]).filter(isStale)).sort();
    });
    mark(stale);
    return stale;
  });
}

/** The rising rows of the last stage's output that would be stale if all were wanted. `outEdges` go with the relations. */
export function changedRows({ counts, relations, inputs }: Change, stages: Reach[], outEdges: Partners[]): NodeIds {
  const marks = mapTypes(counts, (count) => new Uint8Array(count));
  const marked = mapTypes(counts, (): number[] => []);
  const mark = (type: string, nodes: Iterable<number>, how: number): void => {
    const flags = marks[type];
    for (const v of nodes) {
      if (flags[v] === 0) marked[type].push(v);
      flags[v] |= how;
    }
  };
  const markedAs = (mask: number): Record<string, number[]> =>
    mapTypes(marked, (nodes, type) => nodes.filter((v) => marks[type][v] & mask));
  for (const [type, rows] of Object.entries(inputs)) mark(type, rows, ROW_CHANGED);
  for (const { dst, added } of relations) mark(dst, added.keys(), DEGREE_CHANGED);

  for (const reach of stages.filter((stage) => stage !== "none")) {
    const senders = markedAs(reach === "degrees" ? ROW_CHANGED | DEGREE_CHANGED : ROW_CHANGED);
    for (const [type, nodes] of Object.entries(marked)) mark(type, nodes, ROW_CHANGED);
    for (const [r, { src, dst }] of relations.entries())
      for (const u of senders[src])
        if (u + 1 < outEdges[r].offsets.length) mark(dst, partnersOf(outEdges[r], u), ROW_CHANGED);
  }
  return mapTypes(markedAs(ROW_CHANGED), (nodes) => Int32Array.from(nodes).sort());
}
