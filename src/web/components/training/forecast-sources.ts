// The tables and relations with times, and whom their rows belong to.
import type { ColumnReport, DatasetReport } from "../../../spec/report.js";

const LONGEST_PATH = 4;

/** A way from a row to a node type, by references or by an end of a relation. */
export interface Route {
  path: string[];
  nodeType: string;
}

export interface ForecastSource {
  table: string;
  columns: ColumnReport[];
  /** The shortest first. There is at least one. */
  routes: Route[];
}

export function forecastSources({ nodeTypes, relations }: DatasetReport): ForecastSource[] {
  const onward = ({ path, nodeType }: Route): Route[] =>
    relations
      .filter(({ src, reference }) => reference && src === nodeType)
      .map(({ name, dst }) => ({ path: [...path, name], nodeType: dst }));
  function extended(routes: Route[]): Route[] {
    if (routes.length === 0 || routes[0].path.length === LONGEST_PATH) return routes;
    const further = routes.flatMap(onward).filter((next) => !routes.some(({ nodeType }) => nodeType === next.nodeType));
    return [...routes, ...extended(further)];
  }
  const tables = nodeTypes
    .filter(({ time }) => time)
    .map(({ name, columns }) => ({ table: name, columns, routes: extended(onward({ path: [], nodeType: name })) }));
  const isShared = (name: string): boolean =>
    [...nodeTypes, ...relations].filter((one) => one.name === name).length > 1;
  const edges = relations
    .filter(({ time, added, reference }) => time && !added && !reference)
    .map(({ src, name, dst, columns }) => ({
      table: isShared(name) ? `${src}.${name}.${dst}` : name,
      columns,
      routes: extended([
        { path: ["src"], nodeType: src },
        { path: ["dst"], nodeType: dst },
      ]),
    }));
  return [...tables, ...edges].filter(({ routes }) => routes.length > 0);
}

/** The columns that a forecast of this kind could name: numbers, or for a list the references that lead elsewhere. */
export function columnsFor(of: string, { columns, routes }: ForecastSource, route: Route): string[] {
  if (of === "count") return [];
  if (of === "list") return routes.flatMap(({ path }) => (path.length === 1 && path[0] !== route.path[0] ? path : []));
  return columns
    .filter(({ type, numbers, width }) => width === 1 && type !== "date" && (numbers || type === "boolean"))
    .map(({ name }) => name);
}
