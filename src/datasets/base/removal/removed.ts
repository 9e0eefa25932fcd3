import type { RelationKey } from "../../graph/relation.js";
import { partOf } from "../../tables/parts.js";

/** Row numbers, at a byte each, since a removal may take more rows than a Set can hold. */
export class RowSet {
  size = 0;
  private marks = new Uint8Array(0);

  has(row: number): boolean {
    return row < this.marks.length && this.marks[row] === 1;
  }

  /** False if it was there already. */
  add(row: number): boolean {
    if (this.has(row)) return false;
    if (row >= this.marks.length) {
      const longer = new Uint8Array(2 * row + 1);
      longer.set(this.marks);
      this.marks = longer;
    }
    this.marks[row] = 1;
    this.size++;
    return true;
  }

  /** The other rows of a table of `count`, in order. */
  others(count: number): Int32Array {
    const rows = new Int32Array(count - this.size);
    for (let row = 0, at = 0; row < count; row++) if (!this.has(row)) rows[at++] = row;
    return rows;
  }
}

/** The base's rows that an upload leaves out. A node's edges and label rows go with it, and are not listed here. */
export class Removed {
  private readonly sets = new Map<string, RowSet>();

  nodes(type: string): RowSet {
    return this.named(`nodes.${type}`);
  }

  labels(type: string): RowSet {
    return this.named(`labels.${type}`);
  }

  /** By their stored places. */
  edges(relation: RelationKey): RowSet {
    return this.named(partOf(relation));
  }

  /** The rows of a linked table whose reference becomes a blank. */
  links(reference: RelationKey): RowSet {
    return this.named(`links.${partOf(reference)}`);
  }

  private named(name: string): RowSet {
    const set = this.sets.get(name) ?? new RowSet();
    this.sets.set(name, set);
    return set;
  }
}
