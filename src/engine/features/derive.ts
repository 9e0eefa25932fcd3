// Fits derivations, and lays their inputs beside a type's stored numbers as one more sparse block.

import { findNamed } from "../../spec/by-name.js";
import { numberIn } from "../../spec/cells.js";
import { isRelation } from "../../spec/defaults/look-up.js";
import { unworkable } from "../../spec/problem.js";
import { isNumberColumn, readCells, readNumbers } from "../graph/columns/cells.js";
import { columnReader } from "../graph/columns/selection.js";
import { readTimes } from "../graph/columns/times.js";
import { respelled } from "../graph/columns/vocabulary.js";
import type { GraphData, NodeSet, NumberBlock } from "../graph/data.js";
import { wholeGraph } from "../graph/whole.js";
import { binEntries } from "./bins.js";
import {
  cellEntries,
  commonValues,
  cyclesOf,
  type Derivation,
  derivedWidth,
  type Entries,
  measureEntries,
  standardOf,
} from "./derivations.js";

export type DegreeInput = Derivation & { kind: "degree" };
type Degree = Pick<DegreeInput, "relation" | "end" | "weight">;

/** The name of its inputs among the numeric columns. */
export const derivedName = ({ kind, column }: Derivation): string => `nodewise.${kind}.${column}`;

/** A graph of one relation may call it otherwise in another dataset. */
export const relationOf = ({ relations }: GraphData, { relation }: Degree): number =>
  relations.length === 1 ? 0 : relations.findIndex((own) => isRelation(own, relation));

/** Each node's number of edges, or their summed weights. Its input is the asinh: a logarithm that takes zero and debts. */
export function degreeSums(data: GraphData, { count }: NodeSet, degree: Degree): Float64Array {
  const [r, { end, weight }] = [relationOf(data, degree), degree];
  const [{ offsets, sources }, sums] = [wholeGraph(data).relations[r], new Float64Array(count)];
  const weights = weight === undefined ? undefined : readNumbers(data.relations[r], weight);
  for (let v = 0; v + 1 < offsets.length; v++)
    for (let e = offsets[v]; e < offsets[v + 1]; e++)
      sums[end === "in" ? v : sources[e]] += weights ? weights[e] || 0 : 1;
  return sums;
}

export function fitDegrees(data: GraphData, nodes: NodeSet, rows: Int32Array): Derivation[] {
  return data.relations.flatMap((own) => {
    const [relation, { src, dst, reverse, weight }] = [[own.src, own.name, own.dst], own];
    // A reverse relation's in-edges are this one's out-edges, though mirrored edges within one type may weigh otherwise.
    const sends = src === nodes.name && (!reverse || (weight !== undefined && src === dst));
    const ends = [...(dst === nodes.name ? ["in" as const] : []), ...(sends ? ["out" as const] : [])];
    return ends.flatMap((end) =>
      [...new Set([undefined, weight])].map((by): Derivation => {
        const degree = { relation, end, weight: by };
        const column = [...relation, end, by ?? "edges"].join(".");
        return {
          kind: "degree",
          column,
          blanks: false,
          ...degree,
          ...standardOf(degreeSums(data, nodes, degree).map(Math.asinh), rows),
        };
      }),
    );
  });
}

/** `rare` is as in `commonValues`. */
export function fitDerivation(nodes: NodeSet, column: string, rows: Int32Array, rare?: number): Derivation {
  if (isNumberColumn(nodes, column)) {
    const values = readNumbers(nodes, column);
    return {
      kind: "number",
      column,
      blanks: rows.some((row) => Number.isNaN(values[row])),
      ...standardOf(values, rows),
    };
  }
  const times = findNamed(nodes.times, column) && readTimes(nodes, column);
  if (times) {
    const blanks = rows.some((row) => Number.isNaN(times[row]));
    return { kind: "date", column, blanks, cycles: cyclesOf(times, rows), ...standardOf(times, rows) };
  }
  const { names, codes } = readCells(nodes, column);
  const shared = { column, blanks: rows.some((row) => codes[row] < 0) };
  const { holds } = findNamed(nodes.categories, column) ?? {};
  if (holds) return { kind: holds, ...shared };
  const counts = new Float64Array(names.length);
  for (const row of rows) if (codes[row] >= 0) counts[codes[row]]++;
  return { kind: "category", ...shared, ...commonValues(names, counts, rare) };
}

/** A column's cells as the derivation knows them. */
export function cellsOf(nodes: NodeSet, own: Derivation): ReturnType<typeof readCells> {
  const { names, codes } = readCells(nodes, own.column);
  if (own.kind !== "category") return { names, codes };
  if (!isNumberColumn(nodes, own.column)) return { names: respelled(names, own.values), codes };
  // Categories that all look like numbers in this dataset were stored as numbers, and lost their spelling.
  const spellings = new Map(own.values.toReversed().map((value) => [numberIn(value), value]));
  return { names: names.map((cell) => spellings.get(numberIn(cell)) ?? cell), codes };
}

/** The values of a date or number input's column. A blank is NaN. */
export const measuresOf = (nodes: NodeSet, { kind, column }: Derivation): Float64Array | undefined =>
  kind === "date" ? readTimes(nodes, column) : readNumbers(nodes, column);

type DegreeSums = (own: DegreeInput) => Float64Array;

/** Gives a row's entries, or nothing for a blank. Ask for rows in rising order. */
function entriesOf(nodes: NodeSet, own: Derivation, sums: DegreeSums): (row: number) => Entries | undefined {
  if (own.kind === "blank") {
    const read = columnReader(nodes, own.column);
    return (row) => {
      let blank = false;
      read(row, (_, value) => {
        blank ||= Number.isNaN(value);
      });
      return blank ? undefined : [];
    };
  }
  if (own.kind === "date" || own.kind === "number" || own.kind === "degree" || own.kind === "bins") {
    const values = own.kind === "degree" ? sums(own).map(Math.asinh) : measuresOf(nodes, own);
    if (!values)
      throw unworkable("unknown-column", "/dataset", `The dataset has no column "${own.column}". Use one that has.`);
    const encode = (value: number): Entries =>
      own.kind === "bins" ? binEntries(own, value) : measureEntries(own, value);
    return (row) => (Number.isNaN(values[row]) ? undefined : encode(values[row]));
  }
  const { names, codes } = cellsOf(nodes, own);
  // Free text seldom repeats, so keeping its entries would only take memory.
  const known: Entries[] = [];
  return (row) => {
    if (codes[row] < 0) return undefined;
    if (own.kind === "text") return cellEntries(own, names[codes[row]]);
    known[codes[row]] ??= cellEntries(own, names[codes[row]]);
    return known[codes[row]];
  };
}

function grown<T extends Int32Array | Float32Array>(array: T, Type: new (length: number) => T): T {
  const longer = new Type(2 * array.length);
  longer.set(array);
  return longer;
}

export function withDerived(
  data: GraphData,
  nodes: NodeSet,
  derivations: Derivation[],
  sums: DegreeSums = (own) => degreeSums(data, nodes, own),
): NodeSet {
  if (derivations.length === 0) return nodes;
  const columns = derivations.map((own) => ({ name: derivedName(own), width: derivedWidth(own) }));
  const readers = derivations.map((own) => entriesOf(nodes, own, sums));
  const offsets = new Float64Array(nodes.count + 1);
  let [indices, values, at] = [new Int32Array(1024), new Float32Array(1024), 0];
  for (let row = 0; row < nodes.count; row++) {
    for (let i = 0, first = 0; i < readers.length; first += columns[i++].width) {
      const entries: Entries = readers[i](row) ?? (derivations[i].blanks ? [[columns[i].width - 1, 1]] : []);
      for (const [place, value] of entries) {
        if (at === indices.length) [indices, values] = [grown(indices, Int32Array), grown(values, Float32Array)];
        indices[at] = first + place;
        values[at++] = value;
      }
    }
    offsets[row + 1] = at;
  }
  const block: NumberBlock = {
    columns,
    matrix: { layout: "sparse", offsets, indices: indices.subarray(0, at), values: values.subarray(0, at) },
  };
  return { ...nodes, numbers: [...nodes.numbers, block] };
}
