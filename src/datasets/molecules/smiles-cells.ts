// Whether cells hold SMILES, for a column that its header does not settle.
import { standardizeAll } from "../../engine/chemistry/standardize-all.js";

/** One word of atoms, bonds, branches and ring numbers. It spares most tables the loading of the toolkit. */
const SPELLING = /^(?=[[A-Za-z])(?:Cl|Br|[BCNOPSFIbcnops*]|\[[^\]]+\]|[-=#:/\\().%\d])+$/;

/** It may still be broken, as an unclosed ring is. */
export const looksLikeSmiles = (cell: string): boolean => SPELLING.test(cell.trim());

/** Most of the filled cells are SMILES, and one has at least `letters` letters: flags such as N or F are SMILES too. */
export async function areSmiles(cells: string[], letters = 3): Promise<boolean> {
  const filled = cells.map((cell) => cell.trim()).filter(Boolean);
  const areEnough = (found: string[]): boolean =>
    2 * found.length >= filled.length && found.some((cell) => cell.replace(/[^a-z]/gi, "").length >= letters);
  const spelled = filled.filter(looksLikeSmiles);
  if (!areEnough(spelled)) return false;
  const standards = await standardizeAll(spelled);
  return areEnough(spelled.filter((_, i) => typeof standards[i] !== "string"));
}
