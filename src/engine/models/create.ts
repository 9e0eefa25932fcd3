// From a spec to its model, and what can be told of that model without building it.

import type { ModelSpec } from "../../spec/job-spec.js";
import type { RelationName } from "../graph/block.js";
import { ATOM_TYPE } from "../graph/molecule-batch.js";
import type { Graph } from "../graph/whole.js";
import { linearSum } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import { pool } from "../ops/pool.js";
import { tensor } from "../tensor/tensor.js";
import { forward } from "./forward.js";
import type { LayeredKind, LayeredSpec, ModelKind, MoleculeModel, MoleculeShape } from "./kind.js";
import { isLayered } from "./kind.js";
import { MODELS } from "./kinds.js";
import type { Model, ModelShape } from "./model.js";
import { reachedTypes, stack, widthOf } from "./stack.js";
export function kindOf({ kind }: Pick<ModelSpec, "kind">): ModelKind {
  if (!Object.hasOwn(MODELS, kind)) throw new Error(`There is no "${kind}" model.`);
  return MODELS[kind];
}

function layeredKindOf(spec: ModelSpec): LayeredKind {
  const kind = kindOf(spec);
  if (!isLayered(kind)) throw new Error(`The "${spec.kind}" model takes only molecules.`);
  return kind;
}

/** The width between two layers. */
export const stateWidth = (spec: ModelSpec): number => widthOf(layeredKindOf(spec), spec as LayeredSpec);

export function readsEdges(spec: Pick<ModelSpec, "kind">): boolean {
  const kind = kindOf(spec);
  return !isLayered(kind) || kind.reach !== "none";
}

export function passesEmbeddings(spec: Pick<ModelSpec, "kind">): boolean {
  const kind = kindOf(spec);
  return isLayered(kind) && kind.passesEmbeddings === true;
}

export function isGeometric(spec: Pick<ModelSpec, "kind">): boolean {
  const kind = kindOf(spec);
  return !isLayered(kind) && kind.geometric === true;
}

/** The types that each layer takes in, followed by `read`, which the last gives out. */
export const typesByLayer = (spec: ModelSpec, relations: RelationName[], read: string[]): string[][] =>
  reachedTypes(spec.layers, readsEdges(spec) ? relations : [], read);

/** Makes the model, and adds its weights to `params`. */
export const createModel = (spec: ModelSpec, shape: ModelShape, params: Params): Model =>
  stack(layeredKindOf(spec), spec as LayeredSpec, shape, params);

/** A layered model on the atoms, then ReLU, pooling and a linear head. */
function pooledModel(spec: LayeredSpec, { inputs, outputs, graph }: MoleculeShape, params: Params): MoleculeModel {
  const relations = [{ src: ATOM_TYPE, name: "bond", dst: ATOM_TYPE }];
  const shape = { inputs: { [ATOM_TYPE]: inputs }, relations, outputs: spec.hidden, graph };
  const model = createModel(spec, shape, params.scope("", { inner: true }));
  const head = params.output(params.scope("head", { other: true }).linear("", spec.hidden, outputs));
  return {
    embeddingWidth: spec.hidden,
    run({ starts, atomFeatures }, atoms, dropoutKey) {
      const count = starts[starts.length - 1];
      const input = { [ATOM_TYPE]: tensor(atomFeatures, [count, inputs]) };
      const rows = forward(model, Array<Graph>(spec.layers).fill(atoms), input, dropoutKey).outputs[ATOM_TYPE];
      const embeddings = pool(linearSum([[{}, { rows, count }]], { relu: true }), starts, spec.pooling ?? "mean");
      return { outputs: linearSum([[head, { rows: embeddings, count: starts.length - 1 }]]), embeddings };
    },
  };
}

export function createMoleculeModel(spec: ModelSpec, shape: MoleculeShape, params: Params): MoleculeModel {
  const kind = kindOf(spec);
  return isLayered(kind) ? pooledModel(spec as LayeredSpec, shape, params) : kind.build(spec, shape, params);
}
