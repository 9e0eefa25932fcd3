// Reads a table whose rows each name a node, as those of nodes and of labels do.
import { SPLIT_CODES } from "../../engine/graph/data.js";
import { SPLIT_NAMES } from "../../spec/cells.js";
import { quoted } from "../refusals.js";
import { holdsError } from "./error-cells.js";
import type { RowLedger } from "./faults.js";
import { maskedSplit } from "./masks.js";
import type { NodeLayout } from "./roles.js";
import type { Row } from "./row.js";
import type { Survey } from "./survey.js";
import type { Table } from "./table.js";
import { TotalRow } from "./totals.js";
import type { ValueWriter } from "./values.js";

export const SPLIT_WORDS = new Map<string, number>([...SPLIT_NAMES].map(([word, name]) => [word, SPLIT_CODES[name]]));

export interface NodeRows {
  table: Table;
  layout: NodeLayout;
  survey: Survey;
  values: ValueWriter;
  ledger: RowLedger;
  /** The visitor checks the ids, if there are any. */
  leavesIds?: boolean;
}

/** Visits each good row, which `values` has just read, with its split's code. The others go to the ledger. */
export async function eachNodeRow(
  { table, layout, survey, values, ledger, leavesIds }: NodeRows,
  visit: (row: Row, split: number) => void,
): Promise<void> {
  const { names } = table;
  const splitColumn = layout.split === undefined ? undefined : names[layout.split];

  function readRow(row: Row): void {
    const { line } = row;
    const fault = values.read(row);
    const value = layout.split === undefined ? maskedSplit(row, layout.masks) : row.text(layout.split);
    const isError =
      layout.split !== undefined && survey.errors.see(row, { cell: layout.split, name: names[layout.split] });
    const split = isError ? SPLIT_CODES.none : SPLIT_WORDS.get(value.trim().toLowerCase());
    if (!leavesIds && row.isBlank(layout.id)) {
      ledger.invalid({ line, column: names[layout.id], value: "", detail: "The id is blank. Give the node one." });
    } else if (!leavesIds && holdsError(row, layout.id)) {
      const id = row.text(layout.id);
      const detail = `The id is ${quoted(id)}, a spreadsheet's error. Give the node an id.`;
      ledger.invalid({ line, column: names[layout.id], value: id, detail });
    } else if (split === undefined) {
      const detail = `${quoted(value)} is not a split. Write train, val or test, or leave the cell blank.`;
      ledger.invalid({ line, column: splitColumn, value, detail });
    } else if (fault) ledger.invalid(fault);
    else visit(row, split);
  }

  const totals = new TotalRow(table, layout.id, survey);
  await table.rows(totals.holdingBack(readRow), (fault) => ledger.invalid(fault));
  await totals.settle(readRow, ledger);
}
