import { viewArray } from "../storage/arrays.js";
import type { HostBlock, HostEdges, RelationName } from "./block.js";
import type { GraphData, NodeSet, Relation } from "./data.js";

export interface StoredRelation extends HostEdges, RelationName {
  offsets: Float64Array;
  /** Every block that is made from it has `edgeIds`. */
  givesEdgeIds?: boolean;
}

/** The whole graph as one block, which is also what samplers draw from. */
export interface Graph extends HostBlock {
  relations: StoredRelation[];
}

const views = new WeakMap<Relation, StoredRelation>();

/** Always the same arrays, so that a device holds one copy of them. */
function viewRelation(relation: Relation): StoredRelation {
  const { src, name, dst, offsets, sources } = relation;
  const view = views.get(relation) ?? {
    src,
    name,
    dst,
    offsets: viewArray(offsets, Float64Array),
    sources: viewArray(sources, Int32Array),
  };
  views.set(relation, view);
  return view;
}

export function wholeGraph({ nodeTypes, relations }: GraphData): Graph {
  return {
    nodes: Object.fromEntries(nodeTypes.map(({ name, count }) => [name, { sources: count, destinations: count }])),
    relations: relations.map(viewRelation),
  };
}

/** Turns positions in the relation's arrays into edge ids, in place. They differ once edges have been left out. */
export function toEdgeIds({ edgeIds }: StoredRelation, positions: Int32Array): Int32Array {
  if (edgeIds) for (let i = 0; i < positions.length; i++) positions[i] = edgeIds[positions[i]];
  return positions;
}

export function nodeSet({ nodeTypes }: GraphData, type: string): NodeSet {
  const found = nodeTypes.find(({ name }) => name === type);
  if (!found) throw new Error(`The graph has no node type "${type}".`);
  return found;
}
