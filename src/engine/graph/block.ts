// A block is the part of the graph that one layer reads: a bipartite graph whose destinations are its first sources.
//
//   graph: 7→4, 9→4, 4→2      seeds: 4, 2
//   nodes: {ids: [4, 2, 7, 9], sources: 4, destinations: 2}      edges: {offsets: [0, 2, 3], sources: [2, 3, 0]}

/** In-edges by destination: those of v are offsets[v] to offsets[v + 1]. */
export interface Edges {
  offsets: Int32Array | Float64Array;
  sources: Int32Array;
  weights?: Float32Array;
}

export interface RelationName {
  src: string;
  name: string;
  dst: string;
}

export interface BlockRelation extends Edges, RelationName {}

export interface BlockNodes {
  sources: number;
  destinations: number;
  /** Each source's global id. The whole graph's block has none: its rows are the ids. */
  ids?: Int32Array;
}

export interface Block {
  nodes: Record<string, BlockNodes>;
  relations: BlockRelation[];
}

/** Distinct global ids, by node type. */
export type NodeIds = Record<string, Int32Array>;

export const edgeCount = (block: Block): number =>
  block.relations.reduce((sum, { offsets }) => sum + offsets[offsets.length - 1], 0);

export const nodeCount = (block: Block, side: "sources" | "destinations"): number =>
  Object.values(block.nodes).reduce((sum, nodes) => sum + nodes[side], 0);

export function mapTypes<A, B>(byType: Record<string, A>, change: (value: A, type: string) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(byType).map(([type, value]) => [type, change(value, type)]));
}
