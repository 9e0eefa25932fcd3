// What a list forecast's task says.

import type { TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import type { DatasetReport } from "../../../spec/report.js";
import type { Forecast } from "../../../spec/requests/forecast.js";
import { FORECAST_OPTIONS } from "../../../spec/requests/forecast.js";
import type { TaskRequest, TaskSpec } from "../../../spec/requests/task.js";
import { ITEM_OPTIONS, TIME_OPTIONS } from "../../../spec/requests/task.js";
import { firstSteps } from "../../forecast/path.js";
import { findForecastTable, resolveForecast } from "../../forecast/resolve.js";
import { checkMetric } from "../../targets/defaults.js";

export const LIST_KIND = "list-forecast";
export const LIST_METRICS = ["ndcg_20", "recall_20", "map_20", "loss"];
export const LIST_OPTIONS = { ...FORECAST_OPTIONS, ...ITEM_OPTIONS, asOf: TIME_OPTIONS.asOf };

export type ListSpec = TaskSpec & { forecast: Forecast; itemType: string; repeats: boolean };

export const listTask = ({ task }: Pick<TrainSpec, "task">): ListSpec => task as ListSpec;

export function resolveListTask(request: TaskRequest, report: DatasetReport): ListSpec {
  if (request.forecast?.of !== "list") {
    const detail = `A ${LIST_KIND} task needs a task.forecast whose "of" is "list". Give one, or leave out task.kind.`;
    throw unworkable("task-mismatch", "/task/forecast", detail);
  }
  const { nodeType, forecast, asOf } = resolveForecast(request, report);
  const [{ type: itemType }] = firstSteps(report, findForecastTable(report, forecast.table)).filter(
    ({ name }) => name === forecast.column,
  );
  if ((request.itemType ?? itemType) !== itemType) {
    const detail = `Column "${forecast.column}" refers to "${itemType}", not "${request.itemType}". Remove task.itemType, or change task.forecast.column.`;
    throw unworkable("conflicting-options", "/task/itemType", detail);
  }
  const metric = checkMetric(request.metric ?? LIST_METRICS[0], LIST_KIND, LIST_METRICS);
  return { kind: LIST_KIND, nodeType, itemType, forecast, repeats: request.repeats ?? true, asOf, metric };
}
