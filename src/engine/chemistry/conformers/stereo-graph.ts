// From a connection table to what embedding needs: hydrogens as atoms, after the others, and stereo as geometry.

import { AROMATIC } from "../../graph/molecule.js";
import type { ConnectionTable } from "../connection-table.js";
import { HYDROGEN, type StereoGraph } from "./topology.js";

export function stereoGraph({ atoms, bonds }: ConnectionTable): StereoGraph {
  const bearers = atoms.flatMap(({ hydrogens }, atom) => new Array<number>(hydrogens).fill(atom));
  const neighbors = atoms.map((): number[] => []);
  for (const { from, to } of bonds) {
    neighbors[from].push(to);
    neighbors[to].push(from);
  }
  for (const [i, atom] of bearers.entries()) neighbors[atom].push(atoms.length + i);
  return {
    elements: Uint8Array.from([...atoms.map(({ element }) => element), ...bearers.map(() => HYDROGEN)]),
    charges: Int32Array.from([...atoms.map(({ charge }) => charge), ...bearers.map(() => 0)]),
    bonds: Int32Array.from([
      ...bonds.flatMap(({ from, to, order, aromatic }) => [from, to, aromatic ? AROMATIC : Math.min(order, 3)]),
      ...bearers.flatMap((atom, i) => [atom, atoms.length + i, 1]),
    ]),
    // Seen from the first neighbour, the others run clockwise or not, in the order of their bonds. A lone pair is last.
    centers: atoms.flatMap(({ clockwise }, center) => {
      if (clockwise === undefined) return [];
      const [a, b, c] = neighbors[center];
      return clockwise ? { center, a, b: c, c: b } : { center, a, b, c };
    }),
    sides: bonds.flatMap(({ from, to, stereo }) =>
      stereo ? { a: stereo.neighbors[0], b: from, c: to, d: stereo.neighbors[1], cis: stereo.cis } : [],
    ),
  };
}
