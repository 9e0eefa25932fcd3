// Tests all of a table's rows against one `where` after another. Each loop takes one column, and does not branch on it.

import { LRUCache } from "lru-cache";
import type { Where } from "../../spec/requests/forecast.js";
import { columnNames } from "../graph/columns/cells.js";
import type { ColumnKeys, Key, KeyReader, KeyTest, RowFilter, Table } from "./filter.js";
import { keysOf, keyTest, orBlank, passes, rowFilter } from "./filter.js";

const KEPT_MASKS = 8;
const KEPT_COLUMNS = 8;
/** Up to this many values, a pass over the column for each is faster than a look-up for each row. */
const FEW_VALUES = 16;

function keepCodes(mask: Uint8Array, codes: Int32Array, passing: Uint8Array): void {
  for (let row = 0; row < mask.length; row++) mask[row] &= passing[codes[row] + 1];
}

function keepBetween(mask: Uint8Array, numbers: Float64Array, above: number, below: number): void {
  for (let row = 0; row < mask.length; row++) mask[row] &= +(numbers[row] > above) & +(numbers[row] < below);
}

function markEqual(marks: Uint8Array, numbers: Float64Array, value: number): void {
  for (let row = 0; row < marks.length; row++) marks[row] |= +(numbers[row] === value);
}

function markBlank(marks: Uint8Array, numbers: Float64Array): void {
  for (let row = 0; row < marks.length; row++) marks[row] |= +Number.isNaN(numbers[row]);
}

/** Keeps the rows whose number is one of `keys` or, with a `flip` of 1, the others. */
function keepAmong(mask: Uint8Array, numbers: Float64Array, keys: Set<Key>, flip: 0 | 1): void {
  const marks = new Uint8Array(mask.length);
  if (keys.size > FEW_VALUES)
    for (let row = 0; row < marks.length; row++) marks[row] = +keys.has(orBlank(numbers[row]));
  else
    for (const key of keys) {
      if (key === null) markBlank(marks, numbers);
      else markEqual(marks, numbers, Number(key));
    }
  for (let row = 0; row < mask.length; row++) mask[row] &= marks[row] ^ flip;
}

function keepPassing(mask: Uint8Array, test: KeyTest): void {
  const { column, bounds, wanted, unwanted } = test;
  const { cells } = column;
  if ("codes" in cells) {
    keepCodes(mask, cells.codes, Uint8Array.from([null, ...cells.keys].map((key) => +passes(test, key))));
    return;
  }
  if (bounds) keepBetween(mask, cells.numbers, bounds.above, bounds.below);
  if (wanted) keepAmong(mask, cells.numbers, wanted, 0);
  if (unwanted.size > 0) keepAmong(mask, cells.numbers, unwanted, 1);
}

export class RowMasks {
  private readonly masks = new LRUCache<string, Uint8Array>({ max: KEPT_MASKS });
  private readonly columns = new LRUCache<string, ColumnKeys>({ max: KEPT_COLUMNS });

  constructor(private readonly table: Table) {}

  /** The most that it keeps. */
  get bytes(): number {
    const columns = Math.min(KEPT_COLUMNS, columnNames(this.table).length);
    return columns === 0 ? 0 : this.table.count * (KEPT_MASKS + Float64Array.BYTES_PER_ELEMENT * columns);
  }

  /** For each row, 1 if it passes and else 0. It is kept, so it must not be changed. */
  maskOf(where: Where): Uint8Array {
    const text = JSON.stringify(where);
    let mask = this.masks.get(text);
    if (mask) return mask;
    mask = new Uint8Array(this.table.count).fill(1);
    for (const [name, test] of Object.entries(where)) keepPassing(mask, keyTest(this.read, name, test));
    this.masks.set(text, mask);
    return mask;
  }

  /** For a few rows. */
  filterOf(where?: Where): RowFilter {
    return rowFilter(this.table, where, this.read);
  }

  private readonly read: KeyReader = (name, isOrdered) => {
    const entry = `${isOrdered} ${name}`;
    const keys = this.columns.get(entry) ?? keysOf(this.table, name, isOrdered);
    this.columns.set(entry, keys);
    return keys;
  };
}
