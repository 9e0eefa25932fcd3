// Fills in a forecast and its split, and refuses what cannot work, from the report alone.

import { findNodeType } from "../../spec/defaults/look-up.js";
import { refuseSplit, SPLITS, timeSplit } from "../../spec/defaults/split.js";
import type { TrainRequest } from "../../spec/job-request.js";
import { unworkable } from "../../spec/problem.js";
import type { DatasetReport, RelationReport } from "../../spec/report.js";
import type { Forecast, ForecastRequest } from "../../spec/requests/forecast.js";
import type { TaskRequest } from "../../spec/requests/task.js";
import { parseDuration } from "../../spec/times.js";
import { relationKey } from "../graph/block.js";
import { MOST_EXAMPLES } from "./examples.js";
import type { RowsReport } from "./path.js";
import { endOfPath, firstSteps, resolvePath } from "./path.js";
import { forecastOf, relationsNamed } from "./rows.js";
import type { TimeSplit } from "./times.js";
import { checkWhere, findTableColumn, holdsNumbers } from "./where-check.js";

/** The column of the examples' times. */
export const EXAMPLE_TIME = "time";
/** A forecast is used after its last part, so it trains on as recent times as it can. */
const SHARES = { train: 0.8, val: 0.1, test: 0.1 };

const refuse = (code: string, field: string, detail: string): Error =>
  unworkable(code, `/task/forecast/${field}`, detail);

const quoted = (names: string[]): string => names.map((name) => `"${name}"`).join(", ");

/** The forecast's table or relation, which has times. */
export function findForecastTable({ nodeTypes, relations }: DatasetReport, name: string): RowsReport {
  const type = nodeTypes.find((known) => known.name === name);
  const named: RowsReport[] = type ? [type] : relationsNamed(relations, name);
  const timed = named.filter(({ time }) => time !== undefined);
  if (timed.length === 1) return timed[0];
  if (timed.length > 1) {
    const keys = quoted((timed as RelationReport[]).map(relationKey));
    throw refuse("ambiguous-table", "table", `Several relations are called "${name}". Name one of ${keys}.`);
  }
  const uploaded = [...nodeTypes, ...relations.filter(({ added }) => !added)];
  const others = uploaded.filter(({ time }) => time !== undefined).map((table) => table.name);
  const choice = others.length > 0 ? `These have times: ${quoted(others)}.` : "None of the dataset's has times.";
  if (named.length === 0)
    throw refuse("unknown-table", "table", `The dataset has no table or relation "${name}". ${choice}`);
  const detail = `"${name}" has no times, so its rows fall in no window. Upload it again with its "time" option set, or name another table. ${choice}`;
  throw refuse("untimed-table", "table", detail);
}

function checkColumn(table: RowsReport, { of, column }: ForecastRequest): void {
  if (of === "count") {
    if (column === undefined) return;
    const detail = `A count is of rows, and takes no column. Remove it; to count the rows that have one, set where to {"${column}": {"not": null}}.`;
    throw refuse("inapplicable-option", "column", detail);
  }
  const numeric = table.columns.filter(holdsNumbers).map(({ name }) => name);
  const choice = numeric.length > 0 ? `Name one of ${quoted(numeric.slice(0, 20))}` : 'Set "of" to "count"';
  if (column === undefined)
    throw refuse("no-column", "column", `A ${of} of "${table.name}" needs task.forecast.column. ${choice}.`);
  const found = findTableColumn(table, column, "/task/forecast/column");
  if (holdsNumbers(found)) return;
  const holds = found.width > 1 ? "vectors" : found.type === "date" ? "dates" : "text";
  throw refuse("unusable-column", "column", `Column "${column}" holds ${holds}, which have no ${of}. ${choice}.`);
}

/** The reference, or the end of a relation, that a `list` ranks: by default the only one that `path` does not start with. */
function listedColumn(report: DatasetReport, table: RowsReport, { column }: ForecastRequest, path: string[]): string {
  const names = firstSteps(report, table).flatMap(({ name }) => (name === path[0] ? [] : name));
  if (column === undefined ? names.length === 1 : names.includes(column)) return column ?? names[0];
  const choice = names.length > 0 ? `Set task.forecast.column to one of ${quoted(names)}` : "Name a table that has two";
  const detail = `A list ranks the values of a reference of "${table.name}", other than the one that leads to the entity. ${choice}.`;
  throw refuse(column === undefined ? "no-column" : "unusable-column", "column", detail);
}

/** Without task.nodeType, the entity is the one that the path ends at, or the only one that the table refers to. */
function entityOf(report: DatasetReport, table: RowsReport, { path, of, column }: ForecastRequest): string {
  if (path) return endOfPath(report, table, path);
  const steps = firstSteps(report, table).filter(({ name }) => of !== "list" || name !== column);
  const types = [...new Set(steps.map(({ type }) => type))];
  if (types.length === 1) return types[0];
  const choice = types.length > 0 ? `such as ${quoted(types)}` : `and "${table.name}" refers to none`;
  const detail = `A forecast needs task.nodeType: the table whose rows it is made for, ${choice}.`;
  throw unworkable("no-node-type", "/task/nodeType", detail);
}

/** A forecast sets its examples' times and targets itself. */
function refuseTimeOptions({ asOf, after, labelDelay, unlabelled }: TaskRequest, window: string): void {
  const conflicts = {
    asOf: asOf === "end" && "would let an example read its own window",
    after: after !== undefined && "does not apply, since a window starts at its example's time",
    labelDelay:
      labelDelay !== undefined && parseDuration(labelDelay) !== parseDuration(window) && `is the window, "${window}"`,
    unlabelled: Boolean(unlabelled?.length) && "does not apply, since task.forecast.where chooses the rows",
  };
  for (const [option, reason] of Object.entries(conflicts))
    if (reason)
      throw unworkable("inapplicable-option", `/task/${option}`, `In a forecast, task.${option} ${reason}. Remove it.`);
}

/** The fields of a task that every forecast fills in. */
export function resolveForecast(
  request: TaskRequest,
  report: DatasetReport,
): { nodeType: string; forecast: Forecast; asOf: "own"; labelDelay: string } {
  const asked: ForecastRequest = forecastOf(request);
  const { of, window, every = window } = asked;
  for (const field of ["window", "every", "active"] as const)
    if (asked[field] !== undefined && parseDuration(asked[field]) === 0)
      throw refuse(
        "invalid-value",
        field,
        `task.forecast.${field} is "${asked[field]}". Give a longer one, such as "30d".`,
      );
  refuseTimeOptions(request, window);
  const table = findForecastTable(report, asked.table);
  const nodeType = findNodeType(report, request.nodeType ?? entityOf(report, table, asked), "/task/nodeType").name;
  const path = resolvePath(report, table, nodeType, asked.path, of === "list" ? asked.column : undefined);
  if (of !== "list") checkColumn(table, asked);
  else if (asked.above !== undefined)
    throw refuse(
      "inapplicable-option",
      "above",
      "A list is no number, and cannot be above one. Remove task.forecast.above.",
    );
  checkWhere(table, asked.where ?? {}, "/task/forecast/where");
  const forecast = {
    ...asked,
    ...(of === "list" && { column: listedColumn(report, table, asked, path) }),
    path,
    every,
  };
  return { nodeType, forecast, asOf: "own", labelDelay: window };
}

/** Always by time. Sizes count examples, which only the job knows. */
export function resolveForecastSplit(request: TrainRequest["split"] = {}): TimeSplit {
  const { kind = request.seed === undefined ? "time" : "random", column = EXAMPLE_TIME } = request;
  if (kind !== "time") {
    const reason = `A forecast is split by time: under a ${kind} split, training windows would overlap the held-out ones or follow them.`;
    throw refuseSplit(`${reason} Remove split.${request.kind ? "kind" : "seed"}.`);
  }
  if (column !== EXAMPLE_TIME)
    throw refuseSplit(`A forecast is split by its own times, not by "${column}". Remove split.column.`);
  const shares = SPLITS.reduce((total, name) => total + (request[name]?.fraction ?? 0), 0);
  if (shares > 1 + 1e-9)
    throw refuseSplit(`The split's fractions add up to ${Number(shares.toPrecision(6))}. Lower them.`);
  if (request.train?.count === 0 || request.train?.fraction === 0)
    throw refuseSplit("The split leaves no example to train on. Raise split.train.");
  const { train, val = { fraction: SHARES.val }, test = { fraction: SHARES.test } } = request;
  const isDated = SPLITS.some((name) => request[name]?.from !== undefined);
  const isCounted = SPLITS.some((name) => request[name]?.count !== undefined);
  if (isCounted && !isDated) return { kind, column, ...(train && { train }), val, test };
  return timeSplit(request, column, MOST_EXAMPLES.train, SHARES, ["example", "made"]) as TimeSplit;
}
