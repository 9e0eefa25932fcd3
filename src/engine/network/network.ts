// A node or link model set up on one graph: the same for training, inference jobs and predictions.

import { featuresOf, isTyped, typesRead } from "../../spec/defaults/typed.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import { withDerived } from "../features/derive.js";
import { encodeFeatures, type Features, featureRows } from "../features/encode.js";
import type { Encoder } from "../features/encoder.js";
import { type Input, joinInputs, learnedInput, storedInput } from "../features/input.js";
import { shardInput } from "../features/shard-input.js";
import { edgeCount, mapTypes, NO_NODES, type RelationName, relationKey } from "../graph/block.js";
import type { GraphData } from "../graph/data.js";
import { completeDegrees } from "../graph/degrees.js";
import { type Graph, nodeSet, wholeGraph } from "../graph/whole.js";
import { createModel, stateWidth, typesByLayer } from "../models/create.js";
import type { Model } from "../models/model.js";
import { Params } from "../ops/params.js";
import type { State } from "../ops/rows.js";
import { rowWidth } from "../ops/rows.js";
import { samplerKind } from "../samplers/kinds.js";
import type { Shard } from "../samplers/shard.js";
import type { Head } from "../targets/head.js";
import { backend } from "../tensor/active.js";

/** All that a model is, besides its weights. */
export interface ModelDescription {
  spec: TrainSpec;
  /** By node type. */
  encoders: Record<string, Encoder>;
  /** By the key of a stored relation, where messages carry its edges' columns. */
  edgeEncoders?: Record<string, Encoder>;
  /** A link model has none: its outputs are its state. */
  head?: Head;
  /** Of the graph that it was trained on, in order. A network's description has them. */
  relations?: RelationName[];
}

export interface Network {
  description: ModelDescription;
  graph: Graph;
  /** Of the types that learn no embeddings. */
  features: Record<string, Features>;
  input: Input;
  /** Every node's input, of the types that can reach an output. Of a part, the features are its own nodes'. */
  whole: State;
  model: Model;
  params: Params;
  /** The width of the model's outputs. */
  outputs: number;
  dispose(): void;
}

function bytesBesideGraph(spec: TrainSpec, graph: Graph, features: Features[], learnedValues: number): number {
  const { sampler } = spec;
  const values = features.reduce(
    (sum, { matrix }) => sum + matrix.values.length * (matrix.layout === "sparse" ? 2 : 1),
    0,
  );
  // Embeddings have two moments, and a sampler keeps its own copy of the edges that it may draw.
  const drawable = sampler.prob !== undefined ? 2 : Number(sampler.mask !== undefined);
  // Exact inference may weigh every edge, and a step on the whole graph reverses them: two values each.
  const derived = { parts: 0, drawn: 2, whole: 4 }[samplerKind(sampler).blocks];
  return 4 * (values + 3 * learnedValues + (drawable + derived) * edgeCount(graph));
}

/** Weights belong to relations, so another graph must have the same ones, in any order. A plain graph's has any name. */
function relationsOf(data: GraphData, { relations, encoders }: ModelDescription): RelationName[] {
  const given = data.relations.map(({ src, name, dst }) => ({ src, name, dst }));
  if (!relations || ![data, { nodeTypes: Object.keys(encoders), relations }].some(isTyped)) return given;
  const [trained, found] = [relations, given].map((own) => own.map(relationKey).sort().join(", "));
  if (trained === found) return relations;
  const detail = `The model reads the relations ${trained}, and the dataset has ${found}.`;
  throw unworkable("relation-mismatch", "/dataset", `${detail} Use a dataset like the one that it was trained on.`);
}

export interface NetworkOptions {
  /** The edges that carry messages; by default all. With `shard`, those into its nodes. */
  graph?: Graph;
  shard?: Shard;
  /** By node type, features that these encoders have given before. Those that it lacks are added to it. */
  encoded?: Record<string, Features>;
}

/** With freshly drawn weights. */
export function createNetwork(
  data: GraphData,
  description: ModelDescription,
  scratchFolder: string,
  { graph = wholeGraph(data), shard, encoded = {} }: NetworkOptions = {},
): Network {
  const { spec, encoders, head } = description;
  const { model } = spec;
  const read = typesRead(spec.task);
  const params = new Params(spec.seed);
  const relations = relationsOf(data, description);
  const features: Record<string, Features> = {};
  const tables: Record<string, [count: number, width: number]> = {};
  for (const type of typesByLayer(model, relations, read)[0]) {
    const nodes = nodeSet(data, type);
    const { embedding } = featuresOf(spec, type);
    if (embedding) tables[type] = [nodes.count, embedding];
    else {
      encoded[type] ??= encodeFeatures(
        withDerived(data, nodes, encoders[type].derivations),
        encoders[type],
        scratchFolder,
        shard?.book.owned[type],
      );
      features[type] = encoded[type];
    }
  }
  const learnedValues = Object.values(tables).reduce((sum, [count, width]) => sum + count * width, 0);
  backend().device?.place(graph, bytesBesideGraph(spec, graph, Object.values(features), learnedValues));
  const { cacheSize } = spec.runtime;
  for (const relation of shard ? graph.relations : [])
    completeDegrees(relation, shard?.book.owned[relation.dst] ?? NO_NODES, (degrees) => shard?.ranks.sum(degrees));
  const input = joinInputs({
    ...mapTypes(features, (own, type) =>
      shard ? shardInput(shard, type, featureRows(own), cacheSize) : storedInput(type, featureRows(own), cacheSize),
    ),
    ...mapTypes(tables, (shape, type) => learnedInput(type, shape, params, head ? "spectral" : "normal")),
  });
  const outputs = head?.names.length ?? stateWidth(model);
  const inputs = mapTypes(input.whole, rowWidth);
  const learned = Object.keys(tables);
  return {
    description: { ...description, relations },
    graph,
    features,
    input,
    whole: input.whole,
    model: createModel(
      model,
      { inputs, relations, graph: () => graph, outputs, read, learned, headless: !head },
      params,
    ),
    params,
    outputs,
    dispose() {
      params.dispose();
      input.dispose();
    },
  };
}
