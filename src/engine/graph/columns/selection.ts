// Reads chosen numeric columns out of the stored blocks, whatever their layout and order.
import { unworkable } from "../../../spec/problem.js";
import { totalWidth } from "../../../spec/sums.js";
import { viewArray } from "../../storage/arrays.js";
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
    if (!own)
      throw unworkable("unknown-column", "/dataset", `The dataset has no numeric column "${name}". Use one that has.`);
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
  const width = places.length;
  let [start, window]: [number, Float32Array] = [0, new Float32Array()];
  return (row, visit) => {
    if (row * width < start || (row + 1) * width > start + window.length) {
      start = row * width;
      window = viewArray(
        matrix.values,
        Float32Array,
        start,
        Math.min(matrix.values.length, start + Math.max(WINDOW, width)),
      );
    }
    const at = row * width - start;
    for (let c = 0; c < width; c++) if (places[c] >= 0 && window[at + c] !== 0) visit(places[c], window[at + c]);
  };
}

/** Visits a row's chosen values, other than zeros; a blank is NaN. Ask for rows in rising order. */
export function rowReader({ sources }: Selection): (row: number, visit: Visit) => void {
  const readers = sources.map(blockReader);
  return (row, visit) => {
    for (const read of readers) read(row, visit);
  };
}

export function hasBlank({ matrix: { values } }: NumberBlock): boolean {
  for (let start = 0; start < values.length; start += WINDOW) {
    const window = viewArray(values, Float32Array, start, Math.min(values.length, start + WINDOW));
    for (let i = 0; i < window.length; i++) if (Number.isNaN(window[i])) return true;
  }
  return false;
}
