// How alike neighbours' values are: their covariance across pairs of neighbours, over their variance. With a class as
// a one-hot vector that is adjusted homophily (Platonov et al., 2023), and a set of labels is such a vector too.

import { SPLIT_CODES } from "../../engine/graph/data.js";
import { looksMeasured } from "../../engine/targets/defaults.js";
import { labelsIn } from "../../spec/cells.js";
import type { ColumnReport, DatasetReport, NodeTypeReport } from "../../spec/report.js";
import { loneNegative } from "../../spec/unlabelled.js";
import { openArray, openElements } from "../store/array-files.js";
import type { StoredGraph, StoredNodes, StoredRelation } from "../store/manifest.js";
import { cellReader } from "../store/number-rows.js";
import { readStrings, stringReader } from "../store/open.js";
import { neighborPairs, type Pairs } from "./neighbor-pairs.js";

const MOST_OTHER_COLUMNS = 32;
/** Of a category that is not the label. */
const MOST_CLASSES = 1000;
const FEWEST_PAIRS = 10;

type Likeness = ColumnReport["likeness"];

function likenessOf(covariance: number, variance: number, pairs: number): Likeness {
  if (pairs < FEWEST_PAIRS || !(variance > 0)) return undefined;
  return { value: Math.round((1e4 * covariance) / variance) / 1e4 || 0, pairs };
}

/** A blank is NaN. */
function numberLikeness(pairs: Pairs, values: Float64Array): Likeness {
  const ends = pairs.filter((_, i) => Number.isFinite(values[pairs[i]] + values[pairs[i ^ 1]]));
  // Measured from one of the values, equal ones have a variance of exactly 0.
  const origin = values[ends[0]];
  const mean = ends.reduce((sum, v) => sum + (values[v] - origin), 0) / ends.length;
  let covariance = 0;
  let variance = 0;
  for (let i = 0; i < ends.length; i++) {
    const deviation = values[ends[i]] - origin - mean;
    covariance += deviation * (values[ends[i ^ 1]] - origin - mean);
    variance += deviation ** 2;
  }
  return likenessOf(covariance, variance, ends.length / 2);
}

/** A blank has no set. */
function setLikeness<Label>(pairs: Pairs, sets: (Label[] | undefined)[]): Likeness {
  const counts = new Map<Label, number>();
  let ends = 0;
  let held = 0;
  let shared = 0;
  for (let i = 0; i < pairs.length; i++) {
    const labels = sets[pairs[i]];
    const others = sets[pairs[i ^ 1]];
    if (!labels || !others) continue;
    ends++;
    held += labels.length;
    for (const label of labels) {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      if (others.includes(label)) shared++;
    }
  }
  const byChance = [...counts.values()].reduce((sum, count) => sum + count * (count / ends), 0);
  return likenessOf(shared - byChance, held - byChance, ends / 2);
}

/** By name, the numeric columns' cells in `rows`, as [rows, width]. */
function numbersAt(nodes: StoredNodes, names: string[], rows: Int32Array): Map<string, Float64Array> {
  const found = new Map<string, Float64Array>();
  for (const block of nodes.numbers) {
    const wanted: { cells: Float64Array; start: number; width: number }[] = [];
    let start = 0;
    for (const { name, width } of block.columns) {
      if (names.includes(name)) {
        const cells = new Float64Array(rows.length * width);
        found.set(name, cells);
        wanted.push({ cells, start, width });
      }
      start += width;
    }
    if (wanted.length === 0) continue;
    const read = cellReader(block);
    // Row by row, since each may lie on a page of its own.
    for (let i = 0; i < rows.length; i++) {
      for (const { cells, start, width } of wanted) {
        for (let at = 0; at < width; at++) cells[i * width + at] = read(rows[i], start + at);
      }
    }
  }
  return found;
}

/** `cells` are [rows, width], and each is a 0 or a 1. */
function markedLabels(cells: Float64Array, width: number): (number[] | undefined)[] {
  const places = Array.from({ length: width }, (_, place) => place);
  return Array.from({ length: cells.length / width }, (_, i) =>
    Number.isNaN(cells[i * width]) ? undefined : places.filter((place) => cells[i * width + place] === 1),
  );
}

/** A code such as -1, which more often means "unknown" than a class. */
const unknownCode = ({ classes = [] }: ColumnReport): number | undefined =>
  loneNegative(classes.map(({ value }) => Number(value)));

/** By name, for `columns`, over the pairs of `marked` nodes. */
function measure(
  nodes: StoredNodes,
  columns: ColumnReport[],
  marked: Uint8Array,
  relations: StoredRelation[],
): [string, Likeness][] {
  if (columns.length === 0) return [];
  const nodePairs = neighborPairs(nodes.name, marked, relations);
  if (nodePairs.length < 2 * FEWEST_PAIRS) return [];
  const rows = Int32Array.from(new Set(nodePairs)).sort();
  const places = new Map(Array.from(rows, (row, place) => [row, place]));
  const pairs = nodePairs.map((row) => places.get(row) as number);
  const categories = new Map(nodes.categories.map((category) => [category.name, category]));
  const numeric = columns.map(({ name }) => name).filter((name) => !categories.has(name));
  const numbers = numbersAt(nodes, numeric, rows);

  function ofColumn(column: ColumnReport): Likeness {
    const category = categories.get(column.name);
    let values = numbers.get(column.name) as Float64Array;
    if (column.width > 1) return setLikeness(pairs, markedLabels(values, column.width));
    if (category) {
      const stored = openElements(category.codes);
      const codes = rows.map((row) => stored.at(row));
      const cellOf = stringReader(category.values);
      if (column.labels !== undefined) {
        const sets = Array.from(codes, (code) => (code < 0 ? undefined : [...new Set(labelsIn(cellOf(code)))]));
        return setLikeness(pairs, sets);
      }
      values = Float64Array.from(codes, (code) =>
        code < 0 ? Number.NaN : column.numbers ? Number(cellOf(code)) : code,
      );
    }
    // Of two classes, adjusted homophily is the correlation.
    if (column.numbers === "binary" || looksMeasured([column], nodes.count - column.missing))
      return numberLikeness(pairs, values);
    const unknown = unknownCode(column);
    const classes = Array.from(values, (value) => (Number.isNaN(value) || value === unknown ? undefined : [value]));
    return setLikeness(pairs, classes);
  }
  return columns.map((column) => [column.name, ofColumn(column)]);
}

/** Where few nodes have a label, a sample of all nodes would hold no pair of them. */
function withLabel(nodes: StoredNodes, label: ColumnReport, marked: Uint8Array): Uint8Array {
  const category = nodes.categories.find(({ name }) => name === label.name);
  if (!category) return marked;
  const codes = openArray<Int32Array>(category.codes, Int32Array);
  const code = unknownCode(label);
  const unknown = code === undefined ? -1 : readStrings(category.values).map(Number).indexOf(code);
  return marked.map((mark, v) => (codes[v] < 0 || codes[v] === unknown ? 0 : mark));
}

function couldBeTarget({ type, width, useless, distinct = 0, labels = distinct }: ColumnReport): boolean {
  if (useless || width > 1) return false;
  return type === "number" || type === "boolean" || (type === "category" && labels <= MOST_CLASSES);
}

function describe(report: NodeTypeReport, nodes: StoredNodes, relations: StoredRelation[]): NodeTypeReport {
  const marked = nodes.split
    ? openArray<Uint8Array>(nodes.split, Uint8Array).map((part) => Number(part === SPLIT_CODES.train))
    : new Uint8Array(nodes.count).fill(1);
  const label = report.columns.find(
    ({ name, type, width, numbers }) =>
      name === report.label && type !== "date" && (width === 1 || numbers === "binary"),
  );
  const others = report.columns
    .filter((column) => column !== label && column.name !== report.time && couldBeTarget(column))
    // Among thousands of numeric features, a column of words is the likelier target.
    .sort((a, b) => Number(a.type === "number") - Number(b.type === "number"))
    .slice(0, MOST_OTHER_COLUMNS);
  const found = new Map([
    ...(label ? measure(nodes, [label], withLabel(nodes, label, marked), relations) : []),
    ...measure(nodes, others, marked, relations),
  ]);
  const columns = report.columns.map(({ likeness: _, ...column }) => {
    const likeness = found.get(column.name);
    return likeness ? { ...column, likeness } : column;
  });
  return { ...report, columns };
}

/** Where the data came with a split, only training nodes' values count. */
export const withLikeness = (report: DatasetReport, { nodeTypes, relations }: StoredGraph): DatasetReport => ({
  ...report,
  nodeTypes: report.nodeTypes.map((nodes, t) => describe(nodes, nodeTypes[t], relations)),
});
