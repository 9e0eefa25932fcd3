// A forecast of a number is a node task on a table of labels that the job makes itself.

import { findNodeType } from "../../../spec/defaults/look-up.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import type { ColumnReport, DatasetReport, NodeTypeReport } from "../../../spec/report.js";
import type { ColumnTask, TaskRequest, TaskSpec } from "../../../spec/requests/task.js";
import { forecastLabels, targetName } from "../../forecast/labels.js";
import { EXAMPLE_TIME, findForecastTable, resolveForecast, resolveForecastSplit } from "../../forecast/resolve.js";
import { forecastOf } from "../../forecast/rows.js";
import { whereWarnings } from "../../forecast/where-check.js";
import { rowsUpTo } from "../../graph/block.js";
import type { NodeSet } from "../../graph/data.js";
import { SPLIT_CODES } from "../../graph/data.js";
import { timesOf } from "../../network/subgraph/table.js";
import { splitNodes } from "../../splits/nodes.js";
import { viewArray } from "../../storage/arrays.js";
import type { ColumnLevel } from "../../targets/defaults.js";
import { resolveColumnTask } from "../../targets/defaults.js";
import { chooseLoss } from "../../targets/loss-defaults.js";
import { askNodes } from "../comparison/questions.js";
import type { Defaults, Examples, TaskSetting } from "../definition.js";
import { lastSeenTime } from "../forecast/identity.js";
import { checkReportedHistory, expectedExamples } from "../forecast/report.js";
import { subgraphDefaults } from "../subgraph/defaults.js";
import { prepareSubgraphExamples } from "../subgraph/prepare.js";
import { nodeHead } from "./timed.js";

/** The table of labels, as a report would show it. */
function labelsReport(report: DatasetReport, task: Pick<TaskSpec, "nodeType" | "forecast">): NodeTypeReport {
  const forecast = forecastOf(task);
  const holds: Pick<ColumnReport, "type" | "numbers" | "distinct"> =
    forecast.above === undefined ? { type: "number", numbers: "fractions" } : { type: "category", distinct: 2 };
  const name = targetName(forecast);
  return {
    name: findNodeType(report, task.nodeType, "/task/nodeType").name,
    count: expectedExamples(report, task),
    label: name,
    columns: [{ name, width: 1, missing: 0, ...holds }],
  };
}

export function resolveForecastTask(
  request: TaskRequest,
  report: DatasetReport,
  level: ColumnLevel,
  adapts: boolean,
): ColumnTask {
  const filled = resolveForecast(request, report);
  const { of, above, table, column } = filled.forecast;
  const kind = above === undefined ? "node-regression" : "node-classification";
  if (of === "list" || (request.kind ?? kind) !== kind) {
    const what = of === "list" ? "of a list" : `${above === undefined ? "without" : "with"} task.forecast.above`;
    throw unworkable("task-mismatch", "/task/kind", `A forecast ${what} is no ${request.kind}. Remove task.kind.`);
  }
  const target = targetName(filled.forecast);
  if ([request.target ?? target].flat().join() !== target) {
    const detail = `A forecast makes its own target, "${target}". Remove task.target, or task.forecast.`;
    throw unworkable("conflicting-options", "/task/target", detail);
  }
  const summed = findForecastTable(report, table).columns.find(({ name }) => name === column);
  const isAmount = of === "count" || (of === "sum" && summed?.amounts !== undefined);
  const loss = above === undefined && isAmount && adapts && { loss: chooseLoss(request, true) };
  // An aggregate of −1 is no code for "unknown".
  const task = { ...loss, ...request, ...filled, kind, target, unlabelled: [] };
  return resolveColumnTask(task, labelsReport(report, filled), level, adapts);
}

export function forecastDefaults(request: TrainRequest, task: ColumnTask, report: DatasetReport): Defaults {
  const split = resolveForecastSplit(request.split);
  checkReportedHistory(report, task, split);
  const { table, where } = forecastOf(task);
  const trainCount = expectedExamples(report, task, split);
  const { chosen, warnings } = subgraphDefaults(request, { report, task, split, trainCount });
  return { chosen, warnings: [...whereWarnings(findForecastTable(report, table), where), ...warnings] };
}

export function prepareForecast(spec: TrainSpec, setting: TaskSetting): Examples {
  const { graph } = setting.dataset;
  const { nodeType: name } = spec.task;
  const ids = setting.dataset.ids(name);
  const plan = { ...spec, trainsOnAll: setting.trainsOnAll, earlierParts: setting.earlierParts };
  const { labels, previous, timeParts, warnings } = forecastLabels(graph, plan, (entity) => ids.idOf(entity));
  const nodeTypes = graph.nodeTypes.map((nodes) => (nodes.name === name ? { ...nodes, labels } : nodes));
  const dataset = { ...setting.dataset, graph: { ...graph, nodeTypes } };
  const table: NodeSet = { ...labels, name };
  const rows = {
    table,
    types: [name],
    ends: [viewArray(labels.nodes, Int32Array)],
    times: timesOf(table, EXAMPLE_TIME),
    previous: () => ({ table: { ...previous, name, count: table.count }, rows: rowsUpTo(table.count) }),
  };
  const examples = prepareSubgraphExamples(spec, { ...setting, dataset }, rows, {
    items: "nodes",
    idHeaders: ["id"],
    head: nodeHead,
    split: (_, strata) => splitNodes(table, strata, { kind: "given" }),
    ask: askNodes(ids, rows.ends[0], rows.times),
  });
  return {
    ...examples,
    parts: timeParts,
    unseen(seen) {
      const last = lastSeenTime(setting.dataset, spec.task, seen);
      return examples.unseen(Uint8Array.from(rows.times, (time) => SPLIT_CODES[time <= last ? "train" : "none"]));
    },
    build(trained, options) {
      const task = examples.build(trained, options);
      return { ...task, warnings: () => [...warnings, ...task.warnings()] };
    },
  };
}
