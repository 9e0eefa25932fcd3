// Nodes and edges laid over a stored graph for one question. New nodes take the rows after the stored ones.

import type { CellValue } from "../../spec/prediction.js";
import type { DrawnEdges } from "./block.js";
import type { GraphData } from "./data.js";
import type { StoredRelation } from "./whole.js";
import { toEdgeIds } from "./whole.js";

export interface GivenNode {
  /** By column. One that is left out stays as stored, or is blank for a new node. */
  values: Record<string, CellValue>;
  /** Where it is in the request. */
  pointer: string;
}

export interface AddedEdge {
  source: number;
  /** Its cell of the relation's weight column; 0 if blank. */
  weight: number;
  /** Its cells. A mirror image or a reverse shares them. */
  given: GivenNode;
}

export interface Growth {
  /** By type, new nodes included. */
  counts: Record<string, number>;
  /** By type and row: every new node, and the stored ones that are given new cells. */
  nodes: Record<string, Map<number, GivenNode>>;
  /** For each of the graph's relations, by destination. */
  edges: Map<number, AddedEdge[]>[];
  /** Likewise, the rows that are merged into an edge, to which they add only their weight. */
  merged: Map<number, AddedEdge[]>[];
}

export const noGrowth = ({ nodeTypes, relations }: GraphData): Growth => ({
  counts: Object.fromEntries(nodeTypes.map(({ name, count }) => [name, count])),
  nodes: Object.fromEntries(nodeTypes.map(({ name }) => [name, new Map()])),
  edges: relations.map(() => new Map()),
  merged: relations.map(() => new Map()),
});

/** An added edge as it carries a message. Its id follows those of the stored relation's edges. */
export interface NewEdge {
  source: number;
  id: number;
}

/** One relation with its added edges. */
export class GrownRelation {
  readonly src: string;
  readonly dst: string;

  constructor(
    private readonly stored: StoredRelation,
    readonly added: Map<number, NewEdge[]>,
  ) {
    this.src = stored.src;
    this.dst = stored.dst;
  }

  storedSources(v: number): Int32Array {
    const { offsets, sources } = this.stored;
    return v + 1 < offsets.length ? sources.subarray(offsets[v], offsets[v + 1]) : sources.subarray(0, 0);
  }

  addedSources(v: number): number[] {
    return this.added.get(v)?.map(({ source }) => source) ?? [];
  }

  /** All their in-edges. */
  inEdges(destinations: Int32Array): DrawnEdges {
    const offsets = new Int32Array(destinations.length + 1);
    for (const [i, v] of destinations.entries())
      offsets[i + 1] = offsets[i] + this.storedSources(v).length + (this.added.get(v)?.length ?? 0);
    const sources = new Int32Array(offsets[destinations.length]);
    for (const [i, v] of destinations.entries()) {
      const stored = this.storedSources(v);
      sources.set(stored, offsets[i]);
      if (this.added.has(v)) sources.set(this.addedSources(v), offsets[i] + stored.length);
    }
    return { offsets, sources, ...(this.stored.givesEdgeIds && { edgeIds: this.edgeIds(destinations, offsets) }) };
  }

  private edgeIds(destinations: Int32Array, offsets: Int32Array): Int32Array {
    const ids = new Int32Array(offsets[destinations.length]);
    for (const [i, v] of destinations.entries()) {
      const row = ids.subarray(offsets[i], offsets[i + 1]);
      const degree = this.storedSources(v).length;
      for (let j = 0; j < degree; j++) row[j] = this.stored.offsets[v] + j;
      toEdgeIds(this.stored, row.subarray(0, degree));
      row.set(this.added.get(v)?.map(({ id }) => id) ?? [], degree);
    }
    return ids;
  }
}
