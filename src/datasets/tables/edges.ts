import type { FileReport } from "../../spec/report.js";
import type { ImportContext, ImportedColumns } from "../context.js";
import { RelationWriter } from "../graph/relation.js";
import { quoted } from "../refusals.js";
import type { StringTable } from "../store/string-table.js";
import { type Fault, RowLedger } from "./faults.js";
import { edgeLayout } from "./roles.js";
import type { Row } from "./scanner.js";
import { surveyColumns } from "./survey.js";
import type { Table } from "./table.js";
import { ValueWriter } from "./values.js";

export interface EdgeTable {
  file: FileReport;
  edges: RelationWriter;
  columns: ImportedColumns;
}

/** Reads an edges table. Without a `nodesFile`, every id that it meets becomes a node. */
export async function readEdges(
  context: ImportContext,
  table: Table,
  ids: StringTable,
  nodesFile?: string,
): Promise<EdgeTable> {
  const { options, warnings } = context;
  const { names, file } = table;
  const { src, dst, values: valueColumns } = edgeLayout(table, options.edges ?? {}, warnings);
  const values = new ValueWriter(context, file.name, await surveyColumns(table, valueColumns, warnings));
  const ledger = new RowLedger(context, file.name);
  const edges = new RelationWriter(context, file.name);
  const rejects = (options.unknownNodes ?? "reject") === "reject";
  const creates = nodesFile === undefined || options.unknownNodes === "create";

  const nodeAt = ({ bytes, starts, ends }: Row, cell: number): number =>
    creates ? ids.intern(bytes, starts[cell], ends[cell]) : ids.find(bytes, starts[cell], ends[cell]);

  function blankEnd(row: Row, cell: number): void {
    const detail = `${quoted(names[cell])} is blank. Give the edge both of its ends.`;
    const fault = { line: row.line, column: names[cell], value: "", detail };
    if (rejects) ledger.invalid(fault);
    else ledger.skip(() => fault);
  }

  function unknownEnd(row: Row, cell: number): void {
    const describe = (fix = ""): Fault => {
      const value = row.text(cell);
      return { line: row.line, column: names[cell], value, detail: `${quoted(value)} is not in ${nodesFile}.${fix}` };
    };
    if (rejects) ledger.refuse("unknown-nodes", describe(' Add it, or set unknownNodes to "drop" or "create".'));
    else ledger.skip(describe);
  }

  function addEdge(row: Row): void {
    const source = nodeAt(row, src);
    const destination = nodeAt(row, dst);
    if (source < 0 || destination < 0) {
      unknownEnd(row, source < 0 ? src : dst);
      return;
    }
    edges.add(source, destination);
    values.add(row);
    ledger.keep();
  }

  /** Checks come first, so that a row which is left out creates no node. */
  function readRow(row: Row): void {
    const fault = values.read(row);
    if (row.isBlank(src)) blankEnd(row, src);
    else if (row.isBlank(dst)) blankEnd(row, dst);
    else if (fault) ledger.invalid(fault);
    else addEdge(row);
  }

  await table.rows(readRow, (fault) => ledger.invalid(fault));
  return { file: ledger.close(), edges, columns: values.finish() };
}
