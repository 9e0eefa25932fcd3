// Splices changed rows into a block of numbers, and carries on its columns' reports from their tallies.
import { findNamed } from "../../spec/by-name.js";
import type { ColumnReport } from "../../spec/report.js";
import { sum, totalWidth } from "../../spec/sums.js";
import { isNarrow } from "../columns/exact.js";
import { NumberWatch } from "../columns/hints.js";
import { layoutFor } from "../columns/matrix.js";
import { describeColumn, eachValue, MOST_FLAGS_COUNTED } from "../columns/numbers.js";
import { readTallies, storeTallies } from "../columns/tallies.js";
import { openArray, readPieces } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredBlock, StoredColumns, StoredMatrix } from "../store/manifest.js";
import { pickedRowReader } from "../store/number-rows.js";
import { SHORTCUT_ROWS } from "../tables/shortcut.js";
import { ArrayEditor, isSame, OffsetsEditor } from "./array-editor.js";
import { rewriteUnless } from "./needs-rewrite.js";
import { editScalars, readerOf, type TableChanges } from "./row-changes.js";

type ExactColumns = NonNullable<StoredColumns["exact"]>;

/** Visits the changes that are not of a row to the same row. Each visit's rows overwrite the last one's. */
function eachChange(
  block: StoredBlock,
  read: StoredBlock,
  { changes }: TableChanges,
  visit: (change: TableChanges["changes"][number], old?: Float32Array, cells?: Float32Array) => void,
): void {
  const oldRow = pickedRowReader(block);
  const newRow = pickedRowReader(read);
  for (const change of changes) {
    const { place, goes, comes } = change;
    const old = goes && oldRow(place);
    const cells = comes && newRow(comes.row);
    const isKept = old && cells && goes.copies === comes.copies && old.every((value, i) => isSame(value, cells[i]));
    if (!isKept) visit(change, old, cells);
  }
}

/** It keeps its layout, whichever the excerpt has. */
export function editMatrix(block: StoredBlock, read: StoredBlock, table: TableChanges): StoredMatrix {
  const { matrix } = block;
  const width = totalWidth(block.columns);
  const values = new ArrayEditor(matrix.values, table.scratch);
  if (matrix.layout === "dense") {
    eachChange(block, read, table, ({ place }, old, cells) =>
      values.splice(place * width, old ? width : 0, cells ?? []),
    );
    return { layout: "dense", values: values.finish() };
  }
  const offsets = new OffsetsEditor(matrix.offsets, table.scratch);
  const indices = new ArrayEditor(matrix.indices, table.scratch);
  eachChange(block, read, table, ({ place }, old, cells = new Float32Array(0)) => {
    const filled: number[] = [];
    for (let i = 0; i < cells.length; i++) if (cells[i] !== 0) filled.push(i);
    const start = offsets.start(place);
    const dropped = old ? offsets.start(place + 1) - start : 0;
    indices.splice(start, dropped, filled);
    values.splice(
      start,
      dropped,
      filled.map((i) => cells[i]),
    );
    if (!old) offsets.insertBefore(place, filled.length);
    else if (cells.length > 0) offsets.grow(place, filled.length - dropped);
    else offsets.drop(place);
  });
  return { layout: "sparse", offsets: offsets.finish(), indices: indices.finish(), values: values.finish() };
}

/** Fills the watches of the `stale` columns anew, in one pass. */
function watchAgain({ columns, matrix }: StoredBlock, rows: number, stale: Set<number>, watches: NumberWatch[]): void {
  const columnAt = columns.flatMap(({ width }, c) => new Array<number>(width).fill(stale.has(c) ? c : -1));
  const width = columnAt.length;
  for (const c of stale) watches[c] = new NumberWatch();
  if (matrix.layout === "dense") {
    const places = [...columnAt.keys()].filter((place) => columnAt[place] >= 0);
    let done = 0;
    for (const piece of readPieces<Float32Array>(matrix.values, Float32Array)) {
      for (const place of places) {
        const watch = watches[columnAt[place]];
        for (let i = (place + width - (done % width)) % width; i < piece.length; i += width) watch.see(piece[i]);
      }
      done += piece.length;
    }
    return;
  }
  const indices = openArray<Int32Array>(matrix.indices, Int32Array);
  const filled = new Float64Array(columns.length);
  let entry = 0;
  for (const piece of readPieces<Float32Array>(matrix.values, Float32Array)) {
    for (let i = 0; i < piece.length; i++) {
      const c = columnAt[indices[entry++]];
      if (c < 0) continue;
      watches[c].see(piece[i]);
      filled[c]++;
    }
  }
  for (const c of stale) watches[c].seeZeros(rows * columns[c].width - filled[c]);
}

/** Updates the watches and the counts of blanks. A column is `stale` if its watch could not follow. */
function tally(
  block: StoredBlock,
  read: StoredBlock,
  table: TableChanges,
  { watches, missing }: { watches: NumberWatch[]; missing: number[] },
): { changed: Set<number>; stale: Set<number> } {
  const changed = new Set<number>();
  const stale = new Set<number>();
  function count(c: number, cells: Float32Array, start: number, end: number, copies: number): void {
    if (copies === 0) return;
    changed.add(c);
    let hasBlank = false;
    for (let at = start; at < end; at++) {
      if (Number.isNaN(cells[at])) hasBlank = true;
      else if (copies > 0) for (let copy = 0; copy < copies; copy++) watches[c].see(cells[at]);
      else for (let copy = copies; copy < 0; copy++) if (!watches[c].forget(cells[at])) stale.add(c);
    }
    if (hasBlank) missing[c] += copies;
  }
  eachChange(block, read, table, ({ goes, comes }, old, cells) => {
    for (let c = 0, start = 0; c < block.columns.length; start += block.columns[c++].width) {
      const end = start + block.columns[c].width;
      let same = start;
      while (old && cells && same < end && isSame(old[same], cells[same])) same++;
      const kept = same === end ? (goes?.copies ?? 0) : 0;
      if (cells && comes) count(c, cells, start, end, comes.copies - kept);
      if (old && goes) count(c, old, start, end, kept - goes.copies);
    }
  });
  return { changed, stale };
}

function describeExact({ name, values }: ExactColumns[number], missing: number): ColumnReport {
  const watch = new NumberWatch();
  const each = (visit: (value: number) => void): void => {
    for (const piece of readPieces<Float64Array>(values, Float64Array)) for (const value of piece) visit(value);
  };
  each((value) => watch.see(value));
  rewriteUnless(isNarrow(watch) && watch.least < watch.most, `${name} no longer needs an exact copy`);
  return describeColumn({ name, width: 1 }, { rows: values.length, missing, watch, each, isExact: true });
}

export function editExact(exact: ExactColumns, read: StoredColumns, table: TableChanges): ExactColumns {
  return exact.map(({ name, values }) => {
    const copy = findNamed(read.exact, name);
    if (copy) return { name, values: editScalars(values, table, readerOf(copy.values)) };
    rewriteUnless(table.changes.length === 0, `the excerpt has no exact copy of ${name}`);
    return { name, values };
  });
}

export interface BlockSides {
  /** Of the base, and of the imported excerpt. */
  block: StoredBlock;
  read: StoredBlock;
  /** The exact copies of the new version, and of the imported excerpt. */
  exact?: ExactColumns;
  readExact?: ExactColumns;
}

/** `reports` are by name, and those of the columns that change are replaced. */
export function editBlock(
  draft: Draft,
  { block, read, exact, readExact }: BlockSides,
  table: TableChanges,
  reports: Map<string, ColumnReport>,
): StoredBlock {
  const { columns } = block;
  const { rows } = table;
  const matrix = editMatrix(block, read, table);
  const edited = { columns, matrix };
  const watches = block.tallies ? readTallies(block.tallies) : columns.map(() => new NumberWatch());
  const missing = columns.map(({ name }) => reports.get(name)?.missing ?? 0);
  const wasNarrow = watches.map((watch) => isNarrow(watch));
  const hadLayout = layoutOf(watches, rows - netRows(table), columns);
  const { changed, stale } = tally(block, read, table, { watches, missing });
  for (const copy of exact ?? []) {
    const c = columns.findIndex(({ name }) => name === copy.name);
    if (c < 0 || table.changes.length === 0) continue;
    rewriteUnless(!table.isMirrored, "an undirected relation has exact numbers");
    reports.set(copy.name, describeExact(copy, missing[c]));
  }
  if (changed.size === 0) return { ...block, matrix };
  if (!block.tallies) for (const c of columns.keys()) stale.add(c);
  rewriteUnless(stale.size === 0 || !table.isMirrored, "an undirected relation has no tallies");
  if (stale.size > 0) watchAgain(edited, rows, stale, watches);
  // A large table whose first rows are dense is stored so, whatever follows.
  const isSettled = matrix.layout === "dense" && hadLayout === "sparse" && rows >= SHORTCUT_ROWS;
  rewriteUnless(isSettled || layoutOf(watches, rows, columns) === matrix.layout, "the numbers change their layout");

  const blockWidth = totalWidth(columns);
  const skipsFlags = columns.length > MOST_FLAGS_COUNTED;
  for (let c = 0, place = 0; c < columns.length; place += columns[c++].width) {
    const { name, width } = columns[c];
    if (!changed.has(c) || findNamed(exact, name)) continue;
    if (width === 1 && isNarrow(watches[c])) {
      const isRounded = findNamed(readExact, name) !== undefined;
      const hasOneValue = watches[c].least === watches[c].most;
      rewriteUnless(!isRounded && (wasNarrow[c] || hasOneValue), `${name} may need an exact copy`);
    }
    const start = place;
    const each = (visit: (value: number) => void): void => eachValue(matrix, blockWidth, start, visit);
    reports.set(name, describeColumn(columns[c], { rows, missing: missing[c], watch: watches[c], each, skipsFlags }));
  }
  return { ...edited, tallies: storeTallies(draft, watches) };
}

const netRows = ({ changes }: TableChanges): number =>
  sum(changes.map(({ goes, comes }) => (comes?.copies ?? 0) - (goes?.copies ?? 0)));

function layoutOf(watches: NumberWatch[], rows: number, columns: StoredBlock["columns"]): StoredMatrix["layout"] {
  const cells = rows * totalWidth(columns);
  return layoutFor(cells - sum(watches.map(({ zeroCount }) => zeroCount)), cells);
}
