// Whether a model file's tensors are those that its description calls for, told without any graph.

import { featuresOf, typesRead } from "../../spec/defaults/typed.js";
import { Problem } from "../../spec/problem.js";
import { totalWidth } from "../../spec/sums.js";
import type { Encoder } from "../features/encoder.js";
import { embeddingName } from "../features/input.js";
import { createModel, stateWidth, typesByLayer } from "../models/create.js";
import { checkDescription, checkMoleculeDescription } from "../network/description-check.js";
import { storedSpec, unpackModel } from "../network/model-file.js";
import { Params } from "../ops/params.js";
import type { TensorFile } from "../storage/safetensors.js";
import { isGraphTask, isLinkTask } from "../targets/defaults.js";
import { unpackMoleculeModel } from "../tasks/graph/model-file.js";
import { createMoleculeNetwork } from "../tasks/graph/network.js";
import { createDecoder } from "../tasks/link/decoder.js";

function encodedWidth(type: string, { columns, knee, fill, shift, scale }: Encoder): number {
  const width = totalWidth(columns);
  if ([knee, fill, shift, scale].every(({ length }) => length === width)) return width;
  throw new Error(`The input statistics of "${type}" do not have its columns' ${width} values.`);
}

function learnedWidth(type: string, width: number, { tensors }: TensorFile): number {
  const shape: number[] | undefined = tensors[embeddingName(type)]?.shape;
  if (shape?.length === 2 && shape[1] === width) return width;
  throw new Error(`The stored weights have no tensor "${embeddingName(type)}" of width ${width}.`);
}

/** Gives the names of its learned embeddings. */
function buildOnNoGraph(file: TensorFile, params: Params): string[] {
  const description = unpackModel(file);
  checkDescription(description);
  const { spec, encoders, head, relations = [] } = description;
  if (!head && !isLinkTask(spec.task)) throw new Error("It does not say what its outputs mean.");
  const [model, read] = [spec.model, typesRead(spec.task)];
  const inputs: Record<string, number> = {};
  const learned: string[] = [];
  for (const type of typesByLayer(model, relations, read)[0]) {
    const { embedding } = featuresOf(spec, type);
    inputs[type] = embedding ? learnedWidth(type, embedding, file) : encodedWidth(type, encoders[type]);
    if (embedding) learned.push(type);
  }
  const outputs = head?.names.length ?? stateWidth(model);
  createModel(model, { inputs, relations, outputs, read, learned, headless: !head }, params);
  if (isLinkTask(spec.task)) createDecoder(spec.task, outputs, params);
  return learned.map(embeddingName);
}

function buildForMolecules(file: TensorFile, params: Params): string[] {
  const description = unpackMoleculeModel(file);
  checkMoleculeDescription(description);
  createMoleculeNetwork(description, undefined, params);
  return [];
}

/** Builds the model, and gives the names of its weights. */
function weightsOf(file: TensorFile): string[] {
  const { task } = storedSpec(file);
  const params = new Params(file.tensors);
  try {
    const embeddings = (isGraphTask(task) ? buildForMolecules : buildOnNoGraph)(file, params);
    return [...params.variables.keys(), ...embeddings];
  } finally {
    params.dispose();
  }
}

/** Builds the model on the active backend, and refuses the file if that fails. */
export function checkModelFile(read: () => TensorFile): void {
  try {
    const file = read();
    const spoilt = weightsOf(file).find((name) => file.tensors[name].values.some((value) => !Number.isFinite(value)));
    if (spoilt) throw new Error(`The tensor "${spoilt}" holds NaN or an infinity.`);
  } catch (error) {
    if (error instanceof Problem) throw error;
    const detail = `The model cannot be built: ${(error as Error).message.replace(/\.$/, "")}.`;
    throw new Problem(422, "damaged-model", `${detail} Export it again from GET /v1/models/{ref}/weights.`);
  }
}
