import type { GraphData } from "../../graph/data.js";
import type { Molecule } from "../../graph/molecule.js";
import { viewArray } from "../../storage/arrays.js";

export type MoleculeAt = (row: number) => Molecule;

/** A dataset's molecules by row, as views of its arrays. */
export function storedMolecules({ structures }: GraphData): MoleculeAt {
  if (!structures) throw new Error("The dataset holds no molecules.");
  const atomStarts = viewArray<Float64Array>(structures.atomStarts, Float64Array);
  const bondStarts = viewArray<Float64Array>(structures.bondStarts, Float64Array);
  const elements = viewArray<Uint8Array>(structures.elements, Uint8Array);
  const positions = viewArray<Float32Array>(structures.positions, Float32Array);
  const bonds = viewArray<Int32Array>(structures.bonds, Int32Array);
  return (row) => ({
    elements: elements.subarray(atomStarts[row], atomStarts[row + 1]),
    positions: positions.subarray(3 * atomStarts[row], 3 * atomStarts[row + 1]),
    bonds: bonds.subarray(3 * bondStarts[row], 3 * bondStarts[row + 1]),
  });
}

/** The atomic numbers that occur in these rows, rising. */
export function elementsAmong(moleculeAt: MoleculeAt, rows: Int32Array): number[] {
  const seen = new Uint8Array(256);
  for (const row of rows) for (const element of moleculeAt(row).elements) seen[element] = 1;
  return [...seen.keys()].filter((element) => seen[element]);
}
