// Tests all of a table's rows against one `where` after another. Each loop takes one column, and does not branch on it.

import { LRUCache } from "lru-cache";
import type { Where } from "../../spec/requests/forecast.js";
import { columnNames } from "../graph/columns/cells.js";
import type { ColumnKeys, Key, KeyReader, KeyTest, RowFilter, Table } from "./filter.js";
import { keysOf, keyTest, orBlank, passes, rowFilter } from "./filter.js";

const KEPT_MASKS = 16;
const KEPT_COLUMNS = 8;
/** Up to this many values, a pass over the column for each is faster than a look-up for each row. */
const FEW_VALUES = 16;

/** Zeros, in memory that can also be read four rows at a time. */
const blankMask = (count: number): Uint8Array => new Uint8Array(new ArrayBuffer(4 * Math.ceil(count / 4)), 0, count);

function bothOf(first: Uint8Array, second: Uint8Array): Uint8Array {
  const words = new Int32Array(first.buffer).slice();
  const others = new Int32Array(second.buffer);
  for (let i = 0, count = words.length; i < count; i++) words[i] &= others[i];
  return new Uint8Array(words.buffer, 0, first.length);
}

function invert(mask: Uint8Array): Uint8Array {
  const words = new Int32Array(mask.buffer);
  for (let i = 0, count = words.length; i < count; i++) words[i] ^= 0x01010101;
  return mask;
}

/** `passing` goes by code, after a first place for the blank. */
function byCode(codes: Int32Array, passing: Uint8Array): Uint8Array {
  const mask = blankMask(codes.length);
  for (let row = 0, count = mask.length; row < count; row++) mask[row] = passing[codes[row] + 1];
  return mask;
}

function between(numbers: Float64Array, above: number, below: number): Uint8Array {
  const mask = blankMask(numbers.length);
  for (let row = 0, count = mask.length; row < count; row++) {
    const value = numbers[row];
    mask[row] = +(value > above) & +(value < below);
  }
  return mask;
}

function markEqual(mask: Uint8Array, numbers: Float64Array, value: number): void {
  for (let row = 0, count = mask.length; row < count; row++) mask[row] |= +(numbers[row] === value);
}

function markBlank(mask: Uint8Array, numbers: Float64Array): void {
  for (let row = 0, count = mask.length; row < count; row++) mask[row] |= +Number.isNaN(numbers[row]);
}

function among(numbers: Float64Array, keys: Set<Key>): Uint8Array {
  const mask = blankMask(numbers.length);
  if (keys.size > FEW_VALUES) {
    for (let row = 0; row < mask.length; row++) mask[row] = +keys.has(orBlank(numbers[row]));
    return mask;
  }
  for (const key of keys) {
    if (key === null) markBlank(mask, numbers);
    else markEqual(mask, numbers, Number(key));
  }
  return mask;
}

/** A row passes the test if it is in all of these. */
function masksOf(test: KeyTest): Uint8Array[] {
  const { column, bounds, wanted, unwanted } = test;
  const { cells } = column;
  if ("codes" in cells)
    return [byCode(cells.codes, Uint8Array.from([null, ...cells.keys].map((key) => +passes(test, key))))];
  return [
    ...(bounds ? [between(cells.numbers, bounds.above, bounds.below)] : []),
    ...(wanted ? [among(cells.numbers, wanted)] : []),
    ...(unwanted.size > 0 ? [invert(among(cells.numbers, unwanted))] : []),
  ];
}

export class RowMasks {
  /** By condition, since a `where` often repeats some of the last one's. */
  private readonly masks = new LRUCache<string, Uint8Array>({ max: KEPT_MASKS });
  private readonly columns = new LRUCache<string, ColumnKeys>({ max: KEPT_COLUMNS });

  constructor(private readonly table: Table) {}

  /** The most that it keeps. */
  get bytes(): number {
    const columns = Math.min(KEPT_COLUMNS, columnNames(this.table).length);
    return columns === 0 ? 0 : this.table.count * (KEPT_MASKS + Float64Array.BYTES_PER_ELEMENT * columns);
  }

  /** For each row, 1 if it passes and else 0. It may be kept, so it must not be changed. */
  maskOf(where: Where): Uint8Array {
    const masks = Object.entries(where).map(([name, test]) => {
      const entry = JSON.stringify([name, test]);
      const mask = this.masks.get(entry) ?? this.allOf(masksOf(keyTest(this.read, name, test)));
      this.masks.set(entry, mask);
      return mask;
    });
    return this.allOf(masks);
  }

  /** For a few rows. */
  filterOf(where?: Where): RowFilter {
    return rowFilter(this.table, where, this.read);
  }

  private allOf(masks: Uint8Array[]): Uint8Array {
    return masks.length > 0 ? masks.reduce(bothOf) : blankMask(this.table.count).fill(1);
  }

  private readonly read: KeyReader = (name, isOrdered) => {
    const entry = `${isOrdered} ${name}`;
    const keys = this.columns.get(entry) ?? keysOf(this.table, name, isOrdered);
    this.columns.set(entry, keys);
    return keys;
  };
}
