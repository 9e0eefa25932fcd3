import { naturalOrder } from "../../spec/natural-order.js";
import type { ColumnReport } from "../../spec/report.js";
import { type ArrayWriter, readPieces } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredCategory } from "../store/manifest.js";
import { StringTable } from "../store/string-table.js";
import { categoryHints } from "./hints.js";

/** Codes cells in order of arrival, and renumbers them in natural order at the end. */
export class CategoryWriter {
  private readonly table = new StringTable();
  private readonly arrivals: ArrayWriter<Int32Array>;
  private missing = 0;

  constructor(
    private readonly draft: Draft,
    readonly name: string,
  ) {
    this.arrivals = draft.writer<Int32Array>("arrivals", Int32Array);
  }

  add(bytes: Uint8Array, start: number, end: number): void {
    this.arrivals.push(this.table.intern(bytes, start, end));
  }

  addBlank(): void {
    this.arrivals.push(-1);
    this.missing++;
  }

  /** The distinct cells so far, in order of arrival. */
  values(): string[] {
    return Array.from({ length: this.table.count }, (_, i) => this.table.text(i));
  }

  finish(): { stored: StoredCategory; report: ColumnReport } {
    const { draft, name, missing } = this;
    const arrived = this.table.arrays();
    const bytes = draft.writer<Uint8Array>("category-bytes", Uint8Array);
    const offsets = draft.writer<Float64Array>("category-offsets", Float64Array);
    const codeOf = new Int32Array(this.table.count);
    offsets.push(0);
    const cells = this.values();
    naturalOrder(cells).forEach((arrival, code) => {
      codeOf[arrival] = code;
      bytes.append(arrived.bytes.subarray(arrived.offsets[arrival], arrived.offsets[arrival + 1]));
      offsets.push(bytes.length);
    });

    const arrivals = this.arrivals.finish();
    const codes = draft.writer<Int32Array>("codes", Int32Array);
    for (const piece of readPieces<Int32Array>(arrivals, Int32Array)) {
      for (let i = 0; i < piece.length; i++) codes.push(piece[i] < 0 ? -1 : codeOf[piece[i]]);
    }
    draft.discard(arrivals);
    return {
      stored: { name, values: { bytes: bytes.finish(), offsets: offsets.finish() }, codes: codes.finish() },
      report: { name, type: "category", width: 1, missing, distinct: codeOf.length, ...categoryHints(cells) },
    };
  }
}
