// Collects the edits of one of a base's arrays, for the new version's segment.
import { randomUUID } from "node:crypto";
import path from "node:path";
import type { ArrayFile, NumberArray } from "../../engine/storage/arrays.js";
import { allocate, type Elements, extensionOf, openElements, readPieces } from "../store/array-files.js";
import { EditedElements } from "../store/edited-elements.js";
import { STEP_FIELDS } from "../store/segment-file.js";
import { SplicedArray } from "../store/splice.js";

/** A blank is NaN, which here equals itself. */
export const isSame = (a: number, b: number): boolean => a === b || (Number.isNaN(a) && Number.isNaN(b));

/** Edits come in the order of their places, which are those of the base's array. */
export class ArrayEditor {
  readonly base: Elements;
  private readonly steps: number[] = [];
  private values: NumberArray;
  private used = 0;
  /** The base's elements before this place have been kept or dropped. */
  private passed = 0;

  constructor(
    private readonly array: ArrayFile,
    private readonly scratch: string,
  ) {
    this.base = openElements(array);
    this.values = allocate(this.base.type, 16);
  }

  /** Puts `values` for the `dropped` elements at `place`. Those that are kept from there on rise by `shift`. */
  splice(place: number, dropped: number, values: ArrayLike<number>, shift = 0): void {
    const { steps, passed } = this;
    if (place < passed || place + dropped > this.base.length) throw new Error(`An edit at ${place} is out of order.`);
    if (dropped + values.length === 0 && shift === (steps.at(-1) ?? 0)) return;
    if (place > passed || steps.length === 0) steps.push(place - passed, 0, 0, 0);
    const step = steps.length - STEP_FIELDS;
    steps[step + 1] += dropped;
    steps[step + 2] += values.length;
    steps[step + 3] = shift;
    this.passed = place + dropped;
    if (this.used + values.length > this.values.length) {
      const longer = allocate(this.base.type, 2 * (this.used + values.length));
      longer.set(this.values);
      this.values = longer;
    }
    this.values.set(values, this.used);
    this.used += values.length;
  }

  /** The base's own array, if nothing has changed. */
  finish(recoding: number[] = []): ArrayFile {
    const { array, base, steps } = this;
    if (steps.length + recoding.length === 0) return array;
    const edits = {
      steps: Float64Array.from(steps),
      values: this.values.subarray(0, this.used),
      recoding: Float64Array.from(recoding),
    };
    const edited = new EditedElements(base, edits);
    const shared = array instanceof SplicedArray ? array.shared : array.file;
    const scratchFile = path.join(this.scratch, randomUUID() + extensionOf(base.type));
    return new SplicedArray(edited.length, shared, () => edited, scratchFile, edits);
  }
}

/** Edits the offsets of rows of different lengths, where row r is elements `offsets[r]` to `offsets[r + 1]` of other arrays. */
export class OffsetsEditor {
  private readonly editor: ArrayEditor;
  private shift = 0;

  constructor(offsets: ArrayFile, scratch: string) {
    this.editor = new ArrayEditor(offsets, scratch);
  }

  /** In the base. */
  start(row: number): number {
    return this.editor.base.at(row);
  }

  grow(row: number, elements: number): void {
    this.shift += elements;
    this.editor.splice(row + 1, 0, [], this.shift);
  }

  insertBefore(row: number, elements: number): void {
    this.shift += elements;
    this.editor.splice(row + 1, 0, [this.start(row) + this.shift], this.shift);
  }

  drop(row: number): void {
    this.shift -= this.start(row + 1) - this.start(row);
    this.editor.splice(row + 1, 1, [], this.shift);
  }

  finish(): ArrayFile {
    return this.editor.finish();
  }
}

/** An array that was computed anew, as edits of the base's, from which it differs mostly at its end. */
export function asEdits(array: ArrayFile, computed: ArrayFile, scratch: string): ArrayFile {
  const editor = new ArrayEditor(array, scratch);
  const { base } = editor;
  let start = 0;
  let buffer: NumberArray | undefined;
  for (const piece of readPieces(computed, base.type)) {
    buffer ??= allocate(base.type, piece.length);
    const old = buffer.subarray(0, Math.max(0, Math.min(piece.length, base.length - start)));
    if (old.length > 0) base.read(start, old);
    for (let i = 0; i < old.length; i++) if (!isSame(old[i], piece[i])) editor.splice(start + i, 1, [piece[i]]);
    if (old.length < piece.length) editor.splice(base.length, 0, piece.subarray(old.length));
    start += piece.length;
  }
  if (start < base.length) editor.splice(start, base.length - start, []);
  return editor.finish();
}
