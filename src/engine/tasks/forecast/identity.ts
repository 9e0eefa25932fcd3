// What a forecast model has seen, for a job that starts from it. The times move whenever the data grows, so that no
// example ever comes back as it was: what is followed is each time, by the windows that overlap its own.

import { createHash } from "node:crypto";
import type { TaskSpec } from "../../../spec/requests/task.js";
import { parseDuration } from "../../../spec/times.js";
import { forecastExamples } from "../../forecast/examples.js";
import { forecastPeriod } from "../../forecast/period.js";
import { forecastOf } from "../../forecast/rows.js";
import { firstFrom, forecastTimes } from "../../forecast/times.js";
import { shapesModel } from "../comparison/unseen.js";
import type { GraphWithIds } from "../dataset.js";
import type { ExampleIdentity } from "../definition.js";

const timesOf = ({ graph }: GraphWithIds, task: TaskSpec): Float64Array =>
  forecastTimes(forecastPeriod(graph, task), forecastOf(task));

export const FORECAST_IDENTITY: ExampleIdentity = {
  count: (dataset, task) => timesOf(dataset, task).length,
  match(from, to, task) {
    const window = parseDuration(forecastOf(task).window);
    const now = timesOf(to, task);
    // The last window that starts before this one ends.
    return Int32Array.from(timesOf(from, task), (time) => firstFrom(now, time + window) - 1);
  },
  digest: (dataset, task) => createHash("sha256").update(timesOf(dataset, task)).digest("hex"),
  redraw: (dataset, spec) => forecastExamples(dataset.graph, spec, dataset.ids(spec.task.nodeType).idOf).timeParts,
};

/** The last time whose window overlaps one that shaped a model. `seen` has one of SPLIT_CODES for each time. */
export const lastSeenTime = (dataset: GraphWithIds, task: TaskSpec, seen: Uint8Array): number =>
  timesOf(dataset, task)[seen.findLastIndex(shapesModel)] ?? -Infinity;
