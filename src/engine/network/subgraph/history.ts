// Counts and sums over a node's past, from the by-time index. They are written as they are, and scaled afterwards.

import type { Pairs } from "../../graph/pairs.js";
import type { Timeline } from "../../graph/timeline.js";
import { firstLater } from "../../graph/timeline.js";
import type { HiddenPairs, SubgraphRows } from "../../samplers/subgraph.js";
import { hiddenSource, pastOf } from "../../samplers/subgraph.js";
import type { Clock } from "./description.js";
import type { IndexedChannel, IndexedGraph } from "./graph.js";
import { pastWidth, targetPastWidth } from "./layout.js";
/** A matrix that is written a few columns at a time. NaN stands for "none", and becomes the mean. */
export interface Sheet {
  values: Float32Array;
  width: number;
  /** The first column that is still free. */
  column: number;
}

/** By group: the time that it reads the graph at, and the time before which examples' targets are known. */
export interface GroupTimes {
  times: Float64Array;
  knownBefore: Float64Array;
  hidden?: HiddenPairs;
}

export const logAge = (age: number, { tick, span }: Clock): number => Math.log1p(Math.min(age, span) / tick);

/** As asinh, which is several times slower: about linear near 0, and a logarithm beyond. */
export const signedLog = (value: number): number => (value < 0 ? -Math.log1p(-value) : Math.log1p(value));

/** The total of value `c` over a node's entries from `first` up to `end`. */
const totalTo = ({ totals, width }: Timeline, first: number, end: number, c: number): number =>
  end > first ? totals[(end - 1) * width + c] : 0;

/** How many targets are known, their sums, their means, and with `last` the latest ones. `from` is their place among the values. */
function writeTargets(
  timeline: Timeline,
  first: number,
  end: number,
  from: number,
  last: boolean,
  less: Float64Array,
  into: Float32Array,
  start: number,
): void {
  let at = start;
  const known = totalTo(timeline, first, end, from) - less[from];
  into[at++] = Math.log1p(known);
  for (let c = from + 1; c < timeline.width; c++) {
    const total = totalTo(timeline, first, end, c);
    into[at++] = signedLog(total - less[c]);
    into[at++] = known > 0 ? (total - less[c]) / known : Number.NaN;
    if (last) into[at++] = end > first ? total - totalTo(timeline, first, end - 1, c) : Number.NaN;
  }
}

/** Each row's own earlier targets. */
export function writeEarlierTargets(
  timeline: Timeline,
  rows: SubgraphRows,
  { knownBefore }: GroupTimes,
  sheet: Sheet,
): void {
  const { firsts, lasts } = pastOf(timeline, rows, knownBefore);
  const none = new Float64Array(timeline.width);
  for (let i = 0; i < firsts.length; i++)
    writeTargets(timeline, firsts[i], lasts[i], 0, true, none, sheet.values, i * sheet.width + sheet.column);
  sheet.column += targetPastWidth(timeline.width, true);
}

/** Each row's past in one channel, without its group's hidden pair. Gives the rows' degrees. With no `sheet`, that is all. */
export function writePast(
  graph: IndexedGraph,
  channel: IndexedChannel,
  rows: SubgraphRows,
  { times, knownBefore, hidden }: GroupTimes,
  sheet?: Sheet,
): Float32Array {
  const { timeline, aged, summed, target } = channel;
  const { clock, timed } = graph.history;
  const windows = aged ? clock.windows : [];
  const { firsts, lasts } = pastOf(timeline, rows, times);
  const degrees = new Float32Array(firsts.length);
  const less = new Float64Array(summed + target);

  for (let i = 0; i < firsts.length; i++) {
    const group = rows.groups[i];
    const first = firsts[i];
    const end = lasts[i];
    let count = end - first;
    const partner = hidden && count > 0 ? hiddenSource(channel, hidden, rows.nodes[i], group) : -1;
    if (partner >= 0) {
      for (const row of graph.rowsBetween(channel, partner, rows.nodes[i])) {
        graph.valuesOf(channel)(row, less);
        count--;
      }
    }
    degrees[i] = count;

    if (sheet) {
      const into = sheet.values;
      const time = times[group];
      let at = i * sheet.width + sheet.column;
      into[at++] = Math.log1p(count);
      if (aged) {
        into[at++] = logAge(count > 0 ? time - timeline.times[end - 1] : Infinity, clock);
        into[at++] = count > 0 ? logAge(time - timeline.times[first], clock) : 0;
      }
      for (let c = 0; c < summed; c++) {
        const total = count > 0 ? totalTo(timeline, first, end, c) - less[c] : 0;
        into[at++] = signedLog(total);
        into[at++] = count > 0 ? signedLog(total / count) : Number.NaN;
      }
      // The windows shrink, so each starts where the one before it did, or later.
      for (let w = 0, since = first; w < windows.length; w++, at += 1 + summed) {
        since = firstLater(timeline.times, time - windows[w], since, end);
        if (since === end) continue;
        into[at] = Math.log1p(end - since);
        for (let c = 0; c < summed; c++)
          into[at + 1 + c] = signedLog(totalTo(timeline, first, end, c) - totalTo(timeline, first, since, c));
      }
      if (target > 0) {
        const knownEnd = timed ? firstLater(timeline.times, knownBefore[group], first, end) : end;
        writeTargets(timeline, first, knownEnd, summed, timed, less, into, at);
      }
    }
    if (partner >= 0) less.fill(0);
  }
  if (sheet) sheet.column += pastWidth(channel, graph.history);
  return degrees;
}

/** The earlier edges between each example's own two nodes: their number, the last one's age, and their values' sums. */
export function writePairPast(
  graph: IndexedGraph,
  channel: IndexedChannel,
  { sources, destinations }: Pairs,
  { times, knownBefore }: GroupTimes,
  sheet: Sheet,
): void {
  const { summed, target, forward } = channel;
  const timeOf = graph.timeOf(channel.table);
  const addValues = graph.valuesOf(channel);
  const values = new Float64Array(summed + target);
  const totals = new Float64Array(summed + target);
  const turned = !forward && channel.src === channel.dst;
  for (let i = 0; i < sources.length; i++) {
    let count = 0;
    let last = -Infinity;
    totals.fill(0);
    // Between two types, the turned channel holds the same rows as the other.
    const rows = forward || turned ? graph.rowsBetween(channel, sources[i], destinations[i]) : [];
    for (const row of rows) {
      const time = timeOf(row);
      if (!(time < times[i])) continue;
      count++;
      last = Math.max(last, time);
      addValues(row, values.fill(0));
      for (let c = 0; c < (time < knownBefore[i] ? totals.length : summed); c++) totals[c] += values[c];
    }
    const at = i * sheet.width + sheet.column;
    sheet.values.set([Math.log1p(count), logAge(times[i] - last, graph.history.clock), ...totals.map(signedLog)], at);
  }
  sheet.column += 2 + summed + target;
}
