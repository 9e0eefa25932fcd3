// A forecast's times t, and the part of the split that each is in.
//
//   with a window of two steps:   train train train  -  val  -  test test  -  end
//   A time is in no part if its window would reach past the next part's first time.

import type { SplitName } from "../../spec/defaults/split.js";
import { LATER_SHARES, namesHeldOutTimes, refuseSplit, SPLITS } from "../../spec/defaults/split.js";
import type { SplitSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import type { Forecast } from "../../spec/requests/forecast.js";
import { sum } from "../../spec/sums.js";
import { formatTime, parseDuration, parseTime } from "../../spec/times.js";
import { SPLIT_CODES } from "../graph/data.js";
import { firstLater, justAfter } from "../graph/timeline.js";
import type { Period } from "./period.js";

const MOST_TIMES = 1_000_000;
const ROUNDING = 1e-9;
/** In 1971. Smaller times are more likely days or steps than dates. */
const EARLIEST_DATE = 3.2e7;

type Span = Pick<Period, "start" | "end">;
export type TimeSplit = SplitSpec & { kind: "time" };

export const showTime = (time: number, { start, end }: Span): string =>
  formatTime(time, Math.max(-start, end) > EARLIEST_DATE).replace("T00:00:00.000Z", "");

/** The first place of a rising list that holds `time` or more. */
export const firstFrom = (times: Float64Array, time: number): number =>
  firstLater(times, -justAfter(-time), 0, times.length);

/** Rising. The last one's window ends with the data, and none is before its start. */
export function forecastTimes({ start, end }: Span, forecast: Forecast): Float64Array {
  const every = parseDuration(forecast.every);
  const last = end - parseDuration(forecast.window);
  const count = Math.max(0, Math.floor((last - start) / every) + 1) || 0;
  if (count <= MOST_TIMES) return new Float64Array(count).map((_, k) => last - (count - 1 - k) * every);
  const detail = `A step of "${forecast.every}" makes ${count} times of "${forecast.table}", and a forecast may have ${MOST_TIMES}. Lengthen task.forecast.every.`;
  throw unworkable("too-many-times", "/task/forecast/every", detail);
}

const isWanted = (split: TimeSplit, name: SplitName): boolean =>
  split[name]?.count !== 0 && split[name]?.fraction !== 0;

/** The steps from a part's last time to the next part's first. */
const stepsApart = ({ window, every }: Forecast): number =>
  Math.ceil(parseDuration(window) / parseDuration(every) - ROUNDING);

/** Refuses a period that has no room for a window in each part. */
export function checkHistory(span: Span, forecast: Forecast, split: TimeSplit): void {
  const parts = SPLITS.filter((name) => isWanted(split, name)).length;
  const needed = parseDuration(forecast.window) + (parts - 1) * stepsApart(forecast) * parseDuration(forecast.every);
  if (span.end - span.start >= needed) return;
  const has = Number.isNaN(span.end)
    ? `No row of "${forecast.table}" has a time`
    : `The times of "${forecast.table}" run from ${showTime(span.start, span)} to ${showTime(span.end, span)}`;
  const needs = `a window of "${forecast.window}" for each of ${parts} parts, at steps of "${forecast.every}"`;
  const detail = `${has}, which is too little history for ${needs}. Shorten task.forecast.window or every, or upload more history.`;
  throw unworkable("too-little-history", "/task/forecast/window", detail);
}

/**
 * One of SPLIT_CODES for each time, given how many examples each has. Where that would hold out a window that a stored
 * model was trained on `earlier`, the later times are shared out instead, as in splits/later-times.ts.
 */
export function partsOfTimes(
  times: Float64Array,
  counts: Float64Array,
  forecast: Forecast,
  split: TimeSplit,
  earlier?: Uint8Array,
): Uint8Array {
  const wanted = SPLITS.filter((name) => isWanted(split, name));
  const usual = dealTimes(times, counts, forecast, split, wanted);
  const trained = earlier?.lastIndexOf(SPLIT_CODES.train) ?? -1;
  const later = times.length - 1 - trained;
  const overlaps = usual.some((part, k) => k <= trained && part !== SPLIT_CODES.train && part !== SPLIT_CODES.none);
  if (!overlaps || later === 0 || namesHeldOutTimes(split)) return usual;
  const between = wanted.length === SPLITS.length ? stepsApart(forecast) - 1 : 0;
  const fitting = wanted.length === SPLITS.length && later - between < 2 ? wanted.slice(0, -1) : wanted;
  return dealTimes(times, counts, forecast, split, fitting, Math.max(1, Math.floor((later - between) / LATER_SHARES)));
}

/** A part takes whole times: at least one, and if it is held out, no more than `mostHeld` once it has an example. */
function dealTimes(
  times: Float64Array,
  counts: Float64Array,
  forecast: Forecast,
  split: TimeSplit,
  wanted: SplitName[],
  mostHeld = Infinity,
): Uint8Array {
  const apart = stepsApart(forecast);
  const usable = sum(counts) * (1 - ((wanted.length - 1) * (apart - 1)) / times.length);
  const takesAll = sum(SPLITS.map((name) => split[name]?.fraction ?? 0)) > 1 - ROUNDING;
  const parts = new Uint8Array(times.length);
  let last = times.length - 1;
  for (const name of wanted.toReversed()) {
    const { from, count, fraction = Infinity } = split[name] ?? {};
    const earliest = typeof from === "string" ? (parseTime(from) ?? Number.NaN) : (from ?? -Infinity);
    const size = count ?? (name === "train" && takesAll ? Infinity : fraction * usable);
    let first = last + 1;
    let taken = 0;
    const hasRoom = (): boolean =>
      taken + counts[first - 1] / 2 < size && (name === "train" || last + 1 - first < mostHeld);
    while (first > 0 && times[first - 1] >= earliest && (taken === 0 || hasRoom())) taken += counts[--first];
    if (taken === 0) throw emptyPart(name, times, last, forecast, from);
    parts.fill(SPLIT_CODES[name], first, last + 1);
    last = first - apart;
  }
  return parts;
}

function emptyPart(
  name: SplitName,
  times: Float64Array,
  last: number,
  forecast: Forecast,
  from?: string | number,
): Error {
  const rule = `A part's windows of "${forecast.window}" end by the next part's first time, or by the end of the data`;
  if (from === undefined || last < 0)
    return refuseSplit(
      `The "${name}" part would have no examples. ${rule}. Hold out less, shorten task.forecast.window, or upload more history.`,
    );
  const latest = showTime(times[last], { start: times[0], end: times[last] });
  return refuseSplit(
    `No example is as late as split.${name}.from, "${from}". ${rule}, so its last time is ${latest}. Give an earlier one.`,
  );
}
