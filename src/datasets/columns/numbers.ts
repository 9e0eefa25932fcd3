// The report on a stored block of numbers.
import { viewArray } from "../../engine/storage/arrays.js";
import { differsInNearlyAll } from "../../spec/id-like.js";
import type { ColumnReport } from "../../spec/report.js";
import { sum, totalWidth } from "../../spec/sums.js";
import { readPieces } from "../store/array-files.js";
import type { StoredBlock, StoredMatrix } from "../store/manifest.js";
import type { NumberWatch } from "./hints.js";
import { uselessness } from "./useless.js";

/** Past this, the balance of each 0/1 column would be most of the report. */
export const MOST_FLAGS_COUNTED = 200;
/** A run of ids may have gaps where rows were deleted. */
const WIDEST_RUN = 1.25;

/** Visits one place of every row. A sparse matrix's zeros are left out. */
export function eachValue(matrix: StoredMatrix, width: number, place: number, visit: (value: number) => void): void {
  const indices = matrix.layout === "sparse" ? viewArray<Int32Array>(matrix.indices, Int32Array) : undefined;
  let done = 0;
  for (const piece of readPieces<Float32Array>(matrix.values, Float32Array)) {
    if (indices) {
      for (let i = 0; i < piece.length; i++) if (indices[done + i] === place) visit(piece[i]);
    } else for (let i = (place + width - (done % width)) % width; i < piece.length; i += width) visit(piece[i]);
    done += piece.length;
  }
}

interface SeenColumn {
  rows: number;
  /** The rows that hold a blank. */
  missing: number;
  watch: NumberWatch;
  /** Reads the values again, as float32 unless `isExact`. */
  each(visit: (value: number) => void): void;
  isExact?: boolean;
  /** Whether to leave out the balance of a 0/1 column. */
  skipsFlags?: boolean;
}

/** Whole numbers that nearly fill their range, once each. Few columns have such a range, so few are read again. */
function isRun({ rows, missing, watch, each, isExact }: SeenColumn): boolean {
  const filled = rows - missing;
  const { least, most } = watch;
  const span = most - least + 1;
  if (watch.hints().numbers !== "integers" || span > WIDEST_RUN * filled || !differsInNearlyAll(span, filled)) {
    return false;
  }
  const seen = new Uint8Array(span);
  if (least === 0) seen[0] = 1;
  each((value) => {
    if (value >= least) seen[value - least] = 1;
  });
  // Past 2^24, float32 merges neighbours.
  const merged = isExact ? 1 : 2 ** Math.max(0, Math.floor(Math.log2(Math.max(most, 1))) - 23);
  return differsInNearlyAll(merged * sum(seen), filled);
}

export function describeColumn({ name, width }: StoredBlock["columns"][number], seen: SeenColumn): ColumnReport {
  const { rows, missing, watch, skipsFlags } = seen;
  const hints = watch.hints();
  const isCounted = width === 1 && !(hints.numbers === "binary" && skipsFlags);
  // A vector with a blank in every row may still hold values.
  const blank = hints.numbers ? Math.min(missing, rows - 1) : missing;
  return {
    name,
    type: width === 1 ? "number" : "vector",
    width,
    missing,
    ...hints,
    ...(isCounted && watch.amounts()),
    ...(isCounted && watch.classes()),
    ...uselessness(rows, blank, watch.least === watch.most, width === 1 && isRun(seen)),
  };
}

/** Each column has a watch, and a count of its rows that hold a blank. */
export function describeNumbers(
  { columns, matrix }: StoredBlock,
  rows: number,
  watches: NumberWatch[],
  missing: ArrayLike<number>,
): ColumnReport[] {
  const blockWidth = totalWidth(columns);
  const skipsFlags = columns.length > MOST_FLAGS_COUNTED;
  let end = 0;
  return columns.map((column, i) => {
    const place = end;
    end += column.width;
    const each: SeenColumn["each"] = (visit) => eachValue(matrix, blockWidth, place, visit);
    return describeColumn(column, { rows, missing: missing[i], watch: watches[i], each, skipsFlags });
  });
}
