import type { EdgeRoles } from "../../spec/dataset-options.js";
import type { FileReport } from "../../spec/report.js";
import type { ImportContext, ImportedColumns } from "../context.js";
import { type RelationKey, RelationWriter } from "../graph/relation.js";
import { quoted } from "../refusals.js";
import { ShortStrings } from "../store/short-strings.js";
import { StringBatch } from "../store/string-batch.js";
import type { StringTable } from "../store/string-table.js";
import { holdsError } from "./error-cells.js";
import { RowLedger } from "./faults.js";
import { isUndirected } from "./gephi.js";
import { RowGroups } from "./relation-column.js";
import { edgeLayout, type GivenRoles } from "./roles.js";
import type { Fault, Row } from "./row.js";
import { surveyColumns } from "./survey.js";
import type { Table } from "./table.js";
import { ValueWriter } from "./values.js";

const BATCH_EDGES = 256;

export interface EdgeTable {
  file: FileReport;
  /** One, or one for each word of the relation column. */
  relations: { edges: RelationWriter; columns: ImportedColumns }[];
}

interface Writers {
  edges: RelationWriter;
  values: ValueWriter;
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
  const { src, dst, relation, label, values: valueColumns } = edgeLayout(table, given, warnings);
  const survey = await surveyColumns(context, table, valueColumns);
  const undirected =
    options.undirected ?? (key.src === key.dst && ((await isUndirected(table, valueColumns)) || file.undirected));
  const open = (name: string): Writers => ({
    edges: new RelationWriter(context, file.name, { ...key, name }, undirected),
    values: new ValueWriter(context, survey),
  });
  const relations = new RowGroups(table, relation, key.name, open);
  const ledger = new RowLedger(context, file.name);
  const rejects = (options.unknownNodes ?? "reject") === "reject";
  const [createsSource, createsDestination] = [from, to].map(
    ({ nodesFile }) => nodesFile === undefined || options.unknownNodes === "create",
  );

  const short = new ShortStrings();
  const sources = new StringBatch(from.ids, short, BATCH_EDGES);
  const destinations = new StringBatch(to.ids, to.ids === from.ids ? short : new ShortStrings(), BATCH_EDGES);
  const hasValues = valueColumns.length > 0;
  const lines = new Float64Array(BATCH_EDGES);
  const writers: RelationWriter[] = [];
  // A row's columns are stored as it is read. If an unknown end would drop the row, its ends cannot wait.
  const mustKnow = options.unknownNodes === "drop" && hasValues;

  /** The rows that wait go first, so that faults are listed in order. */
  function invalid(fault: Fault): void {
    addWaiting();
    ledger.invalid(fault);
  }

  function blankEnd(row: Row, cell: number): void {
    addWaiting();
    const value = row.text(cell).trim();
    const isSums = /^(grand )?(totals?|sum):?$/i.test(row.text(cell === src ? dst : src).trim());
    const fix = isSums ? "If this is a row of sums, remove it." : "Give the edge both of its ends.";
    const detail = `${quoted(names[cell])} is ${value ? `the error ${value}` : "blank"}. ${fix}`;
    const fault = { line: row.line, column: names[cell], value, detail };
    if (rejects) ledger.invalid(fault);
    else ledger.skip(() => fault);
  }

  function unknownEnd({ nodesFile }: EdgeEnd, batch: StringBatch, i: number, cell: number): void {
    const describe = (fix = ""): Fault => {
      const value = batch.text(i);
      return { line: lines[i], column: names[cell], value, detail: `${quoted(value)} is not in ${nodesFile}.${fix}` };
    };
    if (rejects) ledger.refuse("unknown-nodes", describe(' Add it, or set unknownNodes to "drop" or "create".'));
    else ledger.skip(describe);
  }

  /** Looks up the ends of the rows that wait, and returns how many became edges. */
  function addWaiting(): number {
    let added = 0;
    sources.prefetch();
    destinations.prefetch();
    for (let i = 0; i < sources.count; i++) {
      const source = createsSource ? 0 : sources.numberOf(i, false);
      const destination = createsDestination ? 0 : destinations.numberOf(i, false);
      if (source < 0) unknownEnd(from, sources, i, src);
      else if (destination < 0) unknownEnd(to, destinations, i, dst);
      else {
        writers[i].add(
          createsSource ? sources.numberOf(i, true) : source,
          createsDestination ? destinations.numberOf(i, true) : destination,
        );
        ledger.keep();
        added++;
      }
    }
    sources.clear();
    destinations.clear();
    return added;
  }

  function addEdge(row: Row, { edges, values }: Writers): void {
    const { bytes, starts, ends } = row;
    lines[sources.count] = row.line;
    writers[sources.count] = edges;
    sources.add(bytes, starts[src], ends[src]);
    destinations.add(bytes, starts[dst], ends[dst]);
    if (mustKnow && addWaiting() === 0) return;
    if (hasValues) values.add(row);
    if (sources.count === BATCH_EDGES) addWaiting();
  }

  /** Checks come first, so that a row which is left out creates no node. */
  function readRow(row: Row): void {
    const group = relations.of(row);
    if ("detail" in group) {
      invalid(group);
      return;
    }
    const fault = hasValues ? group.values.read(row) : undefined;
    if (row.isBlank(src) || holdsError(row, src)) blankEnd(row, src);
    else if (row.isBlank(dst) || holdsError(row, dst)) blankEnd(row, dst);
    else if (fault) invalid(fault);
    else addEdge(row, group);
  }

  await table.rows(readRow, invalid);
  addWaiting();
  return {
    file: ledger.close(table),
    relations: relations.all().map(({ edges, values }) => ({ edges, columns: { ...values.finish(), label } })),
  };
}
