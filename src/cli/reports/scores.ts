import { BASELINE_NOTES } from "../../spec/baselines.js";
import { featureName } from "../../spec/causes.js";
import type { JobResult } from "../../spec/job-result.js";
import { figure, table } from "../terminal.js";

/** The scores of new and of repeated links, which get a table of their own. */
const APART = /^(new|repeated)_/;

function targetLines(targets: NonNullable<JobResult["targets"]>, split: string): string[] {
  const names = [...new Set(Object.values(targets).flatMap(Object.keys))];
  const rows = Object.entries(targets).map(([target, scores]) => [
    `${target}, ${split}`,
    ...names.map((name) => figure(scores[name])),
  ]);
  return table([["", ...names], ...rows]);
}

/** The model on each split, then its baselines right under the last row, whose split is theirs. `metric` is the first column. */
export function scoreLines(
  { metrics = {}, baselines = {}, targets }: Pick<JobResult, "metrics" | "baselines" | "targets">,
  metric?: string,
): string[] {
  const own = (["train", "val", "test"] as const).flatMap((split) => {
    const scores = metrics[split];
    return scores ? [{ split, title: `model, ${split}`, scores, remark: "" }] : [];
  });
  if (own.length === 0) return [];
  const others = Object.entries(baselines).map(([name, scores]) => ({
    title: `${name}, ${own[own.length - 1].split}`,
    scores,
    remark: `baseline: ${BASELINE_NOTES[name] ?? name}`,
  }));
  const names = [...new Set(own.flatMap(({ scores }) => Object.keys(scores)))].sort(
    (a, b) => Number(b === metric) - Number(a === metric),
  );
  const tableOf = (columns: string[], remarks: boolean): string[] =>
    table([
      ["", ...columns],
      ...[...own, ...others].map(({ title, scores, remark }) => [
        title,
        ...columns.map((name) => figure(scores[name])),
        remarks ? remark : "",
      ]),
    ]);
  const apart = names.filter((name) => APART.test(name));
  const together = tableOf(
    names.filter((name) => !apart.includes(name) && !(targets && name.includes("/"))),
    true,
  );
  if (targets) return [...together, "", ...targetLines(targets, own[own.length - 1].split)];
  return apart.length > 0 ? [...together, "", ...tableOf(apart, false)] : together;
}

const MOST_NAMED = 5;

/** The inputs that the model does worst without, on one line. */
export function importanceLines({ importance = [] }: Pick<JobResult, "importance">): string[] {
  const named = importance
    .filter(({ drop }) => drop > 0)
    .slice(0, MOST_NAMED)
    .map(({ column, drop, ...owner }) => {
      const name = column === undefined ? `the relation ${owner.relation}` : featureName({ column, ...owner });
      return `${name} ${figure(drop)}`;
    });
  return named.length > 0 ? ["", `Validation score lost without: ${named.join(", ")}`] : [];
}
