// Two models can be compared if they predict the same thing from the same knowledge.

import { isDeepStrictEqual } from "node:util";
import { isTimed } from "../engine/tasks/subgraph/defaults.js";
import type { TrainSpec } from "../spec/job-spec.js";
import { questionOf } from "../spec/model-names.js";
import { unworkable } from "../spec/problem.js";
import { parseDuration } from "../spec/times.js";

/** What must agree, by the words for it. */
const termsOf = ({ task }: TrainSpec): Record<string, unknown> => ({
  "what they predict": questionOf(task),
  "task.asOf": isTimed(task),
  "task.labelDelay": parseDuration(task.labelDelay),
  "task.repeats": Boolean(task.repeats),
  "task.forecast.every": parseDuration(task.forecast?.every),
});

function differenceOf(job: TrainSpec, stored: TrainSpec): string | undefined {
  const terms = termsOf(stored);
  const [term] = Object.entries(termsOf(job)).find(([name, value]) => !isDeepStrictEqual(value, terms[name])) ?? [];
  const columns = new Set([job, stored].flatMap(({ split }) => (split.kind === "time" ? split.column : [])));
  return term ?? (isTimed(job.task) && columns.size > 1 ? "split.column" : undefined);
}

export function checkComparable(job: TrainSpec, model: { name: string; version: number; spec: TrainSpec }): void {
  if (job.runtime.partitioned) {
    const detail =
      'A comparison loads each model on the whole graph. Remove runtime.partitioned, or leave out "compare".';
    throw unworkable("conflicting-options", "/compare", detail);
  }
  const difference = differenceOf(job, model.spec);
  if (difference === undefined) return;
  const detail = `The job and ${model.name}@${model.version} differ in ${difference}, so their scores would mean different things. Give the job that model's task, or leave out "compare".`;
  throw unworkable("not-comparable", "/compare", detail);
}
