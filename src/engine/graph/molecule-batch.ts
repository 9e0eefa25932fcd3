// Molecules put side by side as one graph.
import { arrivalsOf } from "./directed-bonds.js";
import type { Molecule, MoleculeBatch } from "./molecule.js";
import type { Graph } from "./whole.js";

export const ATOM_TYPE = "atom";
/** H, C, N, O and F have the first five columns, and the atomic number the sixth. */
const USUAL = [1, 6, 7, 8, 9];
const ORDERS = 4;

export interface AtomEncoding {
  width: number;
  /** By atomic number: its one-hot column, or −1. */
  columns: Int16Array;
}

/** With `charges`, the last column is an atom's charge. */
export function atomEncoding(elements: number[], charges = false): AtomEncoding {
  const columns = new Int16Array(256).fill(-1);
  for (const [column, element] of USUAL.entries()) columns[element] = column;
  let width = USUAL.length + 1;
  for (const element of elements) if (columns[element] < 0) columns[element] = width++;
  return { width: width + Number(charges), columns };
}

/** The molecule with every pair of atoms within `cutoff` in place of its bonds. A pair that is only near has order 0. */
export function withinCutoff({ elements, positions, bonds }: Molecule, cutoff: number): Molecule {
  const count = elements.length;
  const orders = new Map<number, number>();
  for (let i = 0; i < bonds.length; i += 3) {
    orders.set(Math.min(bonds[i], bonds[i + 1]) * count + Math.max(bonds[i], bonds[i + 1]), bonds[i + 2]);
  }
  const near: number[] = [];
  for (let a = 0; a < count; a++) {
    for (let b = a + 1; b < count; b++) {
      const x = positions[3 * a] - positions[3 * b];
      const y = positions[3 * a + 1] - positions[3 * b + 1];
      const z = positions[3 * a + 2] - positions[3 * b + 2];
      if (x * x + y * y + z * z <= cutoff * cutoff) near.push(a, b, orders.get(a * count + b) ?? 0);
    }
  }
  return { elements, positions, bonds: Int32Array.from(near) };
}

export function joinMolecules(
  molecules: Molecule[],
  { width, columns }: AtomEncoding,
  charges: (Float32Array | undefined)[] = [],
): MoleculeBatch {
  const starts = new Int32Array(molecules.length + 1);
  let pairCount = 0;
  for (let m = 0; m < molecules.length; m++) {
    starts[m + 1] = starts[m] + molecules[m].elements.length;
    pairCount += molecules[m].bonds.length / 3;
  }
  const atomFeatures = new Float32Array(starts[molecules.length] * width);
  const positions = new Float32Array(starts[molecules.length] * 3);
  const pairs = new Int32Array(2 * pairCount);
  const pairFeatures = new Float32Array(ORDERS * pairCount);
  for (let m = 0, pair = 0; m < molecules.length; m++) {
    const { elements, bonds } = molecules[m];
    const first = starts[m];
    positions.set(molecules[m].positions, 3 * first);
    for (let a = 0, at = first * width; a < elements.length; a++, at += width) {
      const column = columns[elements[a]];
      if (column >= 0) atomFeatures[at + column] = 1;
      atomFeatures[at + USUAL.length] = elements[a];
      atomFeatures[at + width - 1] += charges[m]?.[a] ?? 0;
    }
    for (let i = 0; i < bonds.length; i += 3, pair++) {
      pairs[2 * pair] = first + bonds[i];
      pairs[2 * pair + 1] = first + bonds[i + 1];
      if (bonds[i + 2] > 0) pairFeatures[ORDERS * pair + bonds[i + 2] - 1] = 1;
    }
  }
  return { starts, atomFeatures, positions, pairs, pairFeatures };
}

/** The batch's atoms as a whole graph, with an edge each way for a pair, in the order of `arrivalsOf`. */
export function atomGraph(batch: MoleculeBatch): Graph {
  const arrivals = arrivalsOf(batch);
  const atoms = arrivals.offsets.length - 1;
  const offsets = new Float64Array(arrivals.offsets);
  const sources = arrivals.sources.map((bond) => batch.pairs[bond]);
  return {
    nodes: { [ATOM_TYPE]: { sources: atoms, destinations: atoms } },
    relations: [{ src: ATOM_TYPE, name: "bond", dst: ATOM_TYPE, offsets, sources }],
  };
}
