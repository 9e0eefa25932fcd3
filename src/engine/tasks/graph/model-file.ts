// A model of molecules as one safetensors file. The offsets are in its metadata, where they keep all their digits.

import { checkFormat, specMetadata, storedSpec } from "../../network/model-file.js";
import type { HostTensors, TensorFile } from "../../storage/safetensors.js";
import type { MoleculeDescription } from "./network.js";

const ATOMS = "nodewise.atoms";

export function packMoleculeModel({ spec, head, ...atoms }: MoleculeDescription, weights: HostTensors): TensorFile {
  return {
    metadata: {
      ...specMetadata(spec),
      "nodewise.head": JSON.stringify(head),
      [ATOMS]: JSON.stringify(atoms),
    },
    tensors: weights,
  };
}

export function unpackMoleculeModel(file: TensorFile): MoleculeDescription {
  checkFormat(file);
  const { metadata } = file;
  const { elements, offsets }: Pick<MoleculeDescription, "elements" | "offsets"> = JSON.parse(metadata[ATOMS]);
  return {
    spec: storedSpec(file),
    head: JSON.parse(metadata["nodewise.head"]),
    elements,
    offsets,
  };
}

/** Each target's. A model that is not of molecules has none. */
export const storedOffsets = ({ metadata }: Pick<TensorFile, "metadata">): MoleculeDescription["offsets"] =>
  ATOMS in metadata ? JSON.parse(metadata[ATOMS]).offsets : [];
