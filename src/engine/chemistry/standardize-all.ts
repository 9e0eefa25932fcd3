import type { Molecule } from "../graph/molecule.js";
import type { StandardMolecule } from "./standard-molecule.js";
import { type MapOptions, mapInThreads } from "./threads.js";
import { openToolkit } from "./toolkit.js";

export const standardize = async (given: string | Molecule): Promise<StandardMolecule | string> =>
  (await openToolkit()).standardize(given);

const MAPPING = {
  module: "engine/chemistry/standardize-all.js",
  name: "standardize",
  run: standardize,
  millisecondsEach: 0.7,
};

/** For each SMILES or record, its standard form or its fault. */
export const standardizeAll = (
  list: (string | Molecule)[],
  options?: MapOptions,
): Promise<(StandardMolecule | string)[]> => mapInThreads(MAPPING, list, options);
