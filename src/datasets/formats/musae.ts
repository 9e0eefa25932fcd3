// MUSAE: <name>_edges.csv, <name>_target.csv, and a JSON object that lists the features that each node has.
import { LIMITS } from "../../spec/limits.js";
import { readJsonObject } from "../arrays/json.js";
import type { SparseMatrix } from "../arrays/sparse.js";
import { importSparseColumn } from "../arrays/sparse-column.js";
import type { ImportContext, InputFile } from "../context.js";
import { listed, quoted, refusal } from "../refusals.js";
import { readIndex } from "../tables/numbers.js";
import { Table } from "../tables/table.js";
import { type Layout, warnOfUnread } from "./layout.js";
import { importClasses, LABEL } from "./numbered/labels.js";
import { FEATURES, importPlain, tableEdges, undirected } from "./numbered/plain.js";

/** Twitch numbers its nodes in `new_id`. The labels are those of Facebook, GitHub, Twitch and the rest. */
const COLUMNS = [
  ["new_id", "id"],
  ["page_type", "ml_target", "mature", "target"],
];

async function readFlags(file: InputFile): Promise<SparseMatrix> {
  const lists = await readJsonObject(file);
  const isColumn = (value: number): boolean => Number.isInteger(value) && value >= 0 && value < LIMITS.columns;
  let width = 1;
  let count = 0;
  const rows = Object.keys(lists).map((_, node): Set<number> => {
    const list = lists[node];
    if (!Array.isArray(list) || !list.every(isColumn)) {
      const detail = `Node ${node} has no list of feature numbers. Give one to each node, from "0" on.`;
      throw refusal("invalid-metadata", { file: file.name, detail });
    }
    for (const column of list) width = Math.max(width, column + 1);
    count += list.length;
    return new Set(list);
  });
  const entries: SparseMatrix["entries"] = (visit) => {
    for (const [node, columns] of rows.entries()) for (const column of columns) visit(node, column, 1);
  };
  return { file, rows: rows.length, width, count, entries };
}

async function readTargets(
  { warnings }: ImportContext,
  file: InputFile,
  count: number,
): Promise<[Float64Array, string[]]> {
  const table = await Table.open(file, { kind: "nodes" });
  const refuse = (fault: { line?: number; detail: string }): never => {
    throw refusal("invalid-metadata", { file: file.name, ...fault });
  };
  const [id, target] = COLUMNS.map((usual) =>
    table.names.indexOf(
      usual.find((name) => table.names.includes(name)) ??
        refuse({ detail: `It has none of the columns ${listed(usual)}. Name one so.` }),
    ),
  );
  const others = table.names.filter((_, cell) => cell !== id && cell !== target);
  if (others.length > 0)
    warnings.push(`${file.name}: the label is ${quoted(table.names[target])}; left out ${listed(others)}.`);
  const labels = new Float64Array(count).fill(-1);
  const classes = new Map<string, number>();
  await table.rows((row) => {
    const node = readIndex(row, id);
    const name = row.text(target);
    if (name === "") return;
    const label = classes.get(name) ?? classes.size;
    if (labels[node] !== -1 && labels[node] !== label) {
      refuse({
        line: row.line,
        detail: `${quoted(row.text(id))} has two targets, or is not from 0 to ${count - 1}. Correct it.`,
      });
    }
    classes.set(name, label);
    labels[node] = label;
  }, refuse);
  return [labels, [...classes.keys()]];
}

export const musae: Layout = (archive) => {
  const edges = archive.matching(/_target\.csv(\.gz)?$/).length > 0 ? archive.marker(/_edges\.csv(\.gz)?$/) : undefined;
  const [targets, flags] = edges ? [/_target\.csv(\.gz)?$/, /\.json(\.gz)?$/].map((name) => archive.marker(name)) : [];
  if (!edges || !targets || !flags) return undefined;
  return async (context) => {
    warnOfUnread(context, archive, [edges, targets, flags]);
    const matrix = await readFlags(flags);
    const stored = [
      importSparseColumn(context.draft, FEATURES, matrix),
      importClasses(context.draft, LABEL, ...(await readTargets(context, targets, matrix.rows))),
    ];
    return importPlain(undirected(context), { count: matrix.rows, stored }, tableEdges(context, edges));
  };
};
