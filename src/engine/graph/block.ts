// A block is the part of the graph that one layer reads: a bipartite graph whose destinations are its first sources.
//
//   graph: 7→4, 9→4, 4→2      seeds: 4, 2
//   nodes: {ids: [4, 2, 7, 9], sources: 4, destinations: 2}      edges: {offsets: [0, 2, 3], sources: [2, 3, 0]}

import type { Edges, Floats, Indices, OnDevice } from "../native/operands.js";

export type { Edges, Floats, Indices, OnDevice };

export const onHost = <T extends ArrayBufferView>(array: T | OnDevice<T>): T =>
  ArrayBuffer.isView(array) ? array : array.read();

export interface HostEdges extends Edges {
  offsets: Int32Array | Float64Array;
  sources: Int32Array;
  weights?: Float32Array;
}

/** One relation's in-edges of some destinations. `sources` are global ids until a block renumbers them in place. */
export interface DrawnEdges extends HostEdges {
  offsets: Int32Array;
}

export const hostEdges = ({ offsets, sources, weights, edgeIds }: Edges): HostEdges => ({
  offsets: onHost<Int32Array | Float64Array>(offsets),
  sources: onHost(sources),
  weights: weights && onHost(weights),
  ...(edgeIds && { edgeIds }),
});

export interface RelationName {
  src: string;
  name: string;
  dst: string;
}

export const relationKey = ({ src, name, dst }: RelationName): string => `${src}.${name}.${dst}`;

/** Its name, or with its types where another relation has that name too. */
export const relationLabel = (relation: RelationName, all: RelationName[]): string =>
  all.filter(({ name }) => name === relation.name).length > 1 ? relationKey(relation) : relation.name;

export interface BlockRelation extends Edges, RelationName {
  /** By row, where the block has no ids to look them up by. */
  degrees?: Degrees;
  /** [edges, width], where the edges' inputs were made for this block. */
  inputs?: Float32Array;
}

export interface BlockNodes {
  sources: number;
  destinations: number;
  /** Each source's global id. The whole graph's block has none: its rows are the ids. */
  ids?: Indices;
}

export interface Block {
  nodes: Record<string, BlockNodes>;
  relations: BlockRelation[];
}

/** Of a relation's destinations: see degrees.ts. */
export interface Degrees {
  inDegrees(): Float32Array;
  loopedNorms(): Float32Array;
}

export interface HostNodes extends BlockNodes {
  ids?: Int32Array;
}

export interface HostBlock extends Block {
  nodes: Record<string, HostNodes>;
  relations: (RelationName & HostEdges)[];
}

export const hostBlock = ({ nodes, relations }: Block): HostBlock => ({
  nodes: mapTypes(nodes, ({ ids, ...counts }) => ({ ...counts, ids: ids && onHost(ids) })),
  relations: relations.map(({ src, name, dst, ...edges }) => ({ src, name, dst, ...hostEdges(edges) })),
});

export const arraysOf = ({ nodes, relations }: Block): (Indices | Floats | Float64Array)[] =>
  [
    ...Object.values(nodes).map(({ ids }) => ids),
    ...relations.flatMap(({ offsets, sources, weights, edgeIds }) => [offsets, sources, weights, edgeIds]),
  ].filter((array) => array !== undefined);

/** Distinct global ids, by node type. */
export type NodeIds = Record<string, Int32Array>;

export const NO_NODES = new Int32Array();

export const sourcesOf = (block: HostBlock): NodeIds => mapTypes(block.nodes, ({ ids }) => ids ?? NO_NODES);

export const edgeCount = (block: Block): number =>
  block.relations.reduce((sum, { sources }) => sum + sources.length, 0);

export const nodeCount = (block: Block, side: "sources" | "destinations"): number =>
  Object.values(block.nodes).reduce((sum, nodes) => sum + nodes[side], 0);

export function mapTypes<A, B>(byType: Record<string, A>, change: (value: A, type: string) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(byType).map(([type, value]) => [type, change(value, type)]));
}

export function rowsUpTo(count: number): Int32Array {
  const rows = new Int32Array(count);
  for (let row = 0; row < count; row++) rows[row] = row;
  return rows;
}
