// Targets that are a row of numbers for each node, any of which may be blank.

import { findNamed } from "../../spec/by-name.js";
import { unworkable } from "../../spec/problem.js";
import { boundSides } from "../graph/columns/bounds.js";
import { exactNumberIn, readNumbers } from "../graph/columns/cells.js";
import { numberWidth, rowReader, selectColumns } from "../graph/columns/selection.js";
import type { NodeSet } from "../graph/data.js";
import { viewArray } from "../storage/arrays.js";

export interface TargetMatrix {
  /** One for each value of a row. A vector column's are "name[0]", "name[1]" and so on. */
  names: string[];
  /** [nodes, names], NaN for a blank. */
  values: Float64Array;
  /** [nodes, names]: 1 or −1 where a value is a bound that the truth lies above or below. */
  sides?: Int8Array;
}

export function targetWidth(nodes: NodeSet, column: string): number {
  return findNamed(nodes.categories, column) ? 1 : numberWidth(nodes, column);
}

/** A category column is read as the numbers that its cells spell. Those in `unlabelled` become blanks. */
export function readMatrix(nodes: NodeSet, columns: string[], unlabelled: string[] = []): TargetMatrix {
  const starts = new Map<string, number>();
  const names: string[] = [];
  for (const column of columns) {
    starts.set(column, names.length);
    const width = targetWidth(nodes, column);
    for (let i = 0; i < width; i++) names.push(width === 1 ? column : `${column}[${i}]`);
  }
  const values = new Float64Array(nodes.count * names.length);

  for (const { name, values: cells, codes } of nodes.categories) {
    const start = starts.get(name);
    if (start === undefined) continue;
    starts.delete(name);
    const numbers = cells.map((cell) => {
      const value = exactNumberIn(cell);
      if (value !== undefined && Math.abs(value) !== Infinity) return value;
      const detail = `Column "${name}" holds "${cell}", which is no finite number. Correct it, or leave the cell blank.`;
      throw unworkable("unusable-target", "/task/target", detail);
    });
    viewArray(codes, Int32Array).forEach((code, row) => {
      values[row * names.length + start] = code < 0 ? Number.NaN : numbers[code];
    });
  }

  for (const { name } of nodes.exact ?? []) {
    const start = starts.get(name);
    if (start === undefined) continue;
    starts.delete(name);
    for (const [row, value] of readNumbers(nodes, name).entries()) values[row * names.length + start] = value;
  }

  const selection = selectColumns(nodes, [...starts.keys()]);
  const places = selection.columns.flatMap(({ name, width }) =>
    Array.from({ length: width }, (_, i) => (starts.get(name) ?? 0) + i),
  );
  const read = rowReader(selection);
  for (let row = 0; row < nodes.count; row++) {
    read(row, (place, value) => {
      values[row * names.length + places[place]] = value;
    });
  }
  // A stored number may have been rounded to float32.
  const codes = new Set(unlabelled.map(Number).flatMap((code) => [code, Math.fround(code)]));
  for (let i = 0; codes.size > 0 && i < values.length; i++) if (codes.has(values[i])) values[i] = Number.NaN;
  if (!nodes.bounds?.some(({ name }) => columns.includes(name))) return { names, values };
  const sides = new Int8Array(values.length);
  for (const [t, name] of names.entries())
    for (const [row, side] of boundSides(nodes, name)?.entries() ?? []) sides[row * names.length + t] = side;
  return { names, values, sides };
}

/** Only the targets at these places. */
export function selectTargets(matrix: TargetMatrix, places: number[]): TargetMatrix {
  const { names, values, sides } = matrix;
  if (places.length === names.length) return matrix;
  const length = (values.length / names.length) * places.length;
  const source = (i: number): number => Math.floor(i / places.length) * names.length + places[i % places.length];
  return {
    names: places.map((t) => names[t]),
    values: new Float64Array(length).map((_, i) => values[source(i)]),
    ...(sides && { sides: new Int8Array(length).map((_, i) => sides[source(i)]) }),
  };
}

export const sideAt = ({ names, sides }: TargetMatrix, row: number, target: number): number =>
  sides ? sides[row * names.length + target] : 0;

export const rowOf = ({ names, values }: TargetMatrix, row: number): Float64Array =>
  values.subarray(row * names.length, (row + 1) * names.length);

/** For a loss that is the mean over a batch's targets, less blanks and the rows given as −1. */
export function batchValues(
  rows: Int32Array,
  width: number,
  write: (row: number, into: Float32Array) => void,
): { values: Float32Array; share: number } {
  const values = new Float32Array(rows.length * width).fill(Number.NaN);
  rows.forEach((row, i) => {
    if (row >= 0) write(row, values.subarray(i * width, (i + 1) * width));
  });
  let counted = 0;
  for (let i = 0; i < values.length; i++) if (!Number.isNaN(values[i])) counted++;
  return { values, share: 1 / Math.max(counted, 1) };
}
