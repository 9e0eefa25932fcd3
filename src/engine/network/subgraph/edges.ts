// One stored relation's edges by row, followed by those that a question adds.

import type { Pairs } from "../../graph/pairs.js";
import { lowerBound, pairsOf } from "../../graph/pairs.js";
import type { StoredRelation } from "../../graph/whole.js";
export class EdgeRows {
  readonly count: number;
  readonly pairs: Pairs;
  /** Row `count + i` is added[i]. */
  readonly added: { source: number; destination: number }[] = [];
  private readonly addedByPair = new Map<string, number[]>();

  constructor(private readonly stored: StoredRelation) {
    this.count = stored.sources.length;
    this.pairs = pairsOf(stored);
  }

  sourceOf(row: number): number {
    return row < this.count ? this.pairs.sources[row] : this.added[row - this.count].source;
  }

  destinationOf(row: number): number {
    return row < this.count ? this.pairs.destinations[row] : this.added[row - this.count].destination;
  }

  /** The rows from u to v, in order. */
  between(u: number, v: number): number[] {
    const { offsets, sources } = this.stored;
    const rows: number[] = [];
    if (v >= 0 && v + 1 < offsets.length)
      for (let e = lowerBound(sources, u, offsets[v], offsets[v + 1]); e < offsets[v + 1] && sources[e] === u; e++)
        rows.push(e);
    return this.added.length > 0 ? [...rows, ...(this.addedByPair.get(`${u} ${v}`) ?? [])] : rows;
  }

  /** A row's place among those between its two nodes. */
  copyOf(row: number): number {
    const source = this.sourceOf(row);
    const destination = this.destinationOf(row);
    if (row >= this.count) return this.between(source, destination).indexOf(row);
    return row - lowerBound(this.stored.sources, source, this.stored.offsets[destination], row);
  }

  add(source: number, destination: number): number {
    const row = this.count + this.added.push({ source, destination }) - 1;
    const pair = `${source} ${destination}`;
    if (!this.addedByPair.get(pair)?.push(row)) this.addedByPair.set(pair, [row]);
    return row;
  }

  forget(): void {
    this.added.length = 0;
    this.addedByPair.clear();
  }
}
