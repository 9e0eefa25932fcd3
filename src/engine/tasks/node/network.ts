// A node model set up on one graph: the same for training, inference jobs and predictions.
import type { TrainSpec } from "../../../spec/job-spec.js";
import { encodeFeatures, type Features, featureRows } from "../../features/encode.js";
import type { Encoder } from "../../features/encoder.js";
import type { GraphData } from "../../graph/data.js";
import { type Graph, nodeSet, wholeGraph } from "../../graph/whole.js";
import { createModel } from "../../models/kinds.js";
import type { Model, State } from "../../models/model.js";
import { Params } from "../../models/params.js";
import { asConstant, isSparse } from "../../ops/rows.js";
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
  features: Features;
  /** Every node's input. */
  input: State;
  model: Model;
  params: Params;
  dispose(): void;
}

/** With freshly drawn weights. */
export function createNetwork(data: GraphData, description: ModelDescription, scratchFolder: string): Network {
  const { spec, encoder, head } = description;
  const { nodeType } = spec.task;
  const graph = wholeGraph(data);
  const features = encodeFeatures(nodeSet(data, nodeType), encoder, scratchFolder);
  const rows = featureRows(features);
  const params = new Params(spec.seed);
  const shape = { inputs: { [nodeType]: features.width }, relations: graph.relations, outputs: head.names.length };
  return {
    description,
    graph,
    features,
    input: { [nodeType]: rows },
    model: createModel(spec.model, shape, params),
    params,
    dispose() {
      params.dispose();
      if (!isSparse(rows)) asConstant(rows).table.dispose();
    },
  };
}
