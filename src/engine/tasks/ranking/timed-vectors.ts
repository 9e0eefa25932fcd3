// Nodes' vectors as of one time.

import { NO_NODES } from "../../graph/block.js";
import type { Forward } from "../../models/forward.js";
import { tensorBytes } from "../../network/layerwise.js";
import type { Query, SubgraphBatch } from "../../network/subgraph/inputs.js";
import { queryWithout } from "../../network/subgraph/inputs.js";
import type { EmbeddingRow } from "../../network/subgraph/network.js";
import type { Occlusion } from "../../network/subgraph/occlusion.js";
import { readRows } from "../../ops/rows.js";
import { backend } from "../../tensor/active.js";
import { dispose, tensor, tidy } from "../../tensor/tensor.js";
import type { NodeTimes } from "./timed-nodes.js";
import type { Decoder, LinkVectors } from "./vectors.js";

export const NODES_AT_ONCE = 2048;

/** Of some nodes of one type, as sources and as destinations. `catalogue` holds their embeddings. */
export interface NodeVectors extends LinkVectors {
  bytes: number;
  dispose(): void;
}

export interface TimedNetwork {
  /** The two ends' types, and the width of their outputs. */
  ends: string[];
  width: number;
  decode: Decoder;
  /** Runs a query of one time without a gradient. */
  infer<T>(query: Query, read: (forward: Forward, batch: SubgraphBatch) => T): T;
}

export function queryAt(ends: Int32Array[], time: number): Query {
  const times = new Float64Array(Math.max(...ends.map(({ length }) => length))).fill(time);
  return { ends, times, knownBefore: times };
}

/** A node's learned embedding is read from its first edge on. So training also teaches the model about newcomers. */
export const embeddingsAt =
  (firstEdges: NodeTimes, time: number): EmbeddingRow =>
  (type, node) =>
    firstEdges[type][node] <= time ? node : -1;

/** [nodes, width]: the model's outputs for some nodes of one end's type. */
export function nodeOutputs(
  { ends, width, infer }: Omit<TimedNetwork, "decode">,
  type: string,
  nodes: Int32Array,
  time: number,
): Float32Array {
  const end = ends.indexOf(type);
  const values = new Float32Array(nodes.length * width);
  for (let from = 0; from < nodes.length; from += NODES_AT_ONCE) {
    const seeds = ends.map((_, side) => (side === end ? nodes.subarray(from, from + NODES_AT_ONCE) : NO_NODES));
    infer(queryAt(seeds, time), ({ outputs }, { seedRows }) =>
      values.set(readRows(outputs[type], seedRows[end]), from * width),
    );
  }
  return values;
}

export function nodeVectors(network: TimedNetwork, type: string, nodes: Int32Array, time: number): NodeVectors {
  const { ends, width, decode } = network;
  const values = nodeOutputs(network, type, nodes, time);
  const { queries, catalogue } = tidy(() => {
    const outputs = tensor(values, [nodes.length, width]);
    const decoded = backend().spilling(() => decode(Object.fromEntries(ends.map((name) => [name, outputs]))));
    return { queries: decoded.queries, catalogue: decoded.catalogue };
  });
  const held = [...new Set([queries, catalogue])];
  return { queries, catalogue, bytes: tensorBytes(held), dispose: () => dispose(held) };
}

/** The same network, on a graph without some of its parts. */
export const networkWithout = <Network extends { infer(query: Query, ...rest: never[]): unknown }>(
  network: Network,
  without: Occlusion,
): Network => ({ ...network, infer: (query, ...rest) => network.infer(queryWithout(query, without), ...rest) });
