// Whether one dataset is a later state of another: it has the same tables and columns, and most of each table's rows.
import { isDeepStrictEqual } from "node:util";
import { rowReader, selectColumns } from "../../engine/graph/columns/selection.js";
import type { Columns, GraphData, NodeSet, Relation } from "../../engine/graph/data.js";
import { lowerBound } from "../../engine/graph/pairs.js";
import { viewArray } from "../../engine/storage/arrays.js";
import type { OpenDataset } from "./open.js";
import { sampledRows } from "./sampled-rows.js";

/** Rows of each table that are looked for. */
const SAMPLE = 500;

const nameOf = ({ name }: { name: string }): string => name;
const keyOf = ({ src, name, dst }: Relation): string => JSON.stringify([src, name, dst]);
const numberNames = ({ numbers }: Columns): string[] => numbers.flatMap(({ columns }) => columns.map(nameOf)).sort();
const byName = <Column extends { name: string }>(columns: Column[] = []): Column[] =>
  columns.toSorted((a, b) => (a.name < b.name ? -1 : 1));

function layoutOf({ nodeTypes, relations }: GraphData): Map<string, Set<string>> {
  const columnsOf = (table: Columns): Set<string> =>
    new Set([...numberNames(table), ...[...table.categories, ...(table.times ?? [])].map(nameOf)]);
  return new Map([
    ...nodeTypes.map((nodes) => [nodes.name, columnsOf(nodes)] as const),
    ...nodeTypes.flatMap(({ name, labels }) => (labels ? [[`labels.${name}`, columnsOf(labels)] as const] : [])),
    ...relations.map((relation) => [keyOf(relation), columnsOf(relation)] as const),
  ]);
}

/** Reads a row's cells in a form that does not depend on the columns' order or layout. */
function cellReader(table: Columns): (row: number) => unknown {
  const readNumbers = rowReader(selectColumns(table, numberNames(table)));
  const categories = byName(table.categories).map((column) => ({ column, codes: viewArray(column.codes, Int32Array) }));
  const times = byName(table.times).map(({ values }) => viewArray(values, Float64Array));
  return (row) => {
    const numbers = new Map<number, number>();
    readNumbers(row, (place, value) => numbers.set(place, value));
    return [numbers, categories.map(({ column, codes }) => column.values[codes[row]]), times.map((own) => own[row])];
  };
}

/** Reads a molecule's atoms and where they lie. A graph's nodes have none. */
function atomReader({ structures }: GraphData): (row: number) => unknown {
  if (!structures) return () => undefined;
  const starts = viewArray(structures.atomStarts, Float64Array);
  const elements = viewArray(structures.elements, Uint8Array);
  const positions = viewArray(structures.positions, Float32Array);
  return (row) => [
    elements.subarray(starts[row], starts[row + 1]),
    positions.subarray(3 * starts[row], 3 * starts[row + 1]),
  ];
}

function holdsMost(count: number, holds: (row: number) => boolean): boolean {
  const rows = sampledRows(count, SAMPLE);
  return count === 0 || rows.filter(holds).length > rows.length / 2;
}

function holdsNodes(later: OpenDataset, earlier: OpenDataset, old: NodeSet): boolean {
  const nodes = later.graph.nodeTypes.find(({ name }) => name === old.name);
  if (!nodes) return false;
  const oldReaders = [cellReader(old), atomReader(earlier.graph)];
  const readers = [cellReader(nodes), atomReader(later.graph)];
  return holdsMost(old.count, (oldRow) => {
    const row = later.ids(old.name).rowOf(earlier.ids(old.name).idOf(oldRow));
    return row >= 0 && readers.every((read, i) => isDeepStrictEqual(read(row), oldReaders[i](oldRow)));
  });
}

function holdsLabels(later: OpenDataset, earlier: OpenDataset, { name, labels: old }: NodeSet): boolean {
  const labels = later.graph.nodeTypes.find((nodes) => nodes.name === name)?.labels;
  if (!old || !labels) return !old;
  const oldNodes = viewArray(old.nodes, Int32Array);
  const oldCells = cellReader(old);
  const cells = cellReader(labels);
  const nodeOf = (oldRow: number): number => later.ids(name).rowOf(earlier.ids(name).idOf(oldNodes[oldRow]));
  const rowsOf = new Map(sampledRows(old.count, SAMPLE).map((oldRow): [number, number[]] => [nodeOf(oldRow), []]));
  for (const [row, node] of viewArray(labels.nodes, Int32Array).entries()) rowsOf.get(node)?.push(row);
  return holdsMost(old.count, (oldRow) => {
    const wanted = oldCells(oldRow);
    return rowsOf.get(nodeOf(oldRow))?.some((row) => isDeepStrictEqual(cells(row), wanted)) ?? false;
  });
}

function holdsEdges(later: OpenDataset, earlier: OpenDataset, old: Relation): boolean {
  const relation = later.graph.relations.find((own) => keyOf(own) === keyOf(old));
  if (!relation) return false;
  const oldOffsets = viewArray(old.offsets, Float64Array);
  const oldSources = viewArray(old.sources, Int32Array);
  const oldCells = cellReader(old);
  const offsets = viewArray(relation.offsets, Float64Array);
  const sources = viewArray(relation.sources, Int32Array);
  const cells = cellReader(relation);
  const rowOf = (type: string, oldRow: number): number => later.ids(type).rowOf(earlier.ids(type).idOf(oldRow));
  let oldDst = 0;
  return holdsMost(old.count, (oldEdge) => {
    while (oldOffsets[oldDst + 1] <= oldEdge) oldDst++;
    const src = rowOf(old.src, oldSources[oldEdge]);
    const dst = rowOf(old.dst, oldDst);
    if (src < 0 || dst < 0) return false;
    const wanted = oldCells(oldEdge);
    const end = offsets[dst + 1];
    for (let edge = lowerBound(sources, src, offsets[dst], end); edge < end && sources[edge] === src; edge++) {
      if (isDeepStrictEqual(cells(edge), wanted)) return true;
    }
    return false;
  });
}

export function continues(later: OpenDataset, earlier: OpenDataset): boolean {
  const { nodeTypes, relations } = earlier.graph;
  return (
    isDeepStrictEqual(layoutOf(later.graph), layoutOf(earlier.graph)) &&
    nodeTypes.every((nodes) => holdsNodes(later, earlier, nodes) && holdsLabels(later, earlier, nodes)) &&
    relations.every((relation) => holdsEdges(later, earlier, relation))
  );
}
