// One table of a type's nodes: the base's in their order, with the cells that new rows give them, and then the new ones.

import { SPLIT_CODES } from "../../engine/graph/data.js";
import { viewArray } from "../../engine/storage/arrays.js";
import { exactNumberIn, SPLIT_NAMES } from "../../spec/cells.js";
import type { NodeRoles } from "../../spec/dataset-options.js";
import type { NodeTypeReport } from "../../spec/report.js";
import type { ImportContext } from "../context.js";
import { counted, refusal } from "../refusals.js";
import type { OpenDataset } from "../store/open.js";
import { maskedSplit } from "../tables/masks.js";
import type { TablePart } from "../tables/parts.js";
import { nodeLayout } from "../tables/roles.js";
import type { Fault, Row } from "../tables/row.js";
import { rowWriter, type TableSource } from "../tables/sources/source.js";
import { CarriedArray } from "./carried-array.js";
import {
  correctedCell,
  freeName,
  type JoinedColumn,
  type JoinedTable,
  joinedColumns,
  roleOf,
  typesOf,
} from "./joined-columns.js";
import { Removed } from "./removal/removed.js";
import { storedColumns } from "./stored-cells.js";

export const SPLIT_OF_CODE = Object.fromEntries(Object.entries(SPLIT_CODES).map(([name, code]) => [code, name]));

const isSame = ({ stored }: JoinedColumn, old: string, cell: string): boolean =>
  old === cell || (stored?.report.type === "number" && exactNumberIn(old) === exactNumberIn(cell));

export async function joinNodes(
  context: ImportContext,
  dataset: OpenDataset,
  report: NodeTypeReport | undefined,
  part: TablePart | undefined,
  types: NodeRoles["types"],
  removed = new Removed(),
): Promise<JoinedTable> {
  const nodes = dataset.graph.nodeTypes.find(({ name }) => name === report?.name);
  const gone = removed.nodes(nodes?.name ?? "");
  const rows = gone.others(nodes?.count ?? 0);
  const count = rows.length;
  const blankClears = context.options.blankCells === "clear";
  const ids = nodes && dataset.ids(nodes.name);
  const splits = nodes?.split && viewArray(nodes.split, Uint8Array);
  const addition = part && { table: part.table, ...nodeLayout(part.table, part, context.warnings) };
  const all = await joinedColumns(context, nodes ? storedColumns(nodes, report?.columns ?? []) : [], addition);
  const [label, time] = (["label", "time"] as const).map((role) => roleOf(role, addition?.values, report?.[role]));
  const arrays = all.flatMap((column) => {
    const { numbers: read, report: { width = 1 } = {} } = column.stored ?? {};
    const isArray = read && (width > 1 || column.name === report?.label);
    return isArray ? new CarriedArray(column, { rows, width, read }, column.name === label, blankClears) : [];
  });
  const isCarried = (name?: string): boolean => arrays.some((array) => array.name === name);
  const columns = all.filter(({ name }) => !isCarried(name));

  // A row's cells are its id, its split and then the columns.
  const storedCells = (node: number): string[] => [
    ids?.idOf(node) ?? "",
    SPLIT_OF_CODE[splits?.[node] ?? SPLIT_CODES.none],
    ...columns.map(({ stored }) => stored?.text(node) ?? ""),
  ];
  function addedCells(row: Row): string[] {
    const { id = 0, split, masks = [] } = addition ?? {};
    const word = (split === undefined ? maskedSplit(row, masks) : row.text(split)).trim();
    const values = columns.map(({ added }) => added?.(row) ?? "");
    return [row.text(id), word && (SPLIT_NAMES.get(word.toLowerCase()) ?? word), ...values];
  }

  const hasSplit = addition !== undefined && (addition.split !== undefined || addition.masks.length > 0);
  const isSent = [true, hasSplit, ...columns.map(({ added }) => added !== undefined)];

  /** By node. A second row for one is passed on as a new node, and refused as any repeated id is. */
  const updates = new Map<number, { line: number; cells: string[] }>();
  const faults = new Map<number, Fault>();
  const changed = { cells: 0, nodes: 0 };
  await addition?.table.rows((row) => {
    const id = row.text(addition.id);
    const stored = ids?.rowOf(id) ?? -1;
    // An id that is removed and sent again is a new node.
    const node = gone.has(stored) ? -1 : stored;
    if (updates.has(node)) return;
    const vectors = arrays.map((array) => array.read(row));
    const fault = vectors.find((vector): vector is Fault => vector !== undefined && "detail" in vector);
    if (fault) return void faults.set(row.line, fault);
    let changes = vectors.filter(
      (vector, i) => vector instanceof Float32Array && arrays[i].set(id, node, vector),
    ).length;
    if (node < 0) return;
    const old = storedCells(node);
    const cells = addedCells(row).map((cell, i) => correctedCell(context, old[i], isSent[i] ? cell : undefined));
    changes += Number((cells[1] || "none") !== old[1]);
    changes += columns.filter((column, i) => !isSame(column, old[i + 2], cells[i + 2])).length;
    updates.set(node, { line: row.line, cells });
    changed.cells += changes;
    changed.nodes += Math.sign(changes);
  });
  if (updates.size > 0) {
    const changes = `${counted(changed.cells, "cell")} of ${counted(changed.nodes, "node")}`;
    const known = counted(updates.size, "node");
    context.warnings.push(`${part?.table.file.name} names ${known} of the base, and changed ${changes}.`);
  }

  const [id, split] = ["id", "split"].map((name) => freeName(name, all));
  const updateLines = new Set([...updates.values()].map(({ line }) => line));
  const source: TableSource = {
    names: [id, split, ...columns.map(({ name }) => name)],
    arrays,
    // A row that was skipped would take its node with it, and shift the others.
    checkIds(kept) {
      if (!ids || kept.findText(ids.idOf(rows[count - 1])) === count - 1) return;
      const skipped = context.warnings.findLast((warning) => warning.startsWith("Skipped"));
      throw refusal("invalid-rows", { detail: `A row for a node of the base cannot be skipped. ${skipped}` });
    },
    async rows(visit, misfit) {
      const write = rowWriter();
      for (const node of rows) {
        const update = updates.get(node);
        visit(write(update?.line ?? 0, update?.cells ?? storedCells(node)));
      }
      await addition?.table.rows((row) => {
        const fault = faults.get(row.line);
        if (fault) misfit?.(fault);
        else if (!updateLines.has(row.line)) visit(write(row.line, addedCells(row)));
      }, misfit);
    },
  };
  const roles = { id, split, ...(label && !isCarried(label) && { label }), ...(time && { time }) };
  return { source, roles: { ...roles, types: typesOf(columns, types, label) }, carried: () => count - updates.size };
}
