import { numberIn } from "../../spec/cells.js";
import { isDate, parseTime } from "../../spec/times.js";
import type { ImportContext } from "../context.js";
import { located, quoted } from "../refusals.js";
import type { ArrayWriter } from "../store/array-files.js";
import type { StoredColumns } from "../store/manifest.js";
import type { Fault } from "./faults.js";
import type { Row } from "./scanner.js";
import type { Table } from "./table.js";

/** Stores a column of times exactly. As with a ValueWriter, a row is first read, and added if all else is good. */
export class TimeWriter {
  private readonly values: ArrayWriter<Float64Array>;
  private value = Number.NaN;
  private isDate = false;
  private fault?: Fault;
  /** Whether the times kept so far are dates; unset while all are blank. */
  private holdsDates?: boolean;
  private firstFault?: Fault;

  /** A column that was not `named` in the options, but guessed from its header, refuses no row. */
  constructor(
    private readonly context: ImportContext,
    private readonly table: Table,
    private readonly cell: number,
    private readonly named: boolean,
  ) {
    this.values = context.draft.writer<Float64Array>("times", Float64Array);
  }

  read(row: Row): Fault | undefined {
    if (this.firstFault) return undefined;
    const text = row.text(this.cell);
    const time = parseTime(text);
    this.value = time ?? Number.NaN;
    this.isDate = isDate(text);
    this.fault = undefined;
    if (time === undefined ? Number.isNaN(numberIn(text)) : this.holdsDates !== !this.isDate) return undefined;
    const column = this.table.names[this.cell];
    const finding = time === undefined ? "is not a time" : "mixes numbers and dates";
    const detail = `${quoted(text)} in ${quoted(column)} ${finding}. Write all as numbers, or all like 2024-03-01 or 2024-03-01T09:30:00Z.`;
    this.fault = { line: row.line, column, value: text, detail };
    return this.named ? this.fault : undefined;
  }

  /** Adds the row that was read last. */
  add(): void {
    this.firstFault ??= this.fault;
    if (!Number.isNaN(this.value)) this.holdsDates = this.isDate;
    this.values.push(this.value);
  }

  finish(): StoredColumns["times"] {
    const { firstFault, table } = this;
    if (firstFault) {
      const finding = located({ file: table.file.name, ...firstFault });
      this.context.warnings.push(`${finding} As it is, the column is kept, but not as the edges' time.`);
    }
    if (firstFault || this.holdsDates === undefined) return undefined;
    return [{ name: table.names[this.cell], values: this.values.finish() }];
  }
}
