import type { JobResult } from "../../spec/job-result.js";
import { figure, table } from "../terminal.js";

const BASELINE_NOTES: Record<string, string> = {
  majority: "always the commonest class",
  mean: "always the mean",
  last: "the same as last time",
  mlp: "the same features, without the graph",
  neighborMeans: "a perceptron on fixed means of the neighbours",
  popular: "the most linked nodes first",
  neighbors: "what the two ends have in common",
};

/** The model on each split, then its baselines right under the last row, whose split is theirs. `metric` is the first column. */
export function scoreLines(
  { metrics = {}, baselines = {} }: Pick<JobResult, "metrics" | "baselines">,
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
  return table([
    ["", ...names],
    ...[...own, ...others].map(({ title, scores, remark }) => [
      title,
      ...names.map((name) => figure(scores[name])),
      remark,
    ]),
  ]);
}
