// A model as one safetensors file: PyTorch's names for the weights, and everything of ours under "nodewise.".
import type { TrainSpec } from "../../spec/job-spec.js";
import { Problem } from "../../spec/problem.js";
import type { Encoder } from "../features/encoder.js";
import { mapTypes } from "../graph/block.js";
import { type HostTensors, type TensorFile, underPrefix, withPrefix } from "../storage/safetensors.js";
import type { ModelDescription } from "./network.js";

const MODEL_FORMAT = 1;
/** Metadata of a finished model: its scores, and which nodes its learned embeddings belong to. */
export const METRICS_KEY = "nodewise.metrics";
export const NODES_KEY = "nodewise.nodes";
const INPUT = "nodewise.input.";

/** What the file of every kind of model starts with. */
export const specMetadata = (spec: TrainSpec): TensorFile["metadata"] => ({
  "nodewise.format": String(MODEL_FORMAT),
  "nodewise.spec": JSON.stringify(spec),
});

export const storedSpec = ({ metadata }: Pick<TensorFile, "metadata">): TrainSpec =>
  JSON.parse(metadata["nodewise.spec"]);

export function packModel({ spec, encoders, head, relations }: ModelDescription, weights: HostTensors): TensorFile {
  const statistics = Object.entries(encoders).flatMap(([type, { knee, fill, shift, scale }]) =>
    Object.entries({ knee, fill, shift, scale }).map(([name, values]) => [
      `${type}.${name}`,
      { shape: [values.length], values },
    ]),
  );
  return {
    metadata: {
      ...specMetadata(spec),
      "nodewise.input": JSON.stringify(
        mapTypes(encoders, ({ columns, derivations, perRow, clips }) => ({ columns, derivations, perRow, clips })),
      ),
      ...(head && { "nodewise.head": JSON.stringify(head) }),
      ...(relations && { "nodewise.relations": JSON.stringify(relations) }),
    },
    tensors: { ...weights, ...withPrefix(INPUT, Object.fromEntries(statistics)) },
  };
}

export function checkFormat({ metadata }: TensorFile): void {
  const format = Number(metadata["nodewise.format"]);
  if (!(format <= MODEL_FORMAT)) {
    const detail = `The model file has format ${format}, and this version reads up to ${MODEL_FORMAT}. Upgrade nodewise.`;
    throw new Problem(422, "unknown-model-format", detail);
  }
}

export function unpackModel(file: TensorFile): ModelDescription {
  checkFormat(file);
  const { metadata, tensors } = file;
  const inputs: Record<string, Pick<Encoder, "columns" | "derivations" | "perRow" | "clips">> = JSON.parse(
    metadata["nodewise.input"],
  );
  return {
    spec: storedSpec(file),
    encoders: mapTypes(inputs, (own, type) => {
      const { knee, fill, shift, scale } = underPrefix(`${INPUT}${type}.`, tensors);
      return { ...own, knee: knee.values, fill: fill.values, shift: shift.values, scale: scale.values };
    }),
    ...("nodewise.head" in metadata && { head: JSON.parse(metadata["nodewise.head"]) }),
    ...("nodewise.relations" in metadata && { relations: JSON.parse(metadata["nodewise.relations"]) }),
  };
}
