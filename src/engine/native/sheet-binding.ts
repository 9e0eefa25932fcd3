// The loops that write a subgraph's inputs, as the addon exports them. network/subgraph/sheet-loops.ts has their
// reference forms.
import type { Past, Readings } from "./timeline-binding.js";

/** A matrix that is written a few columns at a time, over zeros. NaN stands for "none", and becomes the mean. */
export interface Sheet {
  values: Float32Array;
  width: number;
  /** The first column that is still free. */
  column: number;
}

/** How ages are measured, in the unit of the data's times. */
export interface Clock {
  /** The shortest age that is told from none. */
  tick: number;
  /** The length of the training part. An older edge counts as this old, so that the inputs stay in their range. */
  span: number;
  /** Recent edges are counted and summed over each of these. */
  windows: number[];
}

/** A loop writes from the sheet's free column on, and leaves moving that to its caller. */
interface Writing extends Readings {
  clock: Clock;
  sheet: Sheet;
}

export interface HistoryArguments extends Writing, Past {
  /** The timeline's. An entry has `summed` values and then `target` more. */
  times: Float64Array;
  totals: Float32Array;
  summed: number;
  target: number;
  aged: boolean;
  timed: boolean;
  /** By group. */
  knownBefore: Float64Array;
  /** [any, summed + target + 1]: the totals and the number of entries that a row may not read. The first has none. */
  hidden: Float64Array;
  /** Each row's place in `hidden`, which is otherwise the first. */
  hiddenRows?: Int32Array;
}

export interface SheetLoops {
  /** Each row's count of entries, the ages of its last and first, its sums, its windows and its known targets. */
  writeHistories(args: HistoryArguments): void;
  /** Each date's age as a logarithm, and how recent it is beside each window. */
  writeAges(args: Writing & { dates: Float64Array }): void;
  /** Each date as whether it is past, its age twice, and its place in each cycle. One still to come is a blank. */
  writeDates(args: Writing & { dates: Float64Array; oldest: number; cycles: number[] }): void;
  /** Shifts and scales the last columns, to within ±limit. NaN becomes 0. */
  scaleColumns(args: {
    values: Float32Array;
    width: number;
    means: Float64Array;
    factors: Float64Array;
    limit: number;
  }): void;
}
