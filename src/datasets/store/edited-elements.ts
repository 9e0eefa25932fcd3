// An array as one segment's edits leave it. The array below may be edited in its turn.
import type { ArrayType, NumberArray } from "../../engine/storage/arrays.js";
import { allocate, type Elements } from "./array-files.js";
import { type Edits, STEP_FIELDS } from "./segment-file.js";

/** A range is edited in pieces of this many elements, which stay in the cache from one segment to the next. */
const PIECE = 1 << 15;

/** The last place in `rising`, every `stride`th of which counts, that holds `value` or less. The first always does. */
function lastUpTo(rising: Float64Array, stride: number, value: number): number {
  let low = 0;
  let high = rising.length / stride - 1;
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if (rising[middle * stride] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The array is a row of runs. Run r starts with some of the edits' values, and goes on with kept elements. */
export class EditedElements implements Elements {
  readonly length: number;
  readonly type: ArrayType<NumberArray>;
  /** By run: where it starts, where its kept elements start, and where those start below. */
  private readonly starts: Float64Array;
  private readonly keptStarts: Float64Array;
  private readonly belowStarts: Float64Array;
  /** By run: where its values start among the edits', and how much its kept elements rise. */
  private readonly valueStarts: Float64Array;
  private readonly shifts: Float64Array;
  private readonly values: NumberArray;
  /** As in the edits, after a first change that leaves the lower codes and blanks as they are. */
  private readonly recoding?: Float64Array;
  private buffer: NumberArray;
  /** The array under all the edits, and how many of its first elements none has touched: most, where rows are appended. */
  private readonly bottom: Elements;
  private readonly untouched: number;

  constructor(
    private readonly below: Elements,
    { steps, values, recoding }: Edits,
  ) {
    const runs = 1 + steps.length / STEP_FIELDS;
    this.starts = new Float64Array(runs);
    this.keptStarts = new Float64Array(runs);
    this.belowStarts = new Float64Array(runs);
    this.valueStarts = new Float64Array(runs);
    this.shifts = new Float64Array(runs);
    for (let run = 1, at = 0, used = 0; run < runs; run++, at += STEP_FIELDS) {
      this.starts[run] = this.keptStarts[run - 1] + steps[at];
      this.belowStarts[run] = this.belowStarts[run - 1] + steps[at] + steps[at + 1];
      this.keptStarts[run] = this.starts[run] + steps[at + 2];
      this.shifts[run] = steps[at + 3];
      this.valueStarts[run] = used;
      used += steps[at + 2];
    }
    this.length = this.keptStarts[runs - 1] + below.length - this.belowStarts[runs - 1];
    this.type = below.type;
    this.values = values;
    if (recoding.length > 0) this.recoding = Float64Array.from([-Infinity, 0, ...recoding]);
    this.buffer = allocate(this.type, 0);
    const isStacked = below instanceof EditedElements;
    this.bottom = isStacked ? below.bottom : below;
    this.untouched = Math.min(this.recoding ? 0 : (steps[0] ?? Infinity), isStacked ? below.untouched : below.length);
  }

  at(index: number): number {
    if (index < this.untouched) return this.bottom.at(index);
    const run = lastUpTo(this.starts, 1, index);
    if (index < this.keptStarts[run]) return this.values[this.valueStarts[run] + index - this.starts[run]];
    const value = this.below.at(this.placeBelow(run, index));
    const { recoding } = this;
    const shift = recoding ? recoding[2 * lastUpTo(recoding, 2, value) + 1] : this.shifts[run];
    return shift === 0 ? value : value + shift;
  }

  read(start: number, target: NumberArray): void {
    if (start + target.length <= this.untouched) this.bottom.read(start, target);
    else if (target.length <= PIECE) this.readPiece(start, target);
    else for (let at = 0; at < target.length; at += PIECE) this.readPiece(start + at, target.subarray(at, at + PIECE));
  }

  private placeBelow(run: number, index: number): number {
    return this.belowStarts[run] + Math.max(0, index - this.keptStarts[run]);
  }

  private readPiece(start: number, target: NumberArray): void {
    const { starts, keptStarts, values } = this;
    const end = start + target.length;
    const first = lastUpTo(starts, 1, start);
    const last = lastUpTo(starts, 1, end - 1);
    const from = this.placeBelow(first, start);
    if (first === last && start >= keptStarts[first]) {
      this.below.read(from, target);
      this.raise(target, first);
      return;
    }
    const count = Math.max(0, this.placeBelow(last, end) - from);
    if (this.buffer.length < count) this.buffer = allocate(this.type, count);
    const { buffer } = this;
    this.below.read(from, buffer.subarray(0, count));
    for (let run = first; run <= last; run++) {
      const runStart = Math.max(start, starts[run]);
      const runEnd = run < last ? starts[run + 1] : end;
      const keptStart = Math.min(Math.max(runStart, keptStarts[run]), runEnd);
      const value = this.valueStarts[run] + runStart - starts[run];
      if (keptStart > runStart) target.set(values.subarray(value, value + keptStart - runStart), runStart - start);
      const place = this.placeBelow(run, keptStart) - from;
      const kept = buffer.subarray(place, place + runEnd - keptStart);
      this.raise(kept, run);
      target.set(kept, keptStart - start);
    }
  }

  private raise(kept: NumberArray, run: number): void {
    const { recoding } = this;
    const shift = this.shifts[run];
    if (recoding) for (let i = 0; i < kept.length; i++) kept[i] += recoding[2 * lastUpTo(recoding, 2, kept[i]) + 1];
    else if (shift !== 0) for (let i = 0; i < kept.length; i++) kept[i] += shift;
  }
}
