import type { StandardMolecule } from "../../../src/engine/chemistry/standard-molecule.js";
import { standardize } from "../../../src/engine/chemistry/standardize-all.js";
import { atomicNumber } from "../../../src/engine/graph/elements.js";
import type { Molecule } from "../../../src/engine/graph/molecule.js";

export async function formOf(given: string | Molecule): Promise<StandardMolecule> {
  const form = await standardize(given);
  if (typeof form === "string") throw new Error(form);
  return form;
}

/** All that a model reads. */
export async function inputsOf(given: string | Molecule): Promise<object> {
  const { smiles, atomCodes, bonds, bondCodes, descriptors } = await formOf(given);
  return { smiles, atomCodes, bonds, bondCodes, descriptors };
}

/** `record("C O", "0 1 2")` is formaldehyde. */
export function record(symbols: string, bonds: string, positions?: number[]): Molecule {
  const elements = Uint8Array.from(symbols.split(" "), (symbol) => atomicNumber(symbol) ?? 0);
  return {
    elements,
    positions: positions ? Float32Array.from(positions) : new Float32Array(3 * elements.length),
    bonds: Int32Array.from(bonds.match(/\d+/g) ?? [], Number),
  };
}
