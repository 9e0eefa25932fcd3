import { meansMissing } from "../../spec/cells.js";
import type { Row } from "../tables/row.js";

/** The gap between sampled rows grows by one every so many rows. */
const DENSE_ROWS = 256;
/** A column that is mostly blank brings in the rows that fill it, until it has this many. */
const LEAST_FILLED = 32;
const MOST_CELLS = 1 << 20;

/** Rows from all through a table, since its first rows may be unlike the rest. Ten million rows give about 3,000. */
export class RowSample {
  count = 0;
  /** Taken whatever they hold, so that shares among them are the table's. A missing cell is "". */
  readonly spread: string[][] = [];
  private readonly rare: string[][] = [];
  private readonly filled: Int32Array;
  private wanting: number[];
  private next = 0;

  constructor(private readonly width: number) {
    this.filled = new Int32Array(width);
    this.wanting = [...this.filled.keys()];
  }

  see(row: Row): void {
    if (this.count++ === this.next) {
      this.next += 1 + Math.floor(this.next / DENSE_ROWS);
      this.take(row, this.spread);
    } else if (this.wanting.length > 0 && this.fillsWanted(row)) this.take(row, this.rare);
  }

  get rows(): string[][] {
    return [...this.spread, ...this.rare];
  }

  /** A column's cells that are not missing. */
  values(cell: number): string[] {
    return this.rows.map((cells) => cells[cell]).filter((text) => text !== "");
  }

  private fillsWanted(row: Row): boolean {
    return this.wanting.some((cell) => !row.isBlank(cell) && !meansMissing(row.text(cell)));
  }

  private take(row: Row, rows: string[][]): void {
    if (this.width * (this.spread.length + this.rare.length) > MOST_CELLS) {
      this.wanting = [];
      return;
    }
    const cells = Array.from({ length: this.width }, (_, cell) => row.text(cell).trim());
    rows.push(cells.map((text) => (meansMissing(text) ? "" : text)));
    for (const cell of this.wanting) if (!meansMissing(cells[cell])) this.filled[cell]++;
    this.wanting = this.wanting.filter((cell) => this.filled[cell] < LEAST_FILLED);
  }
}
