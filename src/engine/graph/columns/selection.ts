// Reads chosen numeric columns out of the stored blocks, whatever their layout and order.
import { unworkable } from "../../../spec/problem.js";
import { totalWidth } from "../../../spec/sums.js";
import { type Stored, viewArray } from "../../storage/arrays.js";
import type { Columns, NumberBlock } from "../data.js";

export interface ColumnShape {
  name: string;
  width: number;
}

/** A stored block, and for each of its values' places in a row, the place among the chosen values or −1. */
export interface BlockSource {
  block: NumberBlock;
  places: Int32Array;
}

export interface Selection {
  columns: ColumnShape[];
  width: number;
  sources: BlockSource[];
}

/** A dense block is viewed in windows of this many values, since a buffer ends at 4 GiB. */
const WINDOW = 1 << 24;

const noSuchColumn = (name: string): Error =>
  unworkable("unknown-column", "/dataset", `The dataset has no numeric column "${name}". Use one that has.`);

export function selectColumns(stored: Columns, names: string[]): Selection {
  const blocks = stored.numbers.map((block) => ({ block, places: new Int32Array(totalWidth(block.columns)).fill(-1) }));
  const places = new Map<string, Int32Array>();
  for (const source of blocks) {
    let at = 0;
    for (const { name, width } of source.block.columns) {
      places.set(name, source.places.subarray(at, at + width));
      at += width;
    }
  }
  let width = 0;
  const columns = names.map((name) => {
    const own = places.get(name);
    if (!own) throw noSuchColumn(name);
    for (let i = 0; i < own.length; i++) own[i] = width++;
    return { name, width: own.length };
  });
  return { columns, width, sources: blocks.filter((source) => source.places.some((place) => place >= 0)) };
}

export type Visit = (place: number, value: number) => void;

function blockReader({ block: { matrix }, places }: BlockSource): (row: number, visit: Visit) => void {
  if (matrix.layout === "sparse") {
    const offsets = viewArray(matrix.offsets, Float64Array);
    const indices = viewArray(matrix.indices, Int32Array);
    const values = viewArray(matrix.values, Float32Array);
    return (row, visit) => {
      for (let e = offsets[row]; e < offsets[row + 1]; e++)
        if (places[indices[e]] >= 0) visit(places[indices[e]], values[e]);
    };
  }
  return denseReader(matrix.values, places.length, 0, places);
}

/** A row has `stride` values, and `places` are of those from `first` on. */
function denseReader(
  values: Stored<Float32Array>,
  stride: number,
  first: number,
  places: Int32Array,
): (row: number, visit: Visit) => void {
  let start = 0;
  let window: Float32Array = new Float32Array();
  return (row, visit) => {
    if (row * stride < start || (row + 1) * stride > start + window.length) {
      start = row * stride;
      window = viewArray(values, Float32Array, start, Math.min(values.length, start + Math.max(WINDOW, stride)));
    }
    const at = row * stride - start + first;
    for (let c = 0; c < places.length; c++)
      if (places[c] >= 0 && window[at + c] !== 0) visit(places[c], window[at + c]);
  };
}

/** Visits a row's chosen values, other than zeros; a blank is NaN. Ask for rows in rising order. */
export function rowReader({ sources }: Selection): (row: number, visit: Visit) => void {
  const readers = sources.map(blockReader);
  return (row, visit) => {
    for (const read of readers) read(row, visit);
  };
}

interface ColumnPlace {
  matrix: NumberBlock["matrix"];
  /** In a row of its block, which has `stride` values. */
  first: number;
  width: number;
  stride: number;
}

const columnPlaces = new WeakMap<NumberBlock, Map<string, ColumnPlace>>();

function placesIn(block: NumberBlock): Map<string, ColumnPlace> {
  const known = columnPlaces.get(block);
  if (known) return known;
  const places = new Map<string, ColumnPlace>();
  const stride = totalWidth(block.columns);
  let first = 0;
  for (const { name, width } of block.columns) {
    places.set(name, { matrix: block.matrix, first, width, stride });
    first += width;
  }
  columnPlaces.set(block, places);
  return places;
}

function placeOf({ numbers }: Columns, name: string): ColumnPlace {
  const place = numbers.map((block) => placesIn(block).get(name)).findLast(Boolean);
  if (!place) throw noSuchColumn(name);
  return place;
}

export const numberWidth = (stored: Columns, name: string): number => placeOf(stored, name).width;

/** As `rowReader` for one column, in a time that does not follow the number of others. */
export function columnReader(stored: Columns, name: string): (row: number, visit: Visit) => void {
  const { matrix, first, width, stride } = placeOf(stored, name);
  if (matrix.layout === "sparse") {
    const offsets = viewArray(matrix.offsets, Float64Array);
    const indices = viewArray(matrix.indices, Int32Array);
    const values = viewArray(matrix.values, Float32Array);
    return (row, visit) => {
      for (let e = offsets[row]; e < offsets[row + 1]; e++)
        if (indices[e] >= first && indices[e] < first + width) visit(indices[e] - first, values[e]);
    };
  }
  const places = new Int32Array(width).map((_, c) => c);
  return denseReader(matrix.values, stride, first, places);
}

export function hasBlank({ matrix: { values } }: NumberBlock): boolean {
  for (let start = 0; start < values.length; start += WINDOW) {
    const window = viewArray(values, Float32Array, start, Math.min(values.length, start + WINDOW));
    for (let i = 0; i < window.length; i++) if (Number.isNaN(window[i])) return true;
  }
  return false;
}
