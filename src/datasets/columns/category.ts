import { naturalOrder } from "../../spec/natural-order.js";
import type { ColumnReport } from "../../spec/report.js";
import { sum } from "../../spec/sums.js";
import { type ArrayWriter, readPieces } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredCategory } from "../store/manifest.js";
import { StringTable } from "../store/string-table.js";
import { categoryHints, classesOf, MOST_COUNTED } from "./hints.js";
import { differsInNearlyAll, uselessness } from "./useless.js";
import { blankWords, wordType } from "./words.js";

/** Codes cells in order of arrival, and renumbers them in natural order at the end. Without a `type`, they decide it. */
export class CategoryWriter {
  private readonly table = new StringTable();
  private readonly arrivals: ArrayWriter<Int32Array>;

  constructor(
    private readonly draft: Draft,
    readonly name: string,
    private readonly type?: ColumnReport["type"],
  ) {
    this.arrivals = draft.writer<Int32Array>("arrivals", Int32Array);
  }

  add(bytes: Uint8Array, start: number, end: number): void {
    this.arrivals.push(this.table.intern(bytes, start, end));
  }

  addBlank(): void {
    this.arrivals.push(-1);
  }

  /** The distinct cells so far, in order of arrival, less the words that count as blank. */
  values(): string[] {
    const { cells, blanks } = this.arrived();
    return cells.filter((cell) => !blanks.has(cell));
  }

  finish(): { stored: StoredCategory; report: ColumnReport } {
    const { draft, name } = this;
    const arrived = this.table.arrays();
    const bytes = draft.writer<Uint8Array>("category-bytes", Uint8Array);
    const offsets = draft.writer<Float64Array>("category-offsets", Float64Array);
    const codeOf = new Int32Array(this.table.count).fill(-1);
    offsets.push(0);
    const { cells, blanks } = this.arrived();
    const values: string[] = [];
    for (const arrival of naturalOrder(cells)) {
      if (blanks.has(cells[arrival])) continue;
      codeOf[arrival] = values.push(cells[arrival]) - 1;
      bytes.append(arrived.bytes.subarray(arrived.offsets[arrival], arrived.offsets[arrival + 1]));
      offsets.push(bytes.length);
    }

    const arrivals = this.arrivals.finish();
    const codes = draft.writer<Int32Array>("codes", Int32Array);
    const counts = new Float64Array(values.length);
    for (const piece of readPieces<Int32Array>(arrivals, Int32Array)) {
      for (let i = 0; i < piece.length; i++) {
        const code = piece[i] < 0 ? -1 : codeOf[piece[i]];
        if (code >= 0) counts[code]++;
        codes.push(code);
      }
    }
    draft.discard(arrivals);
    return {
      stored: { name, values: { bytes: bytes.finish(), offsets: offsets.finish() }, codes: codes.finish() },
      report: this.describe(values, counts, arrivals.length),
    };
  }

  private arrived(): { cells: string[]; blanks: Set<string> } {
    const cells = Array.from({ length: this.table.count }, (_, i) => this.table.text(i));
    return { cells, blanks: blankWords(cells) };
  }

  private describe(values: string[], counts: Float64Array, rows: number): ColumnReport {
    const filled = sum(counts);
    const [distinct, missing, type] = [values.length, rows - filled, this.type ?? wordType(values, filled)];
    const hints = type === "category" ? categoryHints(values) : {};
    const isIdLike = type === "category" && !hints.labels && differsInNearlyAll(distinct, filled);
    const isCounted = type !== "text" && distinct <= MOST_COUNTED;
    return {
      name: this.name,
      type,
      width: 1,
      missing,
      distinct,
      ...hints,
      ...(isCounted && classesOf(values.map((value, code) => [value, counts[code]]))),
      ...uselessness(rows, missing, distinct === 1, isIdLike),
    };
  }
}
