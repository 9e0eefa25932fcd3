// How the rows of a base's table become those of the new version.
import type { ArrayFile } from "../../engine/storage/arrays.js";
import { openElements } from "../store/array-files.js";
import { ArrayEditor, isSame } from "./array-editor.js";

/** A row that goes, one that comes, or both. A column's report counts a row `copies` times: see `copiesOf`. */
export interface RowChange {
  /** The base's row that goes, or before which the new one comes. */
  place: number;
  goes?: { copies: number };
  /** A row of the imported excerpt. */
  comes?: { row: number; copies: number };
}

export interface TableChanges {
  /** By rising place. */
  changes: RowChange[];
  /** How many rows the columns' reports count afterwards. */
  rows: number;
  /** Its edges are stored both ways, so a pass over them would not count what the reports do. */
  isMirrored?: boolean;
  scratch: string;
}

const ONCE = { copies: 1 };

/** Of nodes or labels. The imported excerpt has `read` rows: those of the base at `picked`, and then the new ones. */
export function appendedRows(picked: number[], read: number, count: number, scratch: string): TableChanges {
  const changes = Array.from({ length: read }, (_, row): RowChange => {
    const comes = { row, copies: 1 };
    return row < picked.length ? { place: picked[row], goes: ONCE, comes } : { place: count, comes };
  });
  return { changes, rows: count + read - picked.length, scratch };
}

/** An array with one number for each row. */
export function editScalars(
  array: ArrayFile,
  { changes, scratch }: TableChanges,
  valueAt: (row: number) => number,
): ArrayFile {
  const editor = new ArrayEditor(array, scratch);
  for (const { place, goes, comes } of changes) {
    const values = comes ? [valueAt(comes.row)] : [];
    if (!(goes && comes && isSame(editor.base.at(place), values[0]))) editor.splice(place, goes ? 1 : 0, values);
  }
  return editor.finish();
}

export function readerOf(array: ArrayFile): (row: number) => number {
  const elements = openElements(array);
  return (row) => elements.at(row);
}

/** Visits each value that a column gains, and with negative `copies` each that it loses. */
export function eachDifference(
  { changes }: TableChanges,
  oldAt: (place: number) => number,
  valueAt: (row: number) => number,
  visit: (value: number, copies: number) => void,
): void {
  for (const { place, goes, comes } of changes) {
    const old = goes ? oldAt(place) : 0;
    const value = comes ? valueAt(comes.row) : 0;
    if (goes && comes && isSame(old, value)) {
      if (comes.copies !== goes.copies) visit(value, comes.copies - goes.copies);
      continue;
    }
    if (goes?.copies) visit(old, -goes.copies);
    if (comes?.copies) visit(value, comes.copies);
  }
}
