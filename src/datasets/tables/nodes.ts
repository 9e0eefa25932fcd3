import { SPLIT_CODES } from "../../engine/graph/data.js";
import type { NodeRoles } from "../../spec/dataset-options.js";
import type { FileReport } from "../../spec/report.js";
import type { ImportContext } from "../context.js";
import type { ImportedNodes } from "../graph/assemble.js";
import { quoted } from "../refusals.js";
import type { StringTable } from "../store/string-table.js";
import { RowLedger } from "./faults.js";
import { labelWarnings } from "./lookalikes.js";
import { eachNodeRow } from "./node-rows.js";
import { type GivenRoles, nodeLayout } from "./roles.js";
import type { Row } from "./row.js";
import { surveyColumns } from "./survey.js";
import type { Table } from "./table.js";
import { ValueWriter } from "./values.js";

type TableColumns = Pick<ImportedNodes, "columns" | "label" | "split">;

export interface NodeTable {
  file: FileReport;
  idHeader: string;
  /** Ends the columns, with blank rows for the ids that edges have added since. */
  finish(): TableColumns;
}

/** Reads a nodes table, giving its ids the rows of `ids` in the file's order. */
export async function readNodes(
  context: ImportContext,
  table: Table,
  given: GivenRoles<NodeRoles>,
  ids: StringTable,
): Promise<NodeTable> {
  const { draft, warnings } = context;
  const { names, file } = table;
  const layout = nodeLayout(table, given, warnings);
  const survey = await surveyColumns(context, table, layout.values);
  const values = new ValueWriter(context, survey);
  const ledger = new RowLedger(context, file.name);
  const splits = draft.writer<Uint8Array>("split", Uint8Array);
  const label = layout.label === undefined ? undefined : names[layout.label];
  let lines = new Float64Array(1024);

  function addNode(row: Row, split: number): void {
    const { line } = row;
    const next = ids.count;
    const node = ids.intern(row.bytes, row.starts[layout.id], row.ends[layout.id]);
    if (node < next) {
      const cell = { column: names[layout.id], value: ids.text(node) };
      const twice = (other: number): string => `${quoted(cell.value)} is also on line ${other}. Keep one row for it.`;
      ledger.invalid(
        { line, ...cell, detail: twice(lines[node]) },
        { line: lines[node], ...cell, detail: twice(line) },
      );
      return;
    }
    if (node === lines.length) {
      const longer = new Float64Array(2 * node);
      longer.set(lines);
      lines = longer;
    }
    lines[node] = line;
    splits.push(split);
    values.add(row);
    ledger.keep();
  }

  function finish(): TableColumns {
    while (splits.length < ids.count) {
      splits.push(SPLIT_CODES.none);
      values.addBlankRow();
    }
    if (label !== undefined) warnings.push(...labelWarnings(file.name, label, values.valuesOf(label)));
    return { columns: values.finish(), label, split: splits.finish() };
  }

  await eachNodeRow({ table, layout, survey, values, ledger }, addNode);
  return { file: ledger.close(table), idHeader: names[layout.id], finish };
}
