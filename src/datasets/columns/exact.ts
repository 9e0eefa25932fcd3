// float32 cannot tell 1,700,000,003 from 1,700,000,006. A column whose values lie that close gets a float64 copy.
import type { ColumnReport } from "../../spec/report.js";
import { type ArrayWriter, readPieces } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredColumns } from "../store/manifest.js";
import { NumberWatch } from "./hints.js";
import { describeColumn } from "./numbers.js";

/** Of a column's range to its values' size. float32 has about a thousand steps within it. */
const NARROW = 1e-4;

export const isNarrow = ({ least, most }: NumberWatch): boolean =>
  most - least < NARROW * Math.max(Math.abs(least), Math.abs(most));

export interface ExactColumn {
  /** Left out for a column that is truly constant, or that float32 holds exactly. */
  stored?: NonNullable<StoredColumns["exact"]>[number];
  report: ColumnReport;
}

/** NaN is a blank. */
export function storeExactly(draft: Draft, name: string, values: Float64Array): ExactColumn {
  const watch = new NumberWatch();
  let missing = 0;
  let isRounded = false;
  for (const value of values) {
    watch.see(value);
    if (Number.isNaN(value)) missing++;
    else isRounded ||= Math.fround(value) !== value;
  }
  const each = (visit: (value: number) => void): void => values.forEach(visit);
  const report = describeColumn({ name, width: 1 }, { rows: values.length, missing, watch, each, isExact: true });
  if (!isRounded || watch.least === watch.most) return { report };
  const writer = draft.writer<Float64Array>("exact", Float64Array);
  writer.append(values);
  return { stored: { name, values: writer.finish() }, report };
}

/** Remembers the cells that float32 rounded, while it is not yet known which columns will stay narrow. */
export class RoundedCells {
  /** [cells, 3]: the column, the row and the value. */
  private log?: ArrayWriter<Float64Array>;
  private readonly columns = new Set<number>();

  constructor(private readonly draft: Draft) {}

  add(column: number, row: number, value: number): void {
    this.log ??= this.draft.writer<Float64Array>("rounded", Float64Array);
    this.log.push(column);
    this.log.push(row);
    this.log.push(value);
    this.columns.add(column);
  }

  /** By column, the exact values of those for which `rounded` gives the stored ones. */
  restore(rounded: (column: number) => Float64Array | undefined): Map<number, Float64Array> {
    const restored = new Map<number, Float64Array>();
    for (const column of this.columns) {
      const values = rounded(column);
      if (values) restored.set(column, values);
    }
    if (!this.log) return restored;
    const log = this.log.finish();
    const cell = [0, 0, 0];
    let read = 0;
    for (const piece of restored.size > 0 ? readPieces<Float64Array>(log, Float64Array) : []) {
      for (const field of piece) {
        cell[read++ % 3] = field;
        const values = read % 3 === 0 ? restored.get(cell[0]) : undefined;
        if (values) values[cell[1]] = cell[2];
      }
    }
    this.draft.discard(log);
    return restored;
  }
}
