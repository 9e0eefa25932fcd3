// From a spec to its model, and what can be told of that model without building it.

import type { ModelSpec } from "../../spec/job-spec.js";
import type { Block, RelationName } from "../graph/block.js";
import { relationKey } from "../graph/block.js";
import { arrivalsOf, bondFeaturesOf } from "../graph/directed-bonds.js";
import { ATOM_TYPE } from "../graph/molecule-batch.js";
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

/** Whether a model of molecules reads their coordinates. A new one that does not reads their standard form. */
export const readsShape = (spec: ModelSpec): boolean => isGeometric(spec) || spec.cutoff !== undefined;

export function takesAnyElement(spec: Pick<ModelSpec, "kind">): boolean {
  const kind = kindOf(spec);
  return !isLayered(kind) && kind.takesAnyElement === true;
}

/** The types that each layer takes in, followed by `read`, which the last gives out. */
export const typesByLayer = (spec: ModelSpec, relations: RelationName[], read: string[]): string[][] =>
  reachedTypes(spec.layers, readsEdges(spec) ? relations : [], read);

/** Makes the model, and adds its weights to `params`. */
export const createModel = (spec: ModelSpec, shape: ModelShape, params: Params): Model =>
  stack(layeredKindOf(spec), spec as LayeredSpec, shape, params);

/** A layered model on the atoms, then ReLU, pooling and a linear head. */
function pooledModel(
  spec: LayeredSpec,
  { inputs, bondInputs, outputs, graph }: MoleculeShape,
  params: Params,
): MoleculeModel {
  const bond = { src: ATOM_TYPE, name: "bond", dst: ATOM_TYPE };
  const edgeInputs = bondInputs ? { [relationKey(bond)]: bondInputs } : undefined;
  const shape = { inputs: { [ATOM_TYPE]: inputs }, relations: [bond], edgeInputs, outputs: spec.hidden, graph };
  const model = createModel(spec, shape, params.scope("", { inner: true }));
  const head = params.output(params.scope("head", { other: true }).linear("", spec.hidden, outputs));
  return {
    embeddingWidth: spec.hidden,
    run(batch, atoms, dropoutKey) {
      const { starts, atomFeatures } = batch;
      const carried = edgeInputs && bondFeaturesOf(batch, arrivalsOf(batch).sources);
      const block = carried ? { ...atoms, relations: [{ ...atoms.relations[0], inputs: carried }] } : atoms;
      const count = starts[starts.length - 1];
      const input = { [ATOM_TYPE]: tensor(atomFeatures, [count, inputs]) };
      const rows = forward(model, Array<Block>(spec.layers).fill(block), input, dropoutKey).outputs[ATOM_TYPE];
      const embeddings = pool(linearSum([[{}, { rows, count }]], { relu: true }), starts, spec.pooling ?? "mean");
      return { outputs: linearSum([[head, { rows: embeddings, count: starts.length - 1 }]]), embeddings };
    },
  };
}

export function createMoleculeModel(spec: ModelSpec, shape: MoleculeShape, params: Params): MoleculeModel {
  const kind = kindOf(spec);
  return isLayered(kind) ? pooledModel(spec as LayeredSpec, shape, params) : kind.build(spec, shape, params);
}
