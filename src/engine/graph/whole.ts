import { viewArray } from "../storage/arrays.js";
import type { Block, BlockRelation } from "./block.js";
import type { GraphData, NodeSet } from "./data.js";

export interface StoredRelation extends BlockRelation {
  offsets: Float64Array;
}

/** The whole graph as one block, which is also what samplers draw from. */
export interface Graph extends Block {
  relations: StoredRelation[];
}

export function wholeGraph({ nodeTypes, relations }: GraphData): Graph {
  return {
    nodes: Object.fromEntries(nodeTypes.map(({ name, count }) => [name, { sources: count, destinations: count }])),
    relations: relations.map(({ src, name, dst, offsets, sources }) => ({
      src,
      name,
      dst,
      offsets: viewArray(offsets, Float64Array),
      sources: viewArray(sources, Int32Array),
    })),
  };
}

export function nodeSet({ nodeTypes }: GraphData, type: string): NodeSet {
  const found = nodeTypes.find(({ name }) => name === type);
  if (!found) throw new Error(`The graph has no node type "${type}".`);
  return found;
}
