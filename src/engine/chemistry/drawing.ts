// What a picture of a molecule needs. RDKit places the atoms.
import type { Drawing } from "../../spec/explanation.js";
import { elementSymbol } from "../graph/elements.js";
import type { Molecule } from "../graph/molecule.js";
import { atomCode, atomCount, NEUTRAL } from "./standard-molecule.js";
import { standardize } from "./standardize-all.js";
import { openToolkit } from "./toolkit.js";

const rounded = (coordinate: number): number => Number(coordinate.toFixed(3));

/** Of the standard form. Nothing if the toolkit cannot read it. */
export async function drawMolecule(given: string | Molecule): Promise<Drawing | undefined> {
  const form = await standardize(given);
  if (typeof form === "string") return undefined;
  const points = (await openToolkit()).pointsOf(form);
  if (points?.length !== atomCount(form) || !points.flat().every(Number.isFinite)) return undefined;
  return {
    atoms: points.map(([x, y], atom) => ({
      index: form.givenAtoms[atom],
      element: elementSymbol(atomCode(form, atom, "element")),
      charge: atomCode(form, atom, "charge") - NEUTRAL,
      hydrogens: atomCode(form, atom, "hydrogens"),
      x: rounded(x),
      y: rounded(y),
    })),
    bonds: Array.from({ length: form.bonds.length / 3 }, (_, bond) => [...form.bonds.subarray(3 * bond, 3 * bond + 3)]),
  };
}
