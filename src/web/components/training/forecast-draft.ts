// A forecast's fields as they are typed, and the task that they make.
import type { Condition, ForecastRequest } from "../../../spec/requests/forecast.js";
import type { TaskRequest } from "../../../spec/requests/task.js";
import { columnsFor, type ForecastSource, type Route } from "./forecast-sources.js";

export interface Filter {
  column: string;
  test: keyof Condition;
  value: string;
}

export interface ForecastDraft {
  source: ForecastSource;
  route: Route;
  of: ForecastRequest["of"];
  column?: string;
  window: string;
  above: string;
  active: string;
  filters: Filter[];
}

export function firstDraft(source: ForecastSource): ForecastDraft {
  return { source, route: source.routes[0], of: "count", window: "30d", above: "", active: "", filters: [] };
}

/** Applies the changes, and replaces the choices that they have made impossible. */
export function changeDraft(draft: ForecastDraft, changes: Partial<ForecastDraft>): ForecastDraft {
  const next = { ...draft, ...(changes.source && { route: changes.source.routes[0], filters: [] }), ...changes };
  const columns = columnsFor(next.of, next.source, next.route);
  if (columns.length === 0) return { ...next, of: "count", column: undefined };
  return { ...next, column: columns.find((column) => column === next.column) ?? columns[0] };
}

/** Several values of one column are alternatives, and an empty one is a blank. */
function whereOf(filters: Filter[]): Record<string, Condition> | Error {
  const conditions = new Map<string, Condition>();
  for (const { column, test, value } of filters) {
    const condition = conditions.get(column) ?? {};
    conditions.set(column, condition);
    if (test === "in" || test === "not") condition[test] = [condition[test] ?? [], value.trim() || null].flat();
    else if (test in condition) return new Error(`Two filters say what ${column} is ${test}. Remove one.`);
    else condition[test] = value.trim();
  }
  return Object.fromEntries(conditions);
}

export function forecastTask(draft: ForecastDraft): TaskRequest | Error {
  const { source, route, of, column, filters } = draft;
  const above = of === "list" ? "" : draft.above.trim();
  if (!Number.isFinite(Number(above))) return new Error(`"Above" is "${above}". Give a number, or leave it empty.`);
  const where = whereOf(filters);
  if (where instanceof Error) return where;
  const active = draft.active.trim();
  const forecast = {
    of,
    table: source.table,
    ...(column !== undefined && { column }),
    path: route.path,
    window: draft.window.trim(),
    ...(above && { above: Number(above) }),
    ...(active && { active }),
    ...(filters.length > 0 && { where }),
  };
  return { nodeType: route.nodeType, forecast };
}
