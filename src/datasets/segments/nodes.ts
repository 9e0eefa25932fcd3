// Puts the nodes and labels of an imported excerpt back into their base.
import type { ArrayFile } from "../../engine/storage/arrays.js";
import { sum } from "../../spec/sums.js";
import { withoutColumns } from "../base/append.js";
import { type ImportedNodes, linkedNodes } from "../graph/assemble.js";
import type { ImportedRelation } from "../graph/relation.js";
import { countSplit } from "../graph/split.js";
import { stringReader } from "../store/open.js";
import { type BaseTable, editColumns } from "./columns.js";
import { appendIds } from "./ids.js";
import { rewriteUnless } from "./needs-rewrite.js";
import { appendedRows, editScalars, readerOf, type TableChanges } from "./row-changes.js";
import { type Splicing, wholeRows } from "./splicing.js";

/** Where the base has no split, the excerpt's places no row, and stands for that of all. */
function editSplit<Read extends ArrayFile | undefined>(
  split: ArrayFile | undefined,
  read: Read,
  table: TableChanges,
): ArrayFile | Read {
  if (split && read) return editScalars(split, table, readerOf(read));
  rewriteUnless(!split && !(read && countSplit(read)), "a split is new");
  return read;
}

function checkLabel(
  label: string | undefined,
  { columns, label: old }: BaseTable["report"] & { label?: string },
): void {
  const isFirst = old === undefined && columns.some(({ name, useless }) => name === label && useless === "empty");
  rewriteUnless(label === old || isFirst, "the label changes");
}

function spliceLabels(splicing: Splicing, t: number, read: ImportedNodes["labels"]): ImportedNodes["labels"] {
  const { name, labels: stored } = splicing.base.nodeTypes[t];
  const report = splicing.report.nodeTypes[t].labels;
  if (!stored && !read) return undefined;
  rewriteUnless(stored && read && report, "a table of labels is new");
  checkLabel(read.label, report);
  const table = appendedRows(splicing.picked.labels[t], read.nodes.length, stored.count, splicing.scratch);
  const nodeAt = readerOf(read.nodes);
  const wholeRow = wholeRows(splicing, name);
  return {
    ...read,
    nodes: editScalars(stored.nodes, table, (row) => wholeRow(nodeAt(row))),
    columns: editColumns(splicing, { stored, report }, read.columns, table, read.label).columns,
    split: editSplit(stored.split, read.split, table),
  };
}

/** An inherited time is left out, since it is found again once the references are spliced. */
function baseTable({ base, report }: Splicing, t: number): BaseTable & { report: { label?: string } } {
  const stored = base.nodeTypes[t];
  if (!stored.inheritsTime) return { stored, report: report.nodeTypes[t] };
  return {
    stored: { ...stored, times: stored.times?.filter(({ name }) => name !== stored.time) },
    report: withoutColumns(report.nodeTypes[t], [stored.time ?? ""]),
  };
}

/** `relations` are those of the imported excerpt. With `losesEdges`, a node of the base may have lost its last. */
export function spliceNodes(
  splicing: Splicing,
  t: number,
  read: ImportedNodes,
  { relations, losesEdges }: { relations: ImportedRelation[]; losesEdges: boolean },
): ImportedNodes {
  const { draft, scratch } = splicing;
  const stored = splicing.base.nodeTypes[t];
  const picked = splicing.picked.nodes[t];
  const base = baseTable(splicing, t);
  checkLabel(read.label, base.report);
  const table = appendedRows(picked, read.count, stored.count, scratch);
  const { columns, range } = editColumns(splicing, base, read.columns, table, read.label);
  const added = Array.from({ length: read.count - picked.length }, (_, i) => picked.length + i);
  const staysLinked = splicing.report.nodeTypes[t].isolated === 0 && !losesEdges;
  const isolated = staysLinked ? added.length - sum(linkedNodes(read, relations).subarray(picked.length)) : undefined;
  return {
    ...read,
    count: table.rows,
    columns,
    ids: stored.ids && read.ids && appendIds(draft, stored.ids, added.map(stringReader(read.ids)), scratch),
    split: editSplit(stored.split, read.split, table),
    labels: spliceLabels(splicing, t, read.labels),
    carried: { isolated, range },
  };
}
