// A model as one safetensors file: PyTorch's names for the weights, and everything of ours under "nodewise.".
import { Problem } from "../../../spec/problem.js";
import { type HostTensors, type TensorFile, underPrefix, withPrefix } from "../../storage/safetensors.js";
import type { ModelDescription } from "./network.js";

export const MODEL_FORMAT = 1;
const INPUT = "nodewise.input.";

export function packModel({ spec, encoder, head }: ModelDescription, weights: HostTensors): TensorFile {
  const { columns, perRow, ...statistics } = encoder;
  const tensors = Object.entries(statistics).map(([name, values]) => [name, { shape: [values.length], values }]);
  return {
    metadata: {
      "nodewise.format": String(MODEL_FORMAT),
      "nodewise.spec": JSON.stringify(spec),
      "nodewise.input": JSON.stringify({ columns, perRow }),
      "nodewise.head": JSON.stringify(head),
    },
    tensors: { ...weights, ...withPrefix(INPUT, Object.fromEntries(tensors)) },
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
  const { fill, shift, scale } = underPrefix(INPUT, tensors);
  return {
    spec: JSON.parse(metadata["nodewise.spec"]),
    encoder: { ...JSON.parse(metadata["nodewise.input"]), fill: fill.values, shift: shift.values, scale: scale.values },
    head: JSON.parse(metadata["nodewise.head"]),
  };
}
