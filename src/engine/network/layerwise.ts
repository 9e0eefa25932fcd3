// Exact inference: every layer is computed once, with all the neighbours, for just the nodes that the next one reads.

import { sum } from "../../spec/sums.js";
import { type Block, edgeCount, type HostBlock, NO_NODES, type NodeIds, sourcesOf } from "../graph/block.js";
import type { Graph } from "../graph/whole.js";
import { type Forward, forward, selectState } from "../models/forward.js";
import type { Model } from "../models/model.js";
import type { State } from "../ops/rows.js";
import { asConstant, isSparse, piecesOf } from "../ops/rows.js";
import { BlockBuilder } from "../samplers/block-builder.js";
import { drawNeighbors } from "../samplers/neighbor.js";
import { backend } from "../tensor/active.js";
import { dispose, type Tensor, tidy } from "../tensor/tensor.js";

function inEdgeCount(graph: Graph, nodes: NodeIds): number {
  let count = 0;
  for (const { dst, offsets } of graph.relations)
    for (const v of nodes[dst] ?? NO_NODES) count += offsets[v + 1] - offsets[v];
  return count;
}

export const wholeBlocks = (graph: Graph, layers: number): Block[] => Array<Block>(layers).fill(graph);

/** The block of all these nodes' in-edges. */
export function withAllEdges(graph: Graph, builder: BlockBuilder, destinations: NodeIds): HostBlock {
  const drawn = graph.relations.map((relation) =>
    drawNeighbors(relation, destinations[relation.dst] ?? NO_NODES, -1, 0),
  );
  return builder.build(destinations, drawn);
}

/** The blocks whose last destinations are `wanted`. Once a hop takes in half the edges, the whole graph is cheaper. */
export function exactBlocks(graph: Graph, layers: number, wanted: NodeIds): Block[] {
  const builder = new BlockBuilder(graph);
  const blocks: HostBlock[] = [];
  while (blocks.length < layers) {
    const destinations = blocks.length === 0 ? wanted : sourcesOf(blocks[0]);
    if (blocks.length > 0 && inEdgeCount(graph, destinations) > edgeCount(graph) / 2) break;
    blocks.unshift(withAllEdges(graph, builder, destinations));
  }
  return [...wholeBlocks(graph, layers - blocks.length), ...blocks];
}

export const tablesOf = (state: State): Tensor[] =>
  Object.values(state)
    .flatMap(piecesOf)
    .flatMap((rows) => (isSparse(rows) ? [] : asConstant(rows).table));

export const tensorBytes = (tensors: Tensor[]): number => 4 * sum(tensors.map(({ size }) => size));

export interface Inferred extends Omit<Forward, "first"> {
  /** Of the tensors that it holds. */
  bytes: number;
  dispose(): void;
}

/** Runs the model without dropout on the whole graph's `input`. */
export function infer(model: Model, blocks: Block[], input: State): Inferred {
  let result: Forward = { outputs: {}, embeddings: {}, first: {} };
  const borrowed = tablesOf(input);
  const held = tidy(() => {
    result = backend().spilling(() => forward(model, blocks, selectState(input, blocks[0])));
    return [...tablesOf(result.outputs), ...tablesOf(result.embeddings)].filter((table) => !borrowed.includes(table));
  });
  return { ...result, bytes: tensorBytes(held), dispose: () => dispose(held) };
}
