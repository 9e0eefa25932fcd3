// A network with a decoder: what turns a graph into vectors for scoring pairs.

import { typesRead } from "../../../spec/defaults/typed.js";
import type { GraphData } from "../../graph/data.js";
import { infer, tensorBytes, wholeBlocks } from "../../network/layerwise.js";
import type { NetworkOptions } from "../../network/network.js";
import { createNetwork, type ModelDescription, type Network } from "../../network/network.js";
import { inferShard } from "../../network/shard-inference.js";
import type { Shard } from "../../samplers/shard.js";
import { backend } from "../../tensor/active.js";
import { dispose, type Tensor, tensor, tidy } from "../../tensor/tensor.js";
import type { Decoder } from "../ranking/vectors.js";
import { createDecoder } from "./decoder.js";
import { createNeighborWeights, type NeighborWeights } from "./neighbor-weights.js";
import { linkTask } from "./options.js";

export interface LinkNetwork extends Network {
  decode: Decoder;
  /** Of the `neighbors` decoder. */
  neighbors?: NeighborWeights;
}

export interface ExactVectors extends ReturnType<Decoder> {
  /** The memory that it holds. */
  bytes: number;
  dispose(): void;
}

export function createLinkNetwork(
  data: GraphData,
  description: ModelDescription,
  scratchFolder: string,
  options?: NetworkOptions,
): LinkNetwork {
  const network = createNetwork(data, description, scratchFolder, options);
  const { outputs, params } = network;
  const task = linkTask(description.spec);
  return { ...network, decode: createDecoder(task, outputs, params), neighbors: createNeighborWeights(task, params) };
}

function decoded({ decode }: LinkNetwork, outputs: () => Record<string, Tensor>): ExactVectors {
  const { queries, catalogue, embeddings } = tidy(() => ({ ...backend().spilling(() => decode(outputs())) }));
  const held = [...new Set([queries, catalogue, ...Object.values(embeddings)])];
  return { queries, catalogue, embeddings, bytes: tensorBytes(held), dispose: () => dispose(held) };
}

/** From a pass with all the neighbours. They outlive the network. */
export function exactVectors(
  network: LinkNetwork,
  blocks = wholeBlocks(network.graph, network.model.layers.length),
): ExactVectors {
  return decoded(network, () => infer(network.model, blocks, network.whole).outputs);
}

/** The same on a partitioned graph, for rank 0. */
export function gatherVectors(network: LinkNetwork, shard: Shard): ExactVectors | undefined {
  const { ranks, book } = shard;
  const width = network.outputs;
  const types = typesRead(network.description.spec.task);
  const tables = types.map((type) => new Float32Array(ranks.rank === 0 ? book.owners[type].length * width : 0));
  const toFirst = <T extends Int32Array | Float32Array>(own: T): T[] =>
    ranks.exchange(Array.from({ length: ranks.size }, (_, r) => (r === 0 ? own : (own.subarray(0, 0) as T))));
  inferShard(shard, network, (ids, outputs) => {
    for (const [t, type] of types.entries()) {
      const rows = toFirst(ids[type]);
      const values = toFirst(outputs[type].dataSync<"float32">());
      for (const [r, own] of rows.entries())
        for (const [i, row] of own.entries())
          tables[t].set(values[r].subarray(i * width, (i + 1) * width), row * width);
    }
  });
  if (ranks.rank > 0) return undefined;
  return decoded(network, () =>
    Object.fromEntries(types.map((type, t) => [type, tensor(tables[t], [tables[t].length / width, width])])),
  );
}
