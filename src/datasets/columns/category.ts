import { differsInNearlyAll } from "../../spec/id-like.js";
import { naturalOrder } from "../../spec/natural-order.js";
import type { ColumnReport } from "../../spec/report.js";
import { sum } from "../../spec/sums.js";
import { counted, quoted, refusal } from "../refusals.js";
import { type ArrayWriter, readPieces } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredCategory } from "../store/manifest.js";
import { StringTable } from "../store/string-table.js";
import { categoryAmounts, categoryHints, classesOf, MOST_COUNTED } from "./hints.js";
import { spellingsOf } from "./spellings.js";
import { uselessness } from "./useless.js";
import { blankWords, wordType } from "./words.js";

/** Whether a byte at one end of a cell may be, or be part of, a space. No-break spaces are beyond ASCII. */
const mayBeSpace = (byte: number): boolean => byte <= 0x20 || byte === 0xc2 || byte === 0xa0;

interface Arrived {
  cells: string[];
  /** For each cell, the one that it is stored as, or -1 for a word that counts as blank. */
  storedAs: Int32Array;
  /** Says which spellings became one. */
  merged?: string;
}

/**
 * Codes cells in order of arrival, and renumbers them in natural order at the end. Without a `type`, they decide it, and
 * the spellings of one value are merged. `labelFile` is given for a table's label, which is a category in any case.
 */
export class CategoryWriter {
  private readonly table = new StringTable();
  /** By arrival. */
  private readonly rowsOf: number[] = [];
  private readonly arrivals: ArrayWriter<Int32Array>;

  constructor(
    private readonly draft: Draft,
    readonly name: string,
    private readonly type?: ColumnReport["type"],
    private readonly labelFile?: string,
  ) {
    this.arrivals = draft.writer<Int32Array>("arrivals", Int32Array);
  }

  /** Spaces around the cell are dropped. */
  add(bytes: Uint8Array, start: number, end: number): void {
    if (start === end) this.addBlank();
    else if (mayBeSpace(bytes[start]) || mayBeSpace(bytes[end - 1])) {
      this.addText(Buffer.from(bytes.buffer, bytes.byteOffset + start, end - start).toString());
    } else this.addArrival(this.table.intern(bytes, start, end));
  }

  addText(text: string): void {
    const bytes = Buffer.from(text.trim());
    if (bytes.length === 0) this.addBlank();
    else this.addArrival(this.table.intern(bytes, 0, bytes.length));
  }

  addBlank(): void {
    this.arrivals.push(-1);
  }

  /** The distinct cells so far, in order of arrival, less the words that count as blank. */
  values(): string[] {
    const { cells, storedAs } = this.arrived();
    return cells.filter((_, arrival) => storedAs[arrival] === arrival);
  }

  finish(): { stored: StoredCategory; report: ColumnReport; merged?: string } {
    const { draft, name } = this;
    const arrived = this.table.arrays();
    const bytes = draft.writer<Uint8Array>("category-bytes", Uint8Array);
    const offsets = draft.writer<Float64Array>("category-offsets", Float64Array);
    const codeOf = new Int32Array(this.table.count).fill(-1);
    offsets.push(0);
    const { cells, storedAs, merged } = this.arrived();
    const values: string[] = [];
    for (const arrival of naturalOrder(cells)) {
      if (storedAs[arrival] !== arrival) continue;
      codeOf[arrival] = values.push(cells[arrival]) - 1;
      bytes.append(arrived.bytes.subarray(arrived.offsets[arrival], arrived.offsets[arrival + 1]));
      offsets.push(bytes.length);
    }
    for (let i = 0; i < storedAs.length; i++) if (storedAs[i] >= 0) codeOf[i] = codeOf[storedAs[i]];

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
      report: describeCategory(name, this.typeOf(values, sum(counts)), values, counts, arrivals.length),
      merged,
    };
  }

  private addArrival(arrival: number): void {
    if (arrival === this.rowsOf.length) this.rowsOf.push(0);
    this.rowsOf[arrival]++;
    this.arrivals.push(arrival);
  }

  private arrived(): Arrived {
    const { name, rowsOf, labelFile } = this;
    const cells = Array.from({ length: this.table.count }, (_, i) => this.table.text(i));
    const blanks = blankWords(cells);
    const storedAs = new Int32Array(cells.length).map((_, arrival) => (blanks.has(cells[arrival]) ? -1 : arrival));
    if (this.type || this.typeOf(cells, sum(rowsOf)) === "text") return { cells, storedAs };

    const arrivals = storedAs.filter((arrival) => arrival >= 0);
    const { groups, doubtful } = spellingsOf(Array.from(arrivals, (arrival) => cells[arrival]));
    if (doubtful && labelFile) {
      const detail =
        `${doubtful.map(quoted).join(" and ")} in ${quoted(name)} differ only in case, and may be one class or two. ` +
        'Spell them alike or, to keep both, give the column the type "category" in the options.';
      throw refusal("ambiguous-label", { file: labelFile, column: name, value: doubtful[1], detail });
    }
    let example: string | undefined;
    let changed = 0;
    for (const group of groups) {
      const [commonest, ...others] = group.map((place) => arrivals[place]).sort((a, b) => rowsOf[b] - rowsOf[a]);
      example ??= `${quoted(cells[others[0]])} as ${quoted(cells[commonest])}`;
      for (const other of others) {
        storedAs[other] = commonest;
        changed += rowsOf[other];
      }
    }
    const merged = example && `Respelled ${counted(changed, "cell")} of ${quoted(name)}, such as ${example}.`;
    return { cells, storedAs, merged };
  }

  private typeOf(values: string[], filled: number): ColumnReport["type"] {
    return this.labelFile === undefined ? (this.type ?? wordType(values, filled)) : "category";
  }
}

/** `counts` has the rows of each of `values`. The other rows are blank. */
export function describeCategory(
  name: string,
  type: ColumnReport["type"],
  values: string[],
  counts: Float64Array,
  rows: number,
): ColumnReport {
  const filled = sum(counts);
  const distinct = values.length;
  const missing = rows - filled;
  const hints = type === "category" ? categoryHints(values) : {};
  const isIdLike = type === "category" && !hints.labels && differsInNearlyAll(distinct, filled);
  const isCounted = type !== "text" && distinct <= MOST_COUNTED;
  return {
    name,
    type,
    width: 1,
    missing,
    distinct,
    ...hints,
    ...(hints.numbers && categoryAmounts(values, counts)),
    ...(isCounted && classesOf(values.map((value, code) => [value, counts[code]]))),
    ...uselessness(rows, missing, distinct === 1, isIdLike),
  };
}
