import { viewArray } from "../storage/arrays.js";
import type { GraphData } from "./data.js";
import { type Molecule, SOURCES } from "./molecule.js";

export type MoleculeAt = (row: number) => Molecule;

/** A dataset's molecules by row, as views of its arrays. */
export function storedMolecules({ structures }: Pick<GraphData, "structures">): MoleculeAt {
  if (!structures) throw new Error("The dataset holds no molecules.");
  const atomStarts = viewArray<Float64Array>(structures.atomStarts, Float64Array);
  const bondStarts = viewArray<Float64Array>(structures.bondStarts, Float64Array);
  const elements = viewArray<Uint8Array>(structures.elements, Uint8Array);
  const positions = viewArray<Float32Array>(structures.positions, Float32Array);
  const bonds = viewArray<Int32Array>(structures.bonds, Int32Array);
  const charges = structures.charges && viewArray<Int32Array>(structures.charges, Int32Array);
  const radicals = structures.radicals && viewArray<Uint8Array>(structures.radicals, Uint8Array);
  const wedges = structures.wedges && viewArray<Uint8Array>(structures.wedges, Uint8Array);
  const smilesStarts = structures.smilesStarts && viewArray<Float64Array>(structures.smilesStarts, Float64Array);
  const smilesBytes = structures.smiles && viewArray<Uint8Array>(structures.smiles, Uint8Array);
  const sources = structures.sources && viewArray<Uint8Array>(structures.sources, Uint8Array);
  return (row) => {
    const smiles = smilesStarts && smilesBytes?.subarray(smilesStarts[row], smilesStarts[row + 1]);
    return {
      elements: elements.subarray(atomStarts[row], atomStarts[row + 1]),
      positions: positions.subarray(3 * atomStarts[row], 3 * atomStarts[row + 1]),
      bonds: bonds.subarray(3 * bondStarts[row], 3 * bondStarts[row + 1]),
      ...(charges && { charges: charges.subarray(atomStarts[row], atomStarts[row + 1]) }),
      ...(radicals && { radicals: radicals.subarray(atomStarts[row], atomStarts[row + 1]) }),
      ...(wedges && { wedges: wedges.subarray(bondStarts[row], bondStarts[row + 1]) }),
      ...(smiles?.length && { smiles: Buffer.from(smiles).toString() }),
      ...(sources && { source: SOURCES[sources[row]] }),
    };
  };
}

/** The atomic numbers that occur in these rows, rising. */
export function elementsAmong(moleculeAt: MoleculeAt, rows: Int32Array): number[] {
  const seen = new Uint8Array(256);
  for (const row of rows) for (const element of moleculeAt(row).elements) seen[element] = 1;
  return [...seen.keys()].filter((element) => seen[element]);
}
