// A forecast of a number, as the table of labels that its user would otherwise have made.

import { unworkable } from "../../spec/problem.js";
import type { Forecast } from "../../spec/requests/forecast.js";
import { parseDuration } from "../../spec/times.js";
import { exactCopyOf, isNumberColumn } from "../graph/columns/cells.js";
import type { Columns, GraphData, LabelTable, TimeColumn } from "../graph/data.js";
import { SPLIT_CODES } from "../graph/data.js";
import { aggregate, rowsWithin } from "./aggregate.js";
import type { ForecastPlan } from "./examples.js";
import { forecastExamples } from "./examples.js";
import { EXAMPLE_TIME } from "./resolve.js";
import { forecastOf, forecastTable, hasDates } from "./rows.js";

export interface ForecastLabels {
  labels: LabelTable;
  /** The target column again, for each example's last window, (t − window, t]. */
  previous: Columns;
  /** One of SPLIT_CODES for each of `forecastTimes`. */
  timeParts: Uint8Array;
  warnings: string[];
}

/** What the replies call the aggregate: "count_orders", "sum_quantity". */
export const targetName = ({ of, table, column }: Forecast): string => `${of}_${column ?? table}`;

const exactColumns = (columns: TimeColumn[]): Pick<Columns, "numbers" | "exact"> => ({
  numbers: columns.map(({ name, values }) => ({
    columns: [{ name, width: 1 }],
    matrix: { layout: "dense", values: new Float32Array(values as Float64Array) },
  })),
  exact: columns,
});

/** With `isRounded`, the cells were stored as float32, and the 0.1 among them is not above 0.1. */
function targetColumns(
  forecast: Forecast,
  aggregates: Float64Array,
  isRounded: boolean,
  others: TimeColumn[],
): Columns {
  const { above } = forecast;
  const name = targetName(forecast);
  if (above === undefined) return { ...exactColumns([{ name, values: aggregates }, ...others]), categories: [] };
  const isAbove = (value: number): boolean =>
    isRounded && !Number.isInteger(value) ? Math.fround(value) > Math.fround(above) : value > above;
  const codes = new Int32Array(aggregates.length).map((_, i) =>
    Number.isNaN(aggregates[i]) ? -1 : Number(isAbove(aggregates[i])),
  );
  return { ...exactColumns(others), categories: [{ name, values: ["0", "1"], codes }] };
}

function checkVaries({ of, table, above }: Forecast, targets: ArrayLike<number>, split: Uint8Array): void {
  const first = targets[split.indexOf(SPLIT_CODES.train)];
  if (split.some((part, i) => part === SPLIT_CODES.train && targets[i] !== first)) return;
  const outcome = above === undefined ? first : `${first ? "above" : "at most"} ${above}`;
  const fields = above === undefined ? "window or where" : "above, window or where";
  const detail = `The ${of} of "${table}" is ${outcome} in every training window, so there is nothing to learn. Change task.forecast.${fields}.`;
  throw unworkable("unusable-target", "/task/forecast", detail);
}

/** `idOf` gives an entity's id. */
export function forecastLabels(data: GraphData, spec: ForecastPlan, idOf: (entity: number) => string): ForecastLabels {
  const forecast = forecastOf(spec.task);
  const { of, column = "" } = forecast;
  const window = parseDuration(forecast.window);
  const { rows, timeline, entities, times, split, timeParts, warnings } = forecastExamples(data, spec, idOf);
  const aggregates = (from: number, to: number): Float64Array =>
    times.map((time, i) => aggregate(of, rows.values, rowsWithin(timeline, entities[i], time + from, time + to)));
  const table = forecastTable(data, spec.task);
  const isRounded = isNumberColumn(table, column) && !exactCopyOf(table, column);
  const time = { name: EXAMPLE_TIME, values: times };
  const next = aggregates(0, window);
  const columns = targetColumns(forecast, next, isRounded, hasDates(table) ? [] : [time]);
  checkVaries(forecast, (columns.categories.at(0)?.codes as Int32Array | undefined) ?? next, split);
  return {
    labels: {
      ...columns,
      count: times.length,
      nodes: entities,
      time: time.name,
      times: hasDates(table) ? [time] : [],
      split,
    },
    previous: targetColumns(forecast, aggregates(-window, 0), isRounded, []),
    timeParts,
    warnings,
  };
}
