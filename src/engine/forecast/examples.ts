// Which entities are examples at which times. The product of the two is never held, and never walked in full.

import type { SplitName } from "../../spec/defaults/split.js";
import { SPLITS } from "../../spec/defaults/split.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import type { Forecast } from "../../spec/requests/forecast.js";
import { sum } from "../../spec/sums.js";
import { parseDuration } from "../../spec/times.js";
import type { GraphData, NodeSet } from "../graph/data.js";
import { SPLIT_CODES } from "../graph/data.js";
import type { Timeline } from "../graph/timeline.js";
import { nodeSet } from "../graph/whole.js";
import { below, hash, keyOf, uniform } from "../random.js";
import { entityTimeline } from "./aggregate.js";
import type { Period } from "./period.js";
import { periodOf } from "./period.js";
import type { ForecastRows } from "./rows.js";
import { forecastOf, forecastRows, rowTimes } from "./rows.js";
import type { TimeSplit } from "./times.js";
import { checkHistory, firstFrom, forecastTimes, partsOfTimes, showTime } from "./times.js";

/** A part with more examples is thinned to about this many. */
export const MOST_EXAMPLES: Record<SplitName, number> = { train: 1_000_000, val: 50_000, test: 50_000 };

/** Rows recur if this share of the entities that have any have them at several times. */
const RECURRING = 0.2;

export interface ForecastExamples {
  rows: ForecastRows;
  /** The rows that count, by entity: see `rowsWithin`. */
  timeline: Timeline;
  /** One of SPLIT_CODES for each of `forecastTimes`. */
  timeParts: Uint8Array;
  /** Each example's entity, time and split code, by entity and then by time. */
  entities: Int32Array;
  times: Float64Array;
  split: Uint8Array;
  warnings: string[];
}

export interface ForecastPlan extends Pick<TrainSpec, "task" | "split"> {
  /** Every time from the training part's first is trained on, those between the parts too. */
  trainsOnAll?: boolean;
  /** One of SPLIT_CODES for each of `forecastTimes`: the most that a stored model saw of its window. */
  earlierParts?: Uint8Array;
}

/** Places among the times, as [from, to, from, to, …]: rising, apart, and each without its `to`. */
type Ranges = number[];

/** The time at place k has the window (opens[k], closes[k]] on a timeline. */
interface Windows {
  timeline: Timeline;
  opens: Float64Array;
  closes: Float64Array;
}

/** The places whose windows hold a row of the entity. */
function rangesWithRow({ timeline, opens, closes }: Windows, entity: number): Ranges {
  const { starts, ends, times } = timeline;
  const ranges: Ranges = [];
  for (let e = starts[entity]; e < ends[entity]; e++) {
    const from = firstFrom(closes, times[e]);
    const to = firstFrom(opens, times[e]);
    if (from >= to) continue;
    if (ranges.length > 0 && from <= ranges[ranges.length - 1]) ranges[ranges.length - 1] = to;
    else ranges.push(from, to);
  }
  return ranges;
}

function intersection(a: Ranges, b: Ranges): Ranges {
  const both: Ranges = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const from = Math.max(a[i], b[j]);
    const to = Math.min(a[i + 1], b[j + 1]);
    if (from < to) both.push(from, to);
    if (a[i + 1] < b[j + 1]) i += 2;
    else j += 2;
  }
  return both;
}

/**
 * When each entity came to be: at its own time, or in a table without times, with its first row. An inherited time is
 * enough where rows seldom recur, as a line's returns do. It is not for a customer, who has only its store's: one with no
 * order yet would be sure to order.
 */
function birthsOf(nodes: NodeSet, { owners, times }: ForecastRows): Float64Array {
  if (nodes.time !== undefined && !nodes.inheritsTime) return rowTimes(nodes);
  const firsts = new Float64Array(nodes.count).fill(Infinity);
  const lasts = new Float64Array(nodes.count).fill(-Infinity);
  for (let row = 0; row < owners.length; row++) {
    if (owners[row] < 0) continue;
    if (times[row] < firsts[owners[row]]) firsts[owners[row]] = times[row];
    if (times[row] > lasts[owners[row]]) lasts[owners[row]] = times[row];
  }
  if (nodes.time === undefined) return firsts;
  const having = sum(firsts.map((first) => Number(first < Infinity)));
  const recurring = sum(firsts.map((first, entity) => Number(first < lasts[entity])));
  const inherited = rowTimes(nodes);
  return recurring > RECURRING * having ? inherited.map((time, entity) => Math.max(time, firsts[entity])) : inherited;
}

/** Gives the times at which an entity is an example. */
function eligibility(
  nodes: NodeSet,
  forecast: Forecast,
  { rows, timeline }: Pick<ForecastExamples, "rows" | "timeline">,
  times: Float64Array,
): (entity: number) => Ranges {
  const { of, active, window, where } = forecast;
  const shifted = (seconds: number): Float64Array => times.map((time) => time + seconds);
  const births = birthsOf(nodes, rows);
  const needs: Windows[] = [];
  if (of !== "count" && of !== "sum") needs.push({ timeline, opens: times, closes: shifted(parseDuration(window)) });
  if (active !== undefined) {
    const unfiltered = { entities: rows.owners, times: rows.times, values: rows.times };
    const everyRow = of === "count" && !where ? timeline : entityTimeline(nodes.count, unfiltered);
    needs.push({ timeline: everyRow, opens: shifted(-parseDuration(active)), closes: times });
  }
  return (entity) => {
    if (!(births[entity] <= times[times.length - 1])) return [];
    let ranges = [firstFrom(times, births[entity]), times.length];
    for (const need of needs) ranges = intersection(ranges, rangesWithRow(need, entity));
    return ranges;
  };
}

/** The examples at each time. */
function countsByTime(entities: number, times: number, rangesOf: (entity: number) => Ranges): Float64Array {
  const counts = new Float64Array(times + 1);
  for (let entity = 0; entity < entities; entity++) {
    const ranges = rangesOf(entity);
    for (let i = 0; i < ranges.length; i++) counts[ranges[i]] += i % 2 ? -1 : 1;
  }
  for (let k = 1; k < times; k++) counts[k] += counts[k - 1];
  return counts.subarray(0, times);
}

/**
 * Visits each place of the ranges with probability `rate`, by a hash of `key` and its time's key. The places are cut into
 * runs of about 1 / rate, of which only one place each is tried, so the work is in proportion to what is kept.
 */
function thin(ranges: Ranges, rate: number, key: number, timeKeys: Int32Array, visit: (place: number) => void): void {
  const run = Math.floor(1 / rate);
  for (let i = 0; i < ranges.length; i += 2) {
    for (let first = ranges[i] - (ranges[i] % run); first < ranges[i + 1]; first += run) {
      const draws = hash(key, timeKeys[first]);
      const place = first + below(draws, 0, run);
      if (place >= ranges[i] && place < ranges[i + 1] && uniform(draws, 1) < rate * run) visit(place);
    }
  }
}

function strayWarnings(period: Period, { table }: Forecast): string[] {
  const strays = [
    { count: period.early, side: "before", edge: "start", time: period.start },
    { count: period.late, side: "after", edge: "end", time: period.end },
  ];
  return strays
    .filter(({ count }) => count > 0)
    .map(
      ({ count, side, edge, time }) =>
        `${count === 1 ? "1 row" : `${count} rows`} of "${table}" ${count === 1 ? "is" : "are"} dated long ${side} all the others, so the forecast takes the data to ${edge} at ${showTime(time, period)}. Correct those dates if they are mistakes.`,
    );
}

function noExamples({ table, where, column, active }: Forecast, nodeType: string, hasRows: boolean): Error {
  if (hasRows) {
    const advice = active ? "Lengthen task.forecast.active" : "Shorten task.forecast.window, or upload more history";
    const detail = `No "${nodeType}" entity is an example at any time that leaves room for a whole window. ${advice}.`;
    return unworkable("no-examples", "/task/forecast", detail);
  }
  const needs = [`leads to "${nodeType}"`, "has a time", ...(column ? [`has a "${column}"`] : [])];
  const passes = where ? ` and passes ${JSON.stringify(where).slice(0, 200)}` : "";
  const detail = `No row of "${table}" ${needs.join(", ")}${passes}. Check ${where ? "task.forecast.where" : "the table's references and times"}.`;
  return unworkable("no-examples", where ? "/task/forecast/where" : "/task/forecast", detail);
}

/** `idOf` gives an entity's id. Only a `count` or a `sum` has examples whose window is empty. */
export function forecastExamples(
  data: GraphData,
  { task, split, trainsOnAll, earlierParts }: ForecastPlan,
  idOf: (entity: number) => string,
  most = MOST_EXAMPLES,
): ForecastExamples {
  const forecast = forecastOf(task);
  const nodes = nodeSet(data, task.nodeType);
  const rows = forecastRows(data, task);
  const period = periodOf(rows.times, parseDuration(forecast.window));
  checkHistory(period, forecast, split as TimeSplit);
  const times = forecastTimes(period, forecast);
  const timeline = entityTimeline(nodes.count, rows);
  const rangesOf = eligibility(nodes, forecast, { rows, timeline }, times);
  const counts = countsByTime(nodes.count, times.length, rangesOf);
  const hasRows = timeline.ends[nodes.count - 1] > 0;
  if (!hasRows || sum(counts) === 0) throw noExamples(forecast, nodes.name, hasRows);
  const timeParts = partsOfTimes(times, counts, forecast, split as TimeSplit, earlierParts);
  if (trainsOnAll) timeParts.fill(SPLIT_CODES.train, timeParts.indexOf(SPLIT_CODES.train));

  const parts = SPLITS.filter((name) => timeParts.includes(SPLIT_CODES[name])).map((name) => {
    const range = [timeParts.indexOf(SPLIT_CODES[name]), timeParts.lastIndexOf(SPLIT_CODES[name]) + 1];
    return { range, rate: Math.min(1, most[name] / sum(counts.subarray(range[0], range[1]))) };
  });
  const timeKeys = Int32Array.from(times, (time) => keyOf(0, "forecast", Math.round(1000 * time)));
  const entities: number[] = [];
  const places: number[] = [];
  for (let entity = 0; entity < nodes.count; entity++) {
    const ranges = rangesOf(entity);
    if (ranges.length === 0) continue;
    const key = keyOf(0, idOf(entity));
    const keep = (place: number): void => {
      entities.push(entity);
      places.push(place);
    };
    for (const { range, rate } of parts) thin(intersection(ranges, range), rate, key, timeKeys, keep);
  }
  return {
    rows,
    timeline,
    timeParts,
    entities: Int32Array.from(entities),
    times: new Float64Array(places.length).map((_, i) => times[places[i]]),
    split: new Uint8Array(places.length).map((_, i) => timeParts[places[i]]),
    warnings: strayWarnings(period, forecast),
  };
}
