// Lists that go by id: of nodes, of linked tables' rows, of molecules, and of label rows.
import { nodeSet } from "../../../engine/graph/whole.js";
import { viewArray } from "../../../engine/storage/arrays.js";
import { unworkable } from "../../../spec/problem.js";
import type { FileReport } from "../../../spec/report.js";
import { KeyFinder, KeyReader, plainKey } from "../../linked/key-cells.js";
import { isSameHeader, MATCH, nameMatch } from "../../linked/names.js";
import { listed, quoted } from "../../refusals.js";
import type { Row } from "../../tables/row.js";
import type { Table } from "../../tables/table.js";
import { isSmilesHeader, isUsual } from "../../tables/usual-names.js";
import { type ListFile, listRefusal, openList, type RemovalContext, walkList } from "./list.js";
import { readListTimes } from "./list-times.js";
import type { References } from "./references.js";

const ID_HEADER = /(^|[\s_-])(id|key)$|^name$|^title$/i;
const CAMEL_ID_HEADER = /\p{Ll}(Id|ID)$/u;

/** Gives an id's row, or -1. A graph's ids are exact, but for outer spaces and a data frame's ".0". */
export function nodeFinder({ dataset, report }: RemovalContext, type: string): (id: string) => number {
  const { idOf, rowOf } = dataset.ids(type);
  const table = report.tables?.find(({ name }) => name === type);
  if (!table) return (id) => (rowOf(id) >= 0 ? rowOf(id) : rowOf(plainKey(id)));
  const { count } = nodeSet(dataset.graph, type);
  const finder = new KeyFinder({ count, text: idOf, findText: rowOf }, [table.id].flat().length);
  return (id) => finder.find(plainKey(id));
}

interface IdList {
  table: Table;
  cells: number[];
  startsAtHeader: boolean;
  idIn(row: Row): string;
  find(id: string): number;
}

/** The headers that the base's uploads had for a type's ids. */
function knownHeaders({ options, report }: RemovalContext, type: string): string[] {
  if (report.tables) return report.tables.flatMap(({ name, id }) => (name === type ? (id ?? []) : []));
  const roles = [
    options[`nodes.${type}`],
    options.nodes,
    options[`labels.${type}`],
    options.labels,
    options.properties,
  ];
  const guessed = report.nodeTypes.length === 1 ? report.files.map((file) => file.guessed) : [];
  return [...roles, ...guessed].flatMap((given) => given?.id ?? []);
}

/** A wrong column of numbers would remove other rows, so among several columns only a header can choose. */
function idCell({ report }: RemovalContext, table: Table, type: string, known: string[]): number | undefined {
  const free = [...table.names.keys()].filter((cell) => !table.isUnnamed(cell));
  const isSole = free.length === 1;
  const tests: ((name: string) => boolean)[] = [
    (name) => known.some((header) => isSameHeader(name, header)),
    (name) => nameMatch(name, type) === MATCH.table && !report.molecules,
    (name) => isUsual("id", name),
    (name) => (isSole || !!report.molecules) && !report.tables && (ID_HEADER.test(name) || CAMEL_ID_HEADER.test(name)),
    (name) => !!report.molecules && isSmilesHeader(name),
    () => isSole && (table.file.source !== undefined || table.isUnnamed(0)),
  ];
  return tests.flatMap((test) => free.filter((cell) => test(table.names[cell]))).at(0);
}

async function openIdList(context: RemovalContext, file: ListFile, type: string): Promise<IdList> {
  const find = nodeFinder(context, type);
  const known = knownHeaders(context, type);
  const table = await openList(context, file, { kind: "nodes", names: known, isNode: (id) => find(id) >= 0 });
  if (context.report.tables && known.length > 1) {
    const cells = known.map((column) => table.names.findIndex((name) => isSameHeader(name, column)));
    if (cells.includes(-1))
      throw listRefusal(table, `The key of ${quoted(type)} is ${listed(known)}. Give the list those headers.`);
    const reader = new KeyReader(cells);
    return { table, cells, startsAtHeader: false, idIn: (row) => (reader.read(row) ? reader.text() : ""), find };
  }
  const named = table.hasHeader ? idCell(context, table, type, known) : undefined;
  if (named === undefined && table.names.length > 1) {
    throw listRefusal(table, `No header says which column holds the ids. Call it ${quoted(known[0] ?? "id")}.`);
  }
  const cell = named ?? 0;
  const startsAtHeader = table.hasHeader && named === undefined;
  return { table, cells: [cell], startsAtHeader, idIn: (row) => row.text(cell), find };
}

/** By title, the molecules that repeated it and so became "title#2", and so on. */
function repeatsOfTitles({ dataset }: RemovalContext, type: string): Map<string, number[]> {
  const repeats = new Map<string, number[]>();
  const { idOf } = dataset.ids(type);
  const { count } = nodeSet(dataset.graph, type);
  for (let row = 0; row < count; row++) {
    const title = /^(.*)#\d+$/s.exec(idOf(row))?.[1];
    if (title !== undefined && !repeats.get(title)?.push(row)) repeats.set(title, [row]);
  }
  return repeats;
}

export async function removeNodes(
  context: RemovalContext,
  file: ListFile,
  type: string,
  references: References,
): Promise<FileReport> {
  const { table, startsAtHeader, idIn, find } = await openIdList(context, file, type);
  const repeats = context.report.molecules && repeatsOfTitles(context, type);
  return walkList(context, table, {
    noun: context.report.molecules ? "molecule" : `row of ${quoted(type)}`,
    startsAtHeader,
    remove(row) {
      const id = idIn(row);
      const nodes = [find(id), ...(repeats?.get(id.trim()) ?? [])].filter((node) => node >= 0);
      references.remove(type, nodes);
      return nodes.length > 0 || references.removeDangling(type, plainKey(id));
    },
  });
}

export async function removeLabels(context: RemovalContext, file: ListFile, type: string): Promise<FileReport> {
  const { labels, count } = nodeSet(context.dataset.graph, type);
  if (!labels) {
    const detail = `${quoted(type)} has no label rows with times. To clear labels, send blank cells and set blankCells to "clear".`;
    throw unworkable("invalid-parts", `/${file.part}`, detail);
  }
  const { table, cells, startsAtHeader, idIn, find } = await openIdList(context, file, type);
  const columns = context.report.nodeTypes.find(({ name }) => name === type)?.labels?.columns ?? [];
  const times = columns.filter(({ name }) => name === labels.time);
  const timeTest = await readListTimes(context, table, cells, times);
  // Each node's rows are a chain, from its last one back to -1.
  const last = new Int32Array(count).fill(-1);
  const previous = new Int32Array(labels.count);
  for (const [row, node] of viewArray(labels.nodes, Int32Array).entries()) {
    previous[row] = last[node];
    last[node] = row;
  }
  const removed = context.removed.labels(type);
  return walkList(context, table, {
    noun: `label row of ${quoted(type)}`,
    startsAtHeader,
    remove(row) {
      const hasTime = timeTest(row, labels);
      let isFound = false;
      for (let at = last[find(idIn(row))] ?? -1; at >= 0; at = previous[at]) {
        if (!hasTime(at)) continue;
        removed.add(at);
        isFound = true;
      }
      return isFound;
    },
  });
}
