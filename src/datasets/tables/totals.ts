// A spreadsheet often ends in a row of sums, which is no node.

import { quoted } from "../refusals.js";
import type { RowLedger } from "./faults.js";
import { readNumber } from "./numbers.js";
import type { Row } from "./row.js";
import { rowWriter } from "./sources/source.js";
import { isStored } from "./stored-rows.js";
import type { Survey } from "./survey.js";
import type { Table } from "./table.js";

const TOTAL = /^((grand )?totals?|sum|summe|gesamt|totale|totaal):?$/i;
const INITIALS = Buffer.from("gst");
const LONGEST = 16;
/** Of the sum of the cells' sizes. The cells may have been rounded after they were added up. */
const TOLERANCE = 0.001;

type Visit = (row: Row) => void;

/** Holds back a row whose id is such as "Total", until it is known whether it is the last. */
export class TotalRow {
  private held?: Row;
  private write?: ReturnType<typeof rowWriter>;

  constructor(
    private readonly table: Table,
    private readonly id: number,
    private readonly survey: Survey,
  ) {}

  holdingBack(visit: Visit): Visit {
    return (row) => {
      if (this.held) visit(this.held);
      this.held = undefined;
      if (this.isCalledTotal(row) && !isStored(row)) {
        this.write ??= rowWriter();
        this.held = this.write(
          row.line,
          this.table.names.map((_, cell) => row.text(cell)),
        );
      } else visit(row);
    };
  }

  /** The last row is skipped if it adds up. Otherwise it is a node if it has a word or a date, as the others do. */
  async settle(visit: Visit, ledger: RowLedger): Promise<void> {
    const { held: row, id, survey } = this;
    if (!row) return;
    const cell = { line: row.line, column: this.table.names[id], value: row.text(id) };
    const isDescribed = [...survey.categories, ...survey.times].some((column) => !row.isBlank(column.cell));
    const hasNumbers = survey.numbers.some((column) => !row.isBlank(column.cell));
    if (await this.addsUp(row)) ledger.skip(() => ({ ...cell, detail: `${quoted(cell.value)} is a row of sums.` }));
    else if (isDescribed || !hasNumbers) visit(row);
    else {
      const detail = `${quoted(cell.value)} may be a row of sums. Remove it or, if it is a node, move it above another row.`;
      ledger.invalid({ ...cell, detail });
    }
  }

  private isCalledTotal(row: Row): boolean {
    const start = row.starts[this.id];
    const initial = row.bytes[start] | 0x20;
    const length = row.ends[this.id] - start;
    if (initial !== INITIALS[0] && initial !== INITIALS[1] && initial !== INITIALS[2]) return false;
    return length <= LONGEST && row.bytes[start + 1] > 0x40 && TOTAL.test(row.text(this.id).trim());
  }

  /** Whether most of the row's numbers, zeros aside, are the sums of their columns. */
  private async addsUp(total: Row): Promise<boolean> {
    const columns = this.survey.numbers
      .map(({ cell, mark }) => ({ cell, mark, stated: readNumber(total, cell, mark), sum: 0, size: 0, terms: 0 }))
      .filter(({ stated }) => Math.abs(stated) > 0);
    await this.table.rows((row) => {
      if (row.line === total.line || isStored(row)) return;
      for (const column of columns) {
        const value = readNumber(row, column.cell, column.mark);
        if (!(Number.isFinite(Math.fround(value)) && value !== 0)) continue;
        column.sum += value;
        column.size += Math.abs(value);
        column.terms++;
      }
    });
    const sums = columns.filter(
      ({ stated, sum, size, terms }) => terms > 1 && Math.abs(stated - sum) <= TOLERANCE * size,
    );
    return 2 * sums.length > columns.length;
  }
}
