// One table of a type's labels: the base's, and then the new ones.

import { SPLIT_CODES } from "../../engine/graph/data.js";
import { viewArray } from "../../engine/storage/arrays.js";
import type { NodeRoles } from "../../spec/dataset-options.js";
import type { NodeTypeReport } from "../../spec/report.js";
import type { ImportContext } from "../context.js";
import { quoted, refusal } from "../refusals.js";
import type { OpenDataset } from "../store/open.js";
import { maskedSplit } from "../tables/masks.js";
import type { TablePart } from "../tables/parts.js";
import { labelLayout, type NodeLayout } from "../tables/roles.js";
import type { Row } from "../tables/row.js";
import { rowWriter, type TableSource } from "../tables/sources/source.js";
import type { Table } from "../tables/table.js";
import {
  correctedCell,
  freeName,
  type JoinedColumn,
  type JoinedTable,
  joinedColumns,
  roleOf,
  typesOf,
} from "./joined-columns.js";
import { SPLIT_OF_CODE } from "./joined-nodes.js";
import { Removed } from "./removal/removed.js";
import { storedColumns } from "./stored-cells.js";

export type AddedLabels = NodeLayout & { table: Table };

/** Columns that have the names of the base's time and label keep those roles. */
export function addedLabels(context: ImportContext, part: TablePart, base?: NodeTypeReport["labels"]): AddedLabels {
  const { table, roles } = part;
  const time = roles.time ?? table.names.find((name) => name === base?.time);
  const label = roles.label ?? table.names.find((name) => name === base?.label);
  return { table, ...labelLayout(table, { ...part, roles: { ...roles, time, label } }, context.warnings) };
}

export const hasTime = ({ values }: AddedLabels): boolean => values.some(({ role }) => role === "time");

/** A row's cells are its id, its split and then the columns. */
const addedCells = ({ id, split, masks }: AddedLabels, columns: JoinedColumn[], row: Row): string[] => [
  row.text(id),
  split === undefined ? maskedSplit(row, masks) : row.text(split),
  ...columns.map(({ added }) => added?.(row) ?? ""),
];

function headed(
  columns: JoinedColumn[],
  { label, time, types }: NodeRoles,
  rows: TableSource["rows"],
): Omit<JoinedTable, "carried"> {
  const id = freeName("id", columns);
  const split = freeName("split", columns);
  return {
    source: { names: [id, split, ...columns.map(({ name }) => name)], rows },
    roles: { id, split, ...(label && { label }), ...(time && { time }), types: typesOf(columns, types, label) },
  };
}

/** The stored label rows of a type that stay. */
export function keptLabels({ graph }: OpenDataset, type: string, removed: Removed): Int32Array {
  const labels = graph.nodeTypes.find(({ name }) => name === type)?.labels;
  if (!labels) return new Int32Array(0);
  const nodes = viewArray(labels.nodes, Int32Array);
  const gone = removed.nodes(type);
  return removed
    .labels(type)
    .others(labels.count)
    .filter((row) => !gone.has(nodes[row]));
}

export async function joinTimedLabels(
  context: ImportContext,
  dataset: OpenDataset,
  { name: type, labels: report }: Pick<NodeTypeReport, "name" | "labels">,
  addition: AddedLabels | undefined,
  types: NodeRoles["types"],
  removed = new Removed(),
): Promise<JoinedTable> {
  const labels = dataset.graph.nodeTypes.find(({ name }) => name === type)?.labels;
  const time = roleOf("time", addition?.values, report?.time);
  if (report && addition && !addition.values.some(({ name }) => name === report.time)) {
    const detail = `The base's labels have their times in ${quoted(report.time)}. Give these rows that column too.`;
    throw refusal("invalid-header", { file: addition.table.file.name, line: addition.table.headerLine, detail });
  }
  const columns = await joinedColumns(context, labels ? storedColumns(labels, report?.columns ?? []) : [], addition);
  const label = roleOf("label", addition?.values, report?.label);
  const kept = keptLabels(dataset, type, removed);
  const joined = headed(columns, { label, time, types }, async (visit, misfit) => {
    const write = rowWriter();
    const splits = labels?.split && viewArray(labels.split, Uint8Array);
    const nodes = labels ? viewArray(labels.nodes, Int32Array) : [];
    for (const row of kept) {
      const node = nodes[row];
      const cells = columns.map(({ stored }) => stored?.text(row) ?? "");
      visit(write(0, [dataset.ids(type).idOf(node), SPLIT_OF_CODE[splits?.[row] ?? SPLIT_CODES.none], ...cells]));
    }
    await addition?.table.rows((row) => visit(write(row.line, addedCells(addition, columns, row))), misfit);
  });
  return { ...joined, carried: () => kept.length };
}

/**
 * Labels without times are columns of the nodes. The base's columns of the same names come along in this table, and
 * not in that of the nodes, so that a new cell replaces the old one.
 */
export async function joinUntimedLabels(
  context: ImportContext,
  dataset: OpenDataset,
  report: Pick<NodeTypeReport, "name" | "label" | "columns">,
  addition: AddedLabels,
  types: NodeRoles["types"],
  removed = new Removed(),
): Promise<JoinedTable> {
  const nodes = dataset.graph.nodeTypes.find(({ name }) => name === report.name);
  const ids = nodes && dataset.ids(nodes.name);
  const shared = report.columns.filter((column) => addition.values.some(({ name }) => name === column.name));
  const columns = await joinedColumns(context, nodes ? storedColumns(nodes, shared) : [], addition);
  const label = roleOf("label", addition.values, shared.find(({ name }) => name === report.label)?.name);
  const storedCells = (node: number): string[] => columns.map(({ stored }) => stored?.text(node) ?? "");
  const gone = removed.nodes(report.name);
  let carried = 0;
  const joined = headed(columns, { label, types }, async (visit, misfit) => {
    const write = rowWriter();
    const named = new Uint8Array(nodes?.count ?? 0);
    await addition.table.rows((row) => {
      const [id, split, ...cells] = addedCells(addition, columns, row);
      const node = ids?.rowOf(id) ?? -1;
      const old = node < 0 || gone.has(node) ? [] : storedCells(node);
      if (node >= 0) named[node] = 1;
      visit(write(row.line, [id, split, ...cells.map((cell, i) => correctedCell(context, old[i] ?? "", cell))]));
    }, misfit);
    carried = 0;
    for (let node = 0; ids && node < named.length; node++) {
      if (named[node] || gone.has(node)) continue;
      visit(write(0, [ids.idOf(node), "", ...storedCells(node)]));
      carried++;
    }
  });
  return { ...joined, carried: () => carried };
}
