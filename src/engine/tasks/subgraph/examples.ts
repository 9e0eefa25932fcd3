// Examples that each read a subgraph: when they read it, and which of them can be judged.

import { LABEL_SEPARATOR } from "../../../spec/cells.js";
import { SPLITS } from "../../../spec/defaults/split.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import type { ColumnTask, TaskRequest } from "../../../spec/requests/task.js";
import { sum } from "../../../spec/sums.js";
import { parseDuration, timeFormatter } from "../../../spec/times.js";
import { relationKey } from "../../graph/block.js";
import { isNumberColumn, readCells } from "../../graph/columns/cells.js";
import { numberWidth } from "../../graph/columns/selection.js";
import type { GraphData, NodeSet } from "../../graph/data.js";
import { pairsOf } from "../../graph/pairs.js";
import { justAfter } from "../../graph/timeline.js";
import { nodeSet, wholeGraph } from "../../graph/whole.js";
import { readsEdges } from "../../models/create.js";
import { timeColumns } from "../../network/subgraph/fit.js";
import type { Query } from "../../network/subgraph/inputs.js";
import { lastTimeOf } from "../../network/subgraph/source.js";
import { asTable, timesOf } from "../../network/subgraph/table.js";
import { pick } from "../../ranks/share.js";
import type { Split } from "../../splits/nodes.js";
import { targetNames } from "../../targets/defaults.js";
import type { PreviousTargets } from "../../targets/last-baseline.js";
import type { GraphWithIds } from "../dataset.js";
import { isTimed, isTooEarly, tooEarly } from "./defaults.js";
export interface ExampleRows {
  /** The table that has their targets. */
  table: NodeSet;
  /** Each example's one or two nodes. */
  ends: Int32Array[];
  types: string[];
  /** Their own times, where the data has any, whether or not they are read as of them. */
  times?: Float64Array;
  /** Where a node is an example many times. */
  previous?(): PreviousTargets;
}

/** When an example of this time reads the graph, and the time before which it knows other examples' targets. */
export function readingTimes(task: TaskRequest, time: number, asOf?: number): [time: number, knownBefore: number] {
  if (!isTimed(task)) return [Infinity, Infinity];
  const after = parseDuration(task.after);
  const delay = parseDuration(task.labelDelay);
  if (asOf === undefined) return [time + after, time - delay];
  // However late it is asked about, an example never reads its own target.
  return [asOf, Math.min(asOf - after - delay, Number.isNaN(time) ? Infinity : time)];
}

export const timeLists = (pairs: [number, number][]): Pick<Query, "times" | "knownBefore"> => ({
  times: Float64Array.from(pairs, ([time]) => time),
  knownBefore: Float64Array.from(pairs, ([, before]) => before),
});

export function queryOf(task: TaskRequest, { ends, times }: ExampleRows, items: Int32Array): Query {
  const pairs = Array.from(items, (row) => readingTimes(task, times?.[row] ?? Number.NaN));
  return {
    ends: ends.map((nodes) => pick(nodes, items)),
    ...timeLists(pairs),
    rows: items,
  };
}

/** `strata`, without the examples that have no time, or that `after` takes past the end of the data. */
export function judgedStrata(strata: Int32Array, spec: TrainSpec, data: GraphData, { times }: ExampleRows): Int32Array {
  if (!isTimed(spec.task) || !times) return strata;
  const after = parseDuration(spec.task.after);
  const end = lastTimeOf(data, { times: timeColumns(data, spec), relations: data.relations }, [
    ...data.relations.keys(),
  ]);
  const kept = strata.map((stratum, row) => (times[row] + after <= (after > 0 ? end : Infinity) ? stratum : -1));
  if (kept.some((stratum) => stratum >= 0) || after === 0) return kept;
  const detail = `task.after is "${spec.task.after}", which takes every example past the end of the data. Shorten it.`;
  throw unworkable("no-labels", "/task/after", detail);
}

/** Refuses examples of which hardly any has an edge at its time. */
export function checkLinked(spec: TrainSpec, data: GraphData, rows: ExampleRows, split: Split): void {
  // A forecast may well be about entities that have no rows yet.
  if (spec.task.forecast) return;
  if (!isTimed(spec.task) || !readsEdges(spec.model) || data.relations.every(({ count }) => count === 0)) return;
  const columns = timeColumns(data, spec);
  const timesIn = (table: NodeSet): Float64Array | undefined =>
    columns[table.name] === undefined ? undefined : timesOf(table, columns[table.name]);
  const nodeTimes = new Map(data.nodeTypes.map((nodes) => [nodes.name, timesIn(nodes)]));
  const earliest = new Map(
    rows.types.map((type) => [type, new Float64Array(nodeSet(data, type).count).fill(Infinity)]),
  );
  const strict = rows.ends.length > 1;
  for (const [r, relation] of data.relations.entries()) {
    const made = timesIn(asTable(relation, relationKey(relation)));
    const { sources, destinations } = pairsOf(wholeGraph(data).relations[r]);
    const note = (type: string, nodes: Int32Array, otherType: string, others: Int32Array): void => {
      const firsts = earliest.get(type);
      const otherTimes = nodeTimes.get(otherType);
      for (let e = 0; firsts && e < nodes.length; e++) {
        const edge = made?.[e] ?? -Infinity;
        const time = Math.max(strict ? justAfter(edge) : edge, otherTimes?.[others[e]] ?? -Infinity);
        if (time < firsts[nodes[e]]) firsts[nodes[e]] = time;
      }
    };
    note(relation.dst, destinations, relation.src, sources);
    note(relation.src, sources, relation.dst, destinations);
  }
  const after = parseDuration(spec.task.after);
  const isLinked = (row: number): boolean =>
    rows.types.some(
      (type, end) => (earliest.get(type)?.[rows.ends[end][row]] ?? Infinity) <= (rows.times?.[row] ?? 0) + after,
    );
  const linked = sum(SPLITS.map((name) => split[name].filter(isLinked).length));
  const count = sum(SPLITS.map((name) => split[name].length));
  if (isTooEarly(linked, count)) throw tooEarly(linked, count);
}

/** The rows of the split's CSV file. `idHeaders` name the examples' nodes. */
export function* exampleLines(
  dataset: GraphWithIds,
  task: ColumnTask,
  rows: ExampleRows,
  split: Split,
  idHeaders: string[],
  timeColumn?: string,
): Generator<string[]> {
  const { table, ends, types, times } = rows;
  const ids = types.map((type) => dataset.ids(type));
  const isDate = Boolean(table.times?.some(({ name }) => name === timeColumn));
  const isScalar = (column: string): boolean => !isNumberColumn(table, column) || numberWidth(table, column) === 1;
  const targets = times
    ? targetNames(task)
        .filter(isScalar)
        .map((column) => readCells(table, column))
    : [];
  const targetOf = (row: number): string =>
    targets.length === 1
      ? (targets[0].names[targets[0].codes[row]] ?? "")
      : targets.map(({ names, codes }) => names[codes[row]] ?? "").join(LABEL_SEPARATOR);
  yield times ? [...idHeaders, "time", "split", "target"] : [...idHeaders, "split"];
  const format = timeFormatter(isDate);
  for (const name of SPLITS)
    for (const row of split[name]) {
      const cells: string[] = [];
      for (let end = 0; end < ends.length; end++) cells.push(ids[end].idOf(ends[end][row]));
      if (times) cells.push(format(times[row]), name, targetOf(row));
      else cells.push(name);
      yield cells;
    }
}
