import type { EdgeRoles } from "../../spec/dataset-options.js";
import type { FileReport } from "../../spec/report.js";
import type { ImportContext, ImportedColumns } from "../context.js";
import { type RelationKey, RelationWriter } from "../graph/relation.js";
import { quoted } from "../refusals.js";
import type { StringTable } from "../store/string-table.js";
import { type Fault, RowLedger } from "./faults.js";
import { edgeLayout, type GivenRoles } from "./roles.js";
import type { Row } from "./scanner.js";
import { surveyColumns } from "./survey.js";
import type { Table } from "./table.js";
import { ValueWriter } from "./values.js";

export interface EdgeTable {
  file: FileReport;
  edges: RelationWriter;
  columns: ImportedColumns;
}

/** The nodes at one end of a relation. Without a `nodesFile`, every id that an edge names becomes a node. */
export interface EdgeEnd {
  ids: StringTable;
  nodesFile?: string;
}

export async function readEdges(
  context: ImportContext,
  table: Table,
  given: GivenRoles<EdgeRoles>,
  key: RelationKey,
  [from, to]: EdgeEnd[],
): Promise<EdgeTable> {
  const { options, warnings } = context;
  const { names, file } = table;
  const { src, dst, values: valueColumns } = edgeLayout(table, given, warnings);
  const values = new ValueWriter(context, await surveyColumns(context, table, valueColumns));
  const ledger = new RowLedger(context, file.name);
  const edges = new RelationWriter(context, file.name, key);
  const rejects = (options.unknownNodes ?? "reject") === "reject";
  const [createsSource, createsDestination] = [from, to].map(
    ({ nodesFile }) => nodesFile === undefined || options.unknownNodes === "create",
  );

  const find = ({ ids }: EdgeEnd, { bytes, starts, ends }: Row, cell: number): number =>
    ids.find(bytes, starts[cell], ends[cell]);
  const create = ({ ids }: EdgeEnd, { bytes, starts, ends }: Row, cell: number): number =>
    ids.intern(bytes, starts[cell], ends[cell]);

  function blankEnd(row: Row, cell: number): void {
    const detail = `${quoted(names[cell])} is blank. Give the edge both of its ends.`;
    const fault = { line: row.line, column: names[cell], value: "", detail };
    if (rejects) ledger.invalid(fault);
    else ledger.skip(() => fault);
  }

  function unknownEnd({ nodesFile }: EdgeEnd, row: Row, cell: number): void {
    const describe = (fix = ""): Fault => {
      const value = row.text(cell);
      return { line: row.line, column: names[cell], value, detail: `${quoted(value)} is not in ${nodesFile}.${fix}` };
    };
    if (rejects) ledger.refuse("unknown-nodes", describe(' Add it, or set unknownNodes to "drop" or "create".'));
    else ledger.skip(describe);
  }

  function addEdge(row: Row): void {
    const source = createsSource ? 0 : find(from, row, src);
    const destination = createsDestination ? 0 : find(to, row, dst);
    if (source < 0) unknownEnd(from, row, src);
    else if (destination < 0) unknownEnd(to, row, dst);
    else {
      edges.add(
        createsSource ? create(from, row, src) : source,
        createsDestination ? create(to, row, dst) : destination,
      );
      values.add(row);
      ledger.keep();
    }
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
