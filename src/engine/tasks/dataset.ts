// A stored dataset as tasks see it: the graph, and the user's ids for its rows.

import { createHash } from "node:crypto";
import type { GraphData } from "../graph/data.js";
import type { StoredRelation } from "../graph/whole.js";
import { nodeSet } from "../graph/whole.js";

export interface IdTable {
  idOf(row: number): string;
  /** −1 for an unknown id. */
  rowOf(id: string): number;
}

export interface GraphWithIds {
  graph: GraphData;
  ids(nodeType: string): IdTable;
}

/** For each row of `type` in `from`, the row with its id in `to`, or −1. */
export function matchRows(from: GraphWithIds, to: GraphWithIds, type: string): Int32Array {
  const fromIds = from.ids(type);
  const toIds = to.ids(type);
  return new Int32Array(nodeSet(from.graph, type).count).map((_, row) => toIds.rowOf(fromIds.idOf(row)));
}

/** A SHA-256 of which nodes a relation's edges join. */
export function digestEdges({ offsets, sources }: StoredRelation): string {
  const digest = createHash("sha256");
  const piece = 1 << 24;
  for (const array of [offsets, sources])
    for (let at = 0; at < array.length; at += piece) digest.update(array.subarray(at, at + piece));
  return digest.digest("hex");
}
