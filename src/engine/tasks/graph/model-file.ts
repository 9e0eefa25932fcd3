// A model of molecules as one safetensors file. The offsets are in its metadata, where they keep all their digits.

import Type from "#typebox";
import Value from "#typebox/value";
import { DESCRIPTORS } from "../../chemistry/standard-molecule.js";
import { isElement } from "../../graph/elements.js";
import { readsShape, takesAnyElement } from "../../models/create.js";
import { checkModelSpec } from "../../models/defaults.js";
import { areDistinct, checkHead, need } from "../../network/description-check.js";
import { checkFormat, specMetadata, storedSpec } from "../../network/model-file.js";
import type { Params } from "../../ops/params.js";
import type { HostTensors, TensorFile } from "../../storage/safetensors.js";
import type { MoleculeDescription } from "./network.js";
import { createMoleculeNetwork } from "./network.js";
import { checkTraining } from "./training-molecules.js";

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
  const { elements, offsets, standard, shape, conformers }: Omit<MoleculeDescription, "spec" | "head"> = JSON.parse(
    metadata[ATOMS],
  );
  return {
    spec: storedSpec(file),
    head: JSON.parse(metadata["nodewise.head"]),
    elements,
    offsets,
    standard,
    shape,
    conformers,
  };
}

/** Each target's. A model that is not of molecules has none. */
export const storedOffsets = ({ metadata }: Pick<TensorFile, "metadata">): MoleculeDescription["offsets"] =>
  ATOMS in metadata ? JSON.parse(metadata[ATOMS]).offsets : [];

const Elements = Type.Array(Type.Integer());
const AtomOffsets = Type.Array(Type.Union([Type.Null(), Type.Record(Type.String(), Type.Number())]));
const ByDescriptor = Type.Array(Type.Number(), { minItems: DESCRIPTORS.length, maxItems: DESCRIPTORS.length });
const Scales = Type.Object({ mean: ByDescriptor, deviation: ByDescriptor });

const Shape = Type.Object({
  shape: Type.Optional(
    Type.Object({ hydrogens: Type.Boolean(), charges: Type.Boolean(), freeValences: Type.Optional(Type.Boolean()) }),
  ),
  conformers: Type.Optional(Type.Enum(["all", "missing"])),
});

export function checkMoleculeFile(file: TensorFile, params: Params): string[] {
  const description = unpackMoleculeModel(file);
  const { spec, head, elements, offsets, standard } = description;
  checkModelSpec(spec.model);
  checkHead(head);
  const known = Value.Check(Elements, elements) && elements.every(isElement) && areDistinct(elements);
  need(known, "Its elements are not distinct atomic numbers.");
  need(
    Value.Check(AtomOffsets, offsets) && offsets.length <= head.names.length,
    "Its atoms' offsets do not fit its outputs.",
  );
  if (readsShape(spec.model)) need(standard === undefined, "It reads coordinates, which the standard form lacks.");
  else if (standard !== undefined || takesAnyElement(spec.model))
    need(Value.Check(Scales, standard), `It has no mean and deviation for each of ${DESCRIPTORS.length} descriptors.`);
  need(Value.Check(Shape, description), "It does not say how it reads hydrogens, charges and conformers.");
  checkTraining(file);
  createMoleculeNetwork(description, undefined, params);
  return [];
}
