// The examples on which two models can be compared: those of the test part that are new to both.

import type { Scores } from "../../../spec/job-result.js";
import { formatTime } from "../../../spec/times.js";
import { rowsUpTo } from "../../graph/block.js";
import { isNumberColumn } from "../../graph/columns/cells.js";
import { readTimes } from "../../graph/columns/times.js";
import { type Columns, SPLIT_CODES } from "../../graph/data.js";
import type { LoadedModel } from "../predictor.js";

export interface UnseenExamples {
  count: number;
  /** Of a classification: how many are outside its commonest class, or have another set of labels than the commonest. */
  rarer?: number;
  /** Where examples have times: these are all later than this. */
  after?: string;
  /** The job's dataset would show a model the answers, so both are to be loaded on the compared model's. */
  needsEarlierDataset?: boolean;
  /** Of the answers that a model serves. It awaits `pause` between questions. */
  score(model: LoadedModel, pause: () => Promise<void>): Promise<Scores>;
}

export interface Timing {
  times: Float64Array;
  isDate: boolean;
  /** How long after its time a target is known. */
  delay: number;
}

export interface UnseenRows {
  rows: Int32Array;
  after?: string;
}

/** Validation shapes a model too: it picks the epoch, the calibration and the threshold. */
export const shapesModel = (part: number): boolean => part === SPLIT_CODES.train || part === SPLIT_CODES.val;

export function timingOf(table: Columns & { count: number }, column?: string, delay = 0): Timing | undefined {
  const times = column === undefined ? undefined : readTimes(table, column);
  return times && { times, isDate: !isNumberColumn(table, column ?? ""), delay };
}

/**
 * The test rows of `parts` that no model has `seen`. With times, they are later than the moment at which the last target
 * that shaped a model became known, so that none shares a stretch of the future with it.
 */
export function unseenRows(parts: Uint8Array, seen: Uint8Array, timing?: Timing): UnseenRows {
  const rows = rowsUpTo(parts.length).filter((row) => parts[row] === SPLIT_CODES.test && !shapesModel(seen[row]));
  if (!timing) return { rows };
  const { times, isDate, delay } = timing;
  const isUsed = (row: number): boolean =>
    Number.isFinite(times[row]) && (shapesModel(parts[row]) || shapesModel(seen[row]));
  const known = delay + times.reduce((last, time, row) => (isUsed(row) ? Math.max(last, time) : last), -Infinity);
  return { rows: rows.filter((row) => times[row] > known), after: formatTime(known, isDate) };
}
