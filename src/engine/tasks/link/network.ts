// A network with a decoder: what turns a graph into vectors for scoring pairs.
import * as tf from "@tensorflow/tfjs-core";
import { linkTask } from "../../../spec/defaults/task.js";
import type { LinkSpec } from "../../../spec/job-spec.js";
import { backend } from "../../backends/active.js";
import type { GraphData } from "../../graph/data.js";
import type { Graph } from "../../graph/whole.js";
import { infer, wholeBlocks } from "../../inference/layerwise.js";
import { assignAll } from "../../models/params.js";
import type { TensorFile } from "../../storage/safetensors.js";
import { unpackModel } from "../model-file.js";
import { createNetwork, type ModelDescription, type Network } from "../network.js";
import { createDecoder, type Decoder } from "./decoder.js";

export interface LinkNetwork extends Network {
  decode: Decoder;
}

export interface ExactVectors extends ReturnType<Decoder> {
  /** The memory that it holds. */
  bytes: number;
  dispose(): void;
}

/** Messages pass along `graph`, which by default has every edge. */
export function createLinkNetwork(
  data: GraphData,
  description: ModelDescription,
  scratchFolder: string,
  graph?: Graph,
): LinkNetwork {
  const network = createNetwork(data, description, scratchFolder, graph);
  return { ...network, decode: createDecoder(linkTask(description.spec), network.outputs, network.params) };
}

/** From a pass with all the neighbours. They outlive the network. */
export function exactVectors({ model, graph, whole, decode }: LinkNetwork): ExactVectors {
  const { queries, catalogue, embeddings } = tf.tidy(() => {
    const { outputs } = infer(model, wholeBlocks(graph, model.layers.length), whole);
    return { ...backend().spilling(() => decode(outputs)) };
  });
  const held = [...new Set([queries, catalogue, ...Object.values(embeddings)])];
  const bytes = held.reduce((sum, { size }) => sum + 4 * size, 0);
  return { queries, catalogue, embeddings, bytes, dispose: () => tf.dispose(held) };
}

/** A stored model's, with every edge of `data` carrying messages. */
export function loadLinkVectors(
  data: GraphData,
  file: TensorFile,
  scratchFolder: string,
): ExactVectors & { task: LinkSpec } {
  const description = unpackModel(file);
  const network = createLinkNetwork(data, description, scratchFolder);
  try {
    assignAll(network.params.variables, file.tensors);
    return { ...exactVectors(network), task: linkTask(description.spec) };
  } finally {
    network.dispose();
  }
}
