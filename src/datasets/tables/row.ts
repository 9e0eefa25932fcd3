import { LIMITS } from "../../spec/limits.js";
import type { ProblemItem } from "../../spec/problem.js";

const SPACE = 0x20;
const TAB = 0x09;

/** Cell i is `bytes[starts[i], ends[i])`. A scanner reuses one Row, so copy what must outlast the visit. */
export class Row {
  bytes: Buffer = Buffer.alloc(0);
  readonly starts = new Int32Array(LIMITS.columns);
  readonly ends = new Int32Array(LIMITS.columns);
  count = 0;
  /** Where the row starts, counted from 1. */
  line = 1;
  /** It starts with # or %, outside quotes, so it may be a comment. */
  isMarked = false;

  text(cell: number): string {
    return this.bytes.toString("utf8", this.starts[cell], this.ends[cell]);
  }

  texts(): string[] {
    return Array.from({ length: this.count }, (_, cell) => this.text(cell));
  }

  /** Empty, or only spaces and tabs. */
  isBlank(cell: number): boolean {
    for (let at = this.starts[cell]; at < this.ends[cell]; at++) {
      if (this.bytes[at] !== SPACE && this.bytes[at] !== TAB) return false;
    }
    return true;
  }

  isBlankFrom(first: number): boolean {
    for (let cell = first; cell < this.count; cell++) if (!this.isBlank(cell)) return false;
    return true;
  }
}

/** What is wrong with a row; `detail` names the fix. */
export type Fault = Omit<ProblemItem, "file" | "pointer">;
