// What planning can tell of a forecast's examples from the dataset's report, before a job makes them.

import { findNodeType } from "../../../spec/defaults/look-up.js";
import type { SplitSpec } from "../../../spec/job-spec.js";
import { Problem, unworkable } from "../../../spec/problem.js";
import type { DatasetReport } from "../../../spec/report.js";
import type { TaskSpec } from "../../../spec/requests/task.js";
import { parseDuration } from "../../../spec/times.js";
import { MOST_EXAMPLES } from "../../forecast/examples.js";
import { findForecastTable, resolveForecast } from "../../forecast/resolve.js";
import { forecastOf } from "../../forecast/rows.js";
import type { TimeSplit } from "../../forecast/times.js";
import { checkHistory } from "../../forecast/times.js";

type Task = Pick<TaskSpec, "nodeType" | "forecast">;

/** Entities come into being over time, and the latest times are held out. */
const TRAINED_SHARE = 0.5;
/** For a report that has no period. */
const USUAL_TIMES = 12;

/** Roughly the number of training examples. */
export function expectedExamples(report: DatasetReport, task: Task, split?: SplitSpec): number {
  const { of, table, window, every, active } = forecastOf(task);
  const { count: rows, period } = findForecastTable(report, table);
  const steps = (seconds: number): number => Math.ceil(seconds / parseDuration(every));
  const times = period ? Math.max(1, steps(period.span - parseDuration(window))) : USUAL_TIMES;
  const bounds = [findNodeType(report, task.nodeType, "/dataset").count * times];
  // A row makes its entity an example at only so many times.
  if (active !== undefined) bounds.push(rows * steps(parseDuration(active)));
  if (of !== "count" && of !== "sum") bounds.push(rows * steps(parseDuration(window)));
  const asked = split?.kind === "time" ? split.train?.count : undefined;
  return Math.max(1, Math.min(Math.ceil(TRAINED_SHARE * Math.min(...bounds)), asked ?? Infinity, MOST_EXAMPLES.train));
}

/** Refuses what the report already shows to be too short. The job leaves stray dates out, and checks again. */
export function checkReportedHistory(report: DatasetReport, task: Task, split: TimeSplit): void {
  const forecast = forecastOf(task);
  const { period } = findForecastTable(report, forecast.table);
  if (period) checkHistory({ start: period.earliest, end: period.latest }, forecast, split);
}

/** Refuses a dataset that lacks what a model's forecast reads. */
export function checkForecastDataset(task: TaskSpec, report: DatasetReport): void {
  try {
    resolveForecast(task, report);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const [fault] = error.message.split(/(?<=\.) /);
    const detail = `The model's forecast does not fit this dataset. ${fault} Use a dataset like the one that it was trained on.`;
    throw unworkable("forecast-mismatch", "/dataset", detail);
  }
}
