// The way from a forecast's table to its entity, from the report alone.

import { isSymmetric } from "../../spec/defaults/look-up.js";
import { unworkable } from "../../spec/problem.js";
import type { DatasetReport, NodeTypeReport, RelationReport } from "../../spec/report.js";
import { isEdges } from "./rows.js";

/** What a forecast's `table` names. */
export type RowsReport = NodeTypeReport | RelationReport;

/** A reference column, or an end of a relation, and the type that it leads to. */
export interface Step {
  name: string;
  type: string;
}

/** Equally short paths multiply at each step, and a refusal names only a few. */
const MOST_NAMED = 8;
const POINTER = "/task/forecast/path";

const referencesOf = ({ relations }: DatasetReport, type: string): Step[] =>
  relations.filter(({ src, reference }) => reference && src === type).map(({ name, dst }) => ({ name, type: dst }));

export function firstSteps(report: DatasetReport, table: RowsReport): Step[] {
  if (!isEdges<RelationReport>(table)) return referencesOf(report, table.name);
  return [
    { name: "src", type: table.src },
    { name: "dst", type: table.dst },
  ];
}

function shortestPaths(report: DatasetReport, first: Step[], nodeType: string): string[][] {
  const seen = new Set<string>();
  let reached = first.map(({ name, type }) => ({ path: [name], type }));
  while (reached.length > 0) {
    const byType = new Map<string, string[][]>();
    for (const { path, type } of reached)
      if (!seen.has(type)) byType.set(type, [...(byType.get(type) ?? []), path].slice(0, MOST_NAMED));
    const found = byType.get(nodeType);
    if (found) return found;
    for (const type of byType.keys()) seen.add(type);
    reached = [...byType].flatMap(([from, paths]) =>
      referencesOf(report, from).flatMap(({ name, type }) => paths.map((path) => ({ path: [...path, name], type }))),
    );
  }
  return [];
}

/** The type that a given path ends at. */
export function endOfPath(report: DatasetReport, table: RowsReport, path: string[]): string {
  let at = table.name;
  for (const [i, name] of path.entries()) {
    const steps = i === 0 ? firstSteps(report, table) : referencesOf(report, at);
    const step = steps.find((known) => known.name === name);
    const known = steps.map((other) => `"${other.name}" to "${other.type}"`).join(", ") || "nowhere";
    if (!step) throw unworkable("no-path", POINTER, `"${at}" has no reference "${name}". It leads by ${known}.`);
    at = step.type;
  }
  return at;
}

/** The given path, checked, or else the shortest. It does not start with the `listed` column. */
export function resolvePath(
  report: DatasetReport,
  table: RowsReport,
  nodeType: string,
  given?: string[],
  listed?: string,
): string[] {
  if (given) {
    const end = endOfPath(report, table, given);
    if (end === nodeType) return given;
    const detail = `The path ${JSON.stringify(given)} leads from "${table.name}" to "${end}", and task.nodeType is "${nodeType}". Change one of them.`;
    throw unworkable("no-path", POINTER, detail);
  }
  const steps = firstSteps(report, table).filter(({ name }) => name !== listed);
  // Each edge of a symmetric relation is stored from both ends.
  const distinct = isEdges<RelationReport>(table) && isSymmetric(table) ? steps.slice(0, 1) : steps;
  const paths = shortestPaths(report, distinct, nodeType);
  if (paths.length === 1) return paths[0];
  if (paths.length === 0) {
    const detail = `No chain of references leads from "${table.name}" to "${nodeType}". Name a table that refers to it, set task.nodeType to one that "${table.name}" refers to, or upload again with the "references" option.`;
    throw unworkable("no-path", "/task/forecast/table", detail);
  }
  const named = paths.map((path) => JSON.stringify(path)).join(" or ");
  const detail = `"${table.name}" leads to "${nodeType}" in several ways: ${named}. Choose one in task.forecast.path.`;
  throw unworkable("ambiguous-path", POINTER, detail);
}
