import type { MoleculeAt } from "../../graph/stored-molecules.js";

export { type MoleculeAt, storedMolecules } from "../../graph/stored-molecules.js";

/** The atomic numbers that occur in these rows, rising. */
export function elementsAmong(moleculeAt: MoleculeAt, rows: Int32Array): number[] {
  const seen = new Uint8Array(256);
  for (const row of rows) for (const element of moleculeAt(row).elements) seen[element] = 1;
  return [...seen.keys()].filter((element) => seen[element]);
}
