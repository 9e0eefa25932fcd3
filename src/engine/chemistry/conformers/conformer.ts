// A 3D structure for a molecule, made from its standard form alone, so that no spelling changes it.
// OpenChemLib's generator is not used: it takes seconds a molecule, and its cache makes one answer depend on earlier ones.
// Every atom with four neighbours becomes tetrahedral, metals too, and the stereo of allenes and hindered biaryls is lost.

import type { Molecule } from "../../graph/molecule.js";
import { type MapOptions, mapInThreads } from "../threads.js";
import { openToolkit } from "../toolkit.js";
import { embed } from "./embed.js";
import { stereoGraph } from "./stereo-graph.js";

/** With hydrogens. The work grows as the square. */
const MOST_ATOMS = 500;

/** The parent structure with its hydrogens and coordinates, or why it gets none. */
export async function makeConformer(given: Molecule): Promise<Molecule | string> {
  const standard = (await openToolkit()).standardize(given);
  if (typeof standard === "string") return standard;
  const table = standard.sanitized ? (await openToolkit()).tableOf(standard) : undefined;
  if (!table)
    return "It breaks the rules of valence, or is too large to check, so no conformer is made. Give its 3D structure.";
  const graph = stereoGraph(table);
  const { elements, bonds, charges } = graph;
  if (elements.length > MOST_ATOMS)
    return `It has ${elements.length} atoms with its hydrogens, and conformers are made for ${MOST_ATOMS}. Give its 3D structure.`;
  const positions = embed(graph);
  if (!positions)
    return "No conformer fits its bonds and stereo. Check the stereo of its rings, or give its 3D structure.";
  // The text keeps the standard form as it was: coordinates would settle the stereo that was left open.
  return { elements, positions, bonds, charges, smiles: given.smiles ?? standard.smiles, source: "generated" };
}

const MAPPING = {
  module: "engine/chemistry/conformers/conformer.js",
  name: "makeConformer",
  run: makeConformer,
  millisecondsEach: 25,
};

export const makeConformers = (molecules: Molecule[], options?: MapOptions): Promise<(Molecule | string)[]> =>
  mapInThreads(MAPPING, molecules, options);
