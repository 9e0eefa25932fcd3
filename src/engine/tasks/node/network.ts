// A node model set up on one graph: the same for training, inference jobs and predictions.
import { nodeModel } from "../../../spec/defaults/model.js";
import { trainingEdgeBytes } from "../../../spec/estimates/edges.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { backend } from "../../backends/active.js";
import { encodeFeatures, type Features, featureRows } from "../../features/encode.js";
import type { Encoder } from "../../features/encoder.js";
import { type Input, learnedInput, storedInput } from "../../features/input.js";
import { edgeCount } from "../../graph/block.js";
import type { GraphData } from "../../graph/data.js";
import { type Graph, nodeSet, wholeGraph } from "../../graph/whole.js";
import { createModel } from "../../models/kinds.js";
import type { Model, State } from "../../models/model.js";
import { Params } from "../../models/params.js";
import { rowWidth } from "../../ops/rows.js";
import type { Head } from "./head.js";

/** All that a model is, besides its weights. */
export interface ModelDescription {
  spec: TrainSpec;
  encoder: Encoder;
  head: Head;
}

export interface Network {
  description: ModelDescription;
  graph: Graph;
  /** Absent where the model learns embeddings. */
  features?: Features;
  input: Input;
  /** Every node's input. */
  whole: State;
  model: Model;
  params: Params;
  dispose(): void;
}

function bytesBesideGraph(spec: TrainSpec, graph: Graph, count: number, features?: Features): number {
  const [{ embedding = 0 }, { sampler }] = [spec.features, spec];
  const values = features ? features.matrix.values.length * (features.matrix.layout === "sparse" ? 2 : 1) : 0;
  // Embeddings have two moments, and a sampler keeps its own copy of the edges that it may draw.
  const drawable = sampler.prob !== undefined ? 2 : Number(sampler.mask !== undefined);
  return (
    4 * (values + 3 * count * embedding + drawable * edgeCount(graph)) + trainingEdgeBytes(spec) * edgeCount(graph)
  );
}

/** With freshly drawn weights. */
export function createNetwork(data: GraphData, description: ModelDescription, scratchFolder: string): Network {
  const { spec, encoder, head } = description;
  const { nodeType } = spec.task;
  const { embedding = 0 } = spec.features;
  const [graph, nodes, params] = [wholeGraph(data), nodeSet(data, nodeType), new Params(spec.seed)];
  const features = embedding ? undefined : encodeFeatures(nodes, encoder, scratchFolder);
  backend().device?.place(graph, bytesBesideGraph(spec, graph, nodes.count, features));
  const input = features
    ? storedInput(nodeType, featureRows(features), spec.runtime.cacheSize)
    : learnedInput(nodeType, nodes.count, embedding, params);
  const shape = {
    inputs: { [nodeType]: rowWidth(input.whole) },
    relations: graph.relations,
    graph,
    outputs: head.names.length,
  };
  return {
    description,
    graph,
    features,
    input,
    whole: { [nodeType]: input.whole },
    model: createModel(nodeModel(spec), shape, params),
    params,
    dispose() {
      params.dispose();
      input.dispose();
    },
  };
}
