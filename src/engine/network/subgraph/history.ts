// Counts and sums over a node's past, from the by-time index. They are written as they are, and scaled afterwards.

import type { Pairs } from "../../graph/pairs.js";
import type { Timeline } from "../../graph/timeline.js";
import type { HistoryArguments, Sheet } from "../../native/sheet-binding.js";
import type { Past } from "../../native/timeline-binding.js";
import type { HiddenPairs, SubgraphRows } from "../../samplers/subgraph.js";
import { hiddenSource, pastOf } from "../../samplers/subgraph.js";
import type { IndexedChannel, IndexedGraph } from "./graph.js";
import { pastWidth, targetPastWidth } from "./layout.js";
import type { Occlusion } from "./occlusion.js";
import { keptRows } from "./occlusion.js";
import { logAge, sheetLoops, signedLog, writeTargets } from "./sheet-loops.js";

/** By group: the time that it reads the graph at, and the time before which examples' targets are known. */
export interface GroupTimes {
  times: Float64Array;
  knownBefore: Float64Array;
  hidden?: HiddenPairs;
  without?: Occlusion[];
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

/** Adds up the entries between each group's hidden pair. */
function hiddenEntries(
  graph: IndexedGraph,
  channel: IndexedChannel,
  { nodes, groups }: SubgraphRows,
  { firsts, lasts }: Past,
  pairs?: HiddenPairs,
): Pick<HistoryArguments, "hidden" | "hiddenRows"> {
  const width = channel.summed + channel.target;
  const less = new Float64Array(width + 1);
  if (!pairs) return { hidden: less };
  const hidden = [...less];
  const hiddenRows = new Int32Array(nodes.length);
  for (let i = 0; i < nodes.length; i++) {
    const partner = lasts[i] > firsts[i] ? hiddenSource(channel, pairs, nodes[i], groups[i]) : -1;
    if (partner < 0) continue;
    const between = graph.rowsBetween(channel, partner, nodes[i]);
    less.fill(0);
    for (const row of between) graph.valuesOf(channel)(row, less);
    less[width] = between.length;
    hiddenRows[i] = hidden.length / less.length;
    hidden.push(...less);
  }
  return { hidden: Float64Array.from(hidden), hiddenRows };
}

/** Each row's past in one channel, without its group's hidden pair. Gives the rows' degrees. With no `sheet`, that is all. */
export function writePast(
  graph: IndexedGraph,
  channel: IndexedChannel,
  rows: SubgraphRows,
  { times, knownBefore, hidden: pairs }: GroupTimes,
  sheet?: Sheet,
): Float32Array {
  const { timeline, aged, summed, target } = channel;
  const { clock, timed } = graph.history;
  const { firsts, lasts } = pastOf(timeline, rows, times);
  const { hidden, hiddenRows } = hiddenEntries(graph, channel, rows, { firsts, lasts }, pairs);
  const width = summed + target;
  const degrees = new Float32Array(firsts.length);
  for (let i = 0; i < degrees.length; i++)
    degrees[i] = lasts[i] - firsts[i] - (hiddenRows ? hidden[hiddenRows[i] * (width + 1) + width] : 0);
  if (!sheet) return degrees;
  sheetLoops().writeHistories({
    firsts,
    lasts,
    groups: rows.groups,
    groupTimes: times,
    knownBefore,
    times: timeline.times,
    totals: timeline.totals,
    summed,
    target,
    aged,
    timed,
    hidden,
    hiddenRows,
    clock,
    sheet,
  });
  sheet.column += pastWidth(channel, graph.history);
  return degrees;
}

/** The earlier edges between each example's own two nodes: their number, the last one's age, and their values' sums. */
export function writePairPast(
  graph: IndexedGraph,
  channel: IndexedChannel,
  { sources, destinations }: Pairs,
  { times, knownBefore, without }: GroupTimes,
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
    for (const row of keptRows(graph.history, channel.table, rows, without?.[i])) {
      const time = timeOf(row);
      if (!(time < times[i])) continue;
      count++;
      last = Math.max(last, time);
      addValues(row, values.fill(0));
      for (let c = 0; c < (time < knownBefore[i] ? totals.length : summed); c++) totals[c] += values[c];
    }
    let at = i * sheet.width + sheet.column;
    sheet.values[at++] = Math.log1p(count);
    sheet.values[at++] = logAge(times[i] - last, graph.history.clock);
    for (const total of totals) sheet.values[at++] = signedLog(total);
  }
  sheet.column += 2 + summed + target;
}
