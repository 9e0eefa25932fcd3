// A model as one safetensors file: PyTorch's names for the weights, and everything of ours under "nodewise.".

import type { TrainSpec } from "../../spec/job-spec.js";
import { Problem } from "../../spec/problem.js";
import type { Encoder } from "../features/encoder.js";
import { mapTypes } from "../graph/block.js";
import { type HostTensors, mergeFiles, type TensorFile, underPrefix, withPrefix } from "../storage/safetensors.js";
import type { ModelDescription } from "./network.js";

const MODEL_FORMAT = 1;
/** A release that knows no ensembles refuses it. */
export const ENSEMBLE_FORMAT = 2;
export const HEAD_KEY = "nodewise.head";
/** Metadata of a finished model: its scores, and which nodes its learned embeddings belong to. */
export const METRICS_KEY = "nodewise.metrics";
export const NODES_KEY = "nodewise.nodes";
const INPUT = "nodewise.input";
const EDGE_INPUT = "nodewise.edgeInput";

/** What the file of every kind of model starts with. */
export const specMetadata = (spec: TrainSpec): TensorFile["metadata"] => ({
  "nodewise.format": String(MODEL_FORMAT),
  "nodewise.spec": JSON.stringify(spec),
});

export const storedSpec = ({ metadata }: Pick<TensorFile, "metadata">): TrainSpec =>
  JSON.parse(metadata["nodewise.spec"]);

function packEncoders(key: string, encoders: Record<string, Encoder>): TensorFile {
  const statistics = Object.entries(encoders).flatMap(([table, { knee, fill, shift, scale }]) =>
    Object.entries({ knee, fill, shift, scale }).map(([name, values]) => [
      `${table}.${name}`,
      { shape: [values.length], values },
    ]),
  );
  const inputs = mapTypes(encoders, ({ columns, derivations, perRow, clips }) => ({
    columns,
    derivations,
    perRow,
    clips,
  }));
  return {
    metadata: { [key]: JSON.stringify(inputs) },
    tensors: withPrefix(`${key}.`, Object.fromEntries(statistics)),
  };
}

function unpackEncoders(key: string, { metadata, tensors }: TensorFile): Record<string, Encoder> {
  const inputs: Record<string, Pick<Encoder, "columns" | "derivations" | "perRow" | "clips">> = JSON.parse(
    metadata[key],
  );
  return mapTypes(inputs, (input, table) => {
    const { knee, fill, shift, scale } = underPrefix(`${key}.${table}.`, tensors);
    return { ...input, knee: knee.values, fill: fill.values, shift: shift.values, scale: scale.values };
  });
}

export function packModel(description: ModelDescription, weights: HostTensors): TensorFile {
  const { spec, encoders, edgeEncoders, head, relations } = description;
  const metadata = {
    ...specMetadata(spec),
    ...(head && { "nodewise.head": JSON.stringify(head) }),
    ...(relations && { "nodewise.relations": JSON.stringify(relations) }),
  };
  const ofEdges = edgeEncoders ? [packEncoders(EDGE_INPUT, edgeEncoders)] : [];
  return mergeFiles({ metadata, tensors: weights }, packEncoders(INPUT, encoders), ...ofEdges);
}

export function checkFormat({ metadata }: TensorFile): void {
  const format = Number(metadata["nodewise.format"]);
  if (!(format <= ENSEMBLE_FORMAT)) {
    const detail = `The model file has format ${format}, and this version reads up to ${ENSEMBLE_FORMAT}. Upgrade nodewise.`;
    throw new Problem(422, "unknown-model-format", detail);
  }
}

export function unpackModel(file: TensorFile): ModelDescription {
  checkFormat(file);
  const { metadata } = file;
  return {
    spec: storedSpec(file),
    encoders: unpackEncoders(INPUT, file),
    ...(EDGE_INPUT in metadata && { edgeEncoders: unpackEncoders(EDGE_INPUT, file) }),
    ...("nodewise.head" in metadata && { head: JSON.parse(metadata["nodewise.head"]) }),
    ...("nodewise.relations" in metadata && { relations: JSON.parse(metadata["nodewise.relations"]) }),
  };
}
