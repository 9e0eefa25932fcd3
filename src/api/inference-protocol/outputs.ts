// A model's output tensors: which it has, which a request gets, and how predictions fill them.

import type { ModelRow } from "../../db/entities.js";
import { taskOf } from "../../engine/tasks/table.js";
import type { OutputTensor } from "../../engine/tasks/tensors.js";
import { resolveTopK } from "../../planning/question.js";
import type { InferReply, InferRequest, TensorMetadata } from "../../spec/inference-protocol.js";
import type { Prediction, Question } from "../../spec/prediction.js";
import { Problem } from "../../spec/problem.js";
import { encodeFloats, encodeStrings, malformed } from "./binary.js";
import type { ValueType } from "./value-type.js";

type Model = Pick<ModelRow, "spec" | "classes"> & { valueType: ValueType };
const outputsOf = ({ spec: { task }, classes, valueType }: Model): OutputTensor[] =>
  taskOf(task).serving.tensors({ task, classes, valueType });

export const describeOutputs = (model: Model): TensorMetadata[] =>
  outputsOf(model).map(({ name, datatype, shape }) => ({ name, datatype, shape }));

const COVERAGE_OUTPUTS = ["low", "high", "set"];

export type ChosenOutput = OutputTensor & { binary: boolean };

export function chooseOutputs(model: Model, { inputs, outputs = [], parameters }: InferRequest): ChosenOutput[] {
  const binary = parameters?.binary_data_output ?? false;
  const isCovered = parameters?.coverage !== undefined;
  const offered = outputsOf(model).filter(({ only }) => !only || only === inputs[0].name);
  if (outputs.length === 0) {
    const implied = [
      parameters?.embeddings && "embedding",
      parameters?.unknown === "popular" && "fallback",
      ...(isCovered ? COVERAGE_OUTPUTS : []),
    ];
    return offered
      .filter(({ name, optional }) => !optional || implied.includes(name))
      .map((output) => ({ ...output, binary }));
  }
  return outputs.map(({ name, parameters }, i) => {
    const output = offered.find((one) => one.name === name);
    if (!output) {
      const valid = offered.map((one) => one.name).join(", ");
      throw malformed(`/outputs/${i}/name`, `There is no output "${name}" for "${inputs[0].name}". Valid: ${valid}.`);
    }
    if (!isCovered && COVERAGE_OUTPUTS.includes(name))
      throw malformed(`/outputs/${i}/name`, `The output "${name}" needs the parameter "coverage", such as 0.9.`);
    if (outputs.findIndex((one) => one.name === name) < i)
      throw malformed(`/outputs/${i}/name`, `The output "${name}" is asked for twice. Name it once.`);
    return { ...output, binary: parameters?.binary_data ?? binary };
  });
}

/** The question that yields `outputs`. Embeddings alone would leave a link model's lists out. */
export function askFor({ spec }: Model, outputs: ChosenOutput[], question: Question): Question {
  if (!outputs.some(({ name }) => name === "embedding")) return question;
  const ranks = outputs.some(({ name }) => name.startsWith("top_"));
  return { ...question, embeddings: true, ...(ranks && { topK: resolveTopK(spec.task, { topK: question.topK }) }) };
}

const LISTED_FAILURES = 20;

/** A blank row would pass for an answer, so it is sent only to a client that reads `error`. */
function refuseFailures(predictions: Prediction[]): void {
  const failures = predictions.flatMap(({ id, error }, i) => (error ? [{ i, id, ...error }] : []));
  if (failures.length === 0) return;
  const errors = failures.slice(0, LISTED_FAILURES).map(({ i, id, detail }) => ({
    pointer: "/inputs/0",
    detail: `Item ${i}${id === undefined ? "" : ` (${JSON.stringify(id.slice(0, 100))})`}: ${detail}`,
  }));
  const count = `${failures.length} of ${predictions.length} items cannot be scored.`;
  const detail = `${count} ${errors[0].detail} To have the rest answered, ask for the output "error" too.`;
  throw new Problem(422, failures[0].code, detail, errors);
}

function fill(
  { datatype, shape, row }: OutputTensor,
  predictions: Prediction[],
): { shape: number[]; data: (string | number)[] } {
  const rows = predictions.map((one) => row?.(one) ?? []);
  const width = shape[1] === -1 ? rows.reduce((most, { length }) => Math.max(most, length), 0) : (shape[1] ?? 1);
  const blank = datatype === "BYTES" ? "" : Number.NaN;
  const data: (string | number)[] = [];
  for (const cells of rows) for (let j = 0; j < width; j++) data.push(cells[j] ?? blank);
  return { shape: [rows.length, width].slice(0, shape.length), data };
}

/** The reply's tensors, and the bytes of those that are binary, in the same order. */
export function toTensors(
  { classes }: Model,
  chosen: ChosenOutput[],
  predictions: Prediction[],
): { outputs: InferReply["outputs"]; blobs: Buffer[] } {
  if (!chosen.some(({ name }) => name === "error")) refuseFailures(predictions);
  const blobs: Buffer[] = [];
  const outputs = chosen.map((output) => {
    const { name, datatype } = output;
    const { shape, data } = output.row ? fill(output, predictions) : { shape: output.shape, data: classes };
    if (!output.binary) return { name, datatype, shape, data };
    const blob = datatype === "BYTES" ? encodeStrings(data as string[]) : encodeFloats(data as number[], datatype);
    blobs.push(blob);
    return { name, datatype, shape, parameters: { binary_data_size: blob.length } };
  });
  return { outputs, blobs };
}
