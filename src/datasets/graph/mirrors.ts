// In an undirected relation, a row and its mirror image are one edge. Every other row is an edge of its own:
//
//   a,b,5   a,b,5   b,a,5   b,a,70   ->   three edges between a and b: 5, 5 and 70
import type { RowOrder } from "./row-order.js";

/** The ways in which rows gave a stored edge: from its source to its destination, the other way, or both. */
export const LISTED = { forth: 1, back: 2, both: 3 } as const;

/** The rows between two nodes, in the file's order. One object serves every pair of nodes in turn. */
export class ParallelRows {
  count = 0;
  readonly rows: number[] = [];
  /** Of each row, one of LISTED; or 0, once it has joined its mirror image. */
  readonly listed: number[] = [];

  add(row: number, listed: number): void {
    this.rows[this.count] = row;
    this.listed[this.count++] = listed;
  }

  /** Each row joins the first earlier one that agrees with it, points the other way and is still alone. */
  joinMirrors(order: RowOrder): void {
    const { rows, listed, count } = this;
    let ways = 0;
    for (let i = 0; i < count; i++) ways |= listed[i];
    if (ways !== LISTED.both) return;
    if (count === 2) {
      if (order(rows[0], rows[1]) === 0) this.join(0, 1);
      return;
    }
    const places = Array.from({ length: count }, (_, i) => i).sort((a, b) => order(rows[a], rows[b]));
    // A queue of equal rows that all point the same way.
    const alone: number[] = [];
    let head = 0;
    for (const place of places) {
      if (head < alone.length && order(rows[alone[head]], rows[place]) !== 0) head = alone.length;
      if (head < alone.length && listed[alone[head]] !== listed[place]) this.join(alone[head++], place);
      else alone.push(place);
    }
  }

  private join(earlier: number, later: number): void {
    this.listed[earlier] = LISTED.both;
    this.listed[later] = 0;
  }
}
