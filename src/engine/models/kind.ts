// What a kind of model declares. Validation, OpenAPI, the docs and the estimates all read it from the table in kinds.ts.

import type { TSchema } from "#typebox";
import Type from "#typebox";
import type { ModelSpec } from "../../spec/job-spec.js";
import { Count, string } from "../../spec/schema.js";
import type { RelationName } from "../graph/block.js";
import type { MoleculeBatch } from "../graph/molecule.js";
import type { Graph } from "../graph/whole.js";
import type { Term } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import type { Pooling } from "../ops/pool.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Hop, Receiver } from "./hop.js";
import type { ModelShape, Reach } from "./model.js";

/** The defaults that a task proposes for its data. Each kind takes those that suit it. */
export interface Sizes {
  layers: number;
  /** For layers that have no weights. Only the gas and full samplers can afford many. */
  deepLayers: number;
  hidden: number;
  /** The width of a model that is deep, or whose layers are costly. */
  narrow: number;
  heads: number;
  /** The width of all attention heads together. */
  attended: number;
  dropout: number;
}

export type Schemas<Options> = { [Name in keyof Options]-?: TSchema };

export type LayerOptions = {
  hidden: number;
  dropout: number;
  dropInput?: boolean;
  residual?: boolean;
  norm?: "batch" | "layer" | "none";
  /** Only of the kinds that list it among their options. */
  skip?: boolean;
};
export type LayeredSpec<Options = unknown> = ModelSpec & LayerOptions & Options;

/** The options of every layered kind. */
export const LAYER_OPTIONS: Schemas<Omit<LayerOptions, "skip">> = {
  hidden: Count(1, 16_384, "The width of a hidden layer, or of one attention head"),
  dropout: Type.Number({ minimum: 0, exclusiveMaximum: 1, description: "The share of values dropped in training" }),
  dropInput: Type.Boolean({ description: "Apply dropout to the input too" }),
  residual: Type.Boolean({ description: "Each layer adds its input to its output, between two linear maps" }),
  norm: Type.Enum(["batch", "layer", "none"], { ...string, description: "The normalisation before each activation" }),
};

export const skip = Type.Boolean({ description: "Each layer adds its input, and each relation's mean of it" });

/** What the weights for one node type, in one layer or map, are sized by. */
export interface RootSize {
  inputs: number;
  outputs: number;
  /** From 1. */
  depth: number;
  last: boolean;
  /** Whose rows it gives. */
  type: string;
  /** The type's or relation's part in the names of weights. On a graph of one type and one relation it is empty. */
  name: string;
  /** The scopes for weights that a whole layer, or the whole model, shares. */
  layer: Params;
  model: Params;
  shape: ModelShape;
}

/** The same for one relation. `inputs` is the width of its destinations. */
export interface ConvSize extends RootSize {
  relation: RelationName;
  sources: number;
  /** The graph has no other relation or type, so the convolution is the whole layer, as in its paper. */
  alone: boolean;
}

/** A kind that `stack` builds. A node's new row is the sum of its root's terms and those of each relation into it. */
export interface LayeredKind<Options = unknown> {
  summary: string;
  options?: Schemas<Options>;
  /** Its own options, and any shared ones in which it departs from `sizes`. */
  defaults?(request: Partial<Options>, sizes: Sizes): Options & { layers?: number; hidden?: number };
  /** Between two layers; by default `hidden`. */
  width?(spec: LayeredSpec<Options>): number;
  /** By default "neighbours". */
  reach?: Reach;
  /** Between two layers; by default "relu". */
  activation?: "relu" | "elu" | "none";
  /** The scopes of the weights' names, by default "convs", "" and "self". A type or relation follows the last two. */
  names?: { layers?: string; conv?: string; root?: string };
  /** Its layers need every type at one width, so types whose inputs differ get an input map. */
  oneWidth?: boolean;
  /** Learned embeddings reach its outputs through no weights, so it trains as a matrix factorisation does. */
  passesEmbeddings?: boolean;
  /** Its last layer stays in the first weight-decay group. */
  oneDecay?: boolean;
  /** Makes one relation's weights, and gives its messages. */
  conv?(params: Params, size: ConvSize, spec: LayeredSpec<Options>): (hop: Hop) => Term[];
  /** The same for a node's own row. Without it, that gets a linear map wherever the convolution is not alone. */
  root?(params: Params, size: RootSize, spec: LayeredSpec<Options>): (node: Receiver) => Term[];
  /** Maps of each node alone. Without an output map, the input map gives the outputs that the layers then spread. */
  input?(params: Params, size: RootSize, spec: LayeredSpec<Options>): (node: Receiver) => Term[];
  output?(params: Params, size: RootSize, spec: LayeredSpec<Options>): (node: Receiver) => Term[];
}

/** What a model of molecules is sized by. */
export interface MoleculeShape {
  /** An atom's features. */
  inputs: number;
  /** A bond's features and a molecule's descriptors, where it reads the standard form. */
  bondInputs?: number;
  descriptors?: number;
  outputs: number;
  /** The training molecules' atoms. */
  graph?: () => Graph;
}

export interface MoleculeModel {
  embeddingWidth: number;
  /** A row for each molecule. Dropout is applied when there is a key for it. Call it on the tape, or inside `tidy`. */
  run(batch: MoleculeBatch, graph: Graph, dropoutKey?: number): { outputs: Tensor; embeddings: Tensor };
  /** What `run` can take as a batch's `harmonics`, of one molecule. */
  harmonics?(molecule: MoleculeBatch): Float32Array;
}

/** How a model of molecules is trained, unless the request says. */
export interface MoleculeRecipe {
  batchSize: number;
  /** If they fit the time. */
  epochs: number;
  learningRate: number;
  averageSteps?: number;
  /** The loss picks a classifier's best epoch, in place of its accuracy. */
  stopsByLoss?: boolean;
}

/** A kind that takes only molecules, and is built whole. */
export interface MoleculeKind<Options = unknown> {
  summary: string;
  options: Schemas<Options>;
  /** It reads 3D coordinates. */
  geometric?: boolean;
  /** It answers for an element that no training molecule had. */
  takesAnyElement?: boolean;
  /** The settings that it could have for this many training molecules, largest first. */
  candidates(
    request: Partial<Options>,
    trainCount: number,
    classifies?: boolean,
  ): (Options & { layers: number; pooling: Pooling })[];
  /** The options that set its size, and that size in words. */
  sizeOptions: string[];
  describe(spec: ModelSpec & Options): string;
  /** Roughly what training on one QM9 molecule takes a core. */
  coreSeconds(weights: number): number;
  /** Where it departs from the usual one. */
  recipe?(trainCount: number, classifies: boolean): MoleculeRecipe;
  /** Refuses options that do not go together. */
  check?(spec: ModelSpec & Options): void;
  build(spec: ModelSpec & Options, shape: MoleculeShape, params: Params): MoleculeModel;
}

export type ModelKind = LayeredKind | MoleculeKind;
export const isLayered = (kind: ModelKind): kind is LayeredKind => !("build" in kind);
