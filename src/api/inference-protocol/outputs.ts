// A model's output tensors: which it has, and which a request gets.

import type { ModelRow } from "../../db/entities.js";
import { taskOf } from "../../engine/tasks/table.js";
import type { OutputTensor } from "../../engine/tasks/tensors.js";
import { resolveTopK } from "../../planning/question.js";
import type { InferRequest, TensorMetadata } from "../../spec/inference-protocol.js";
import type { Question } from "../../spec/prediction.js";
import { malformed } from "./binary.js";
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
