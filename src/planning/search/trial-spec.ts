// A trial is the job's request plus a few fields, resolved as any request is.

import { takes } from "../../engine/models/options.js";
import { drawsSubgraphs } from "../../engine/tasks/subgraph/defaults.js";
import { taskOf } from "../../engine/tasks/table.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { Problem, unworkable } from "../../spec/problem.js";
import type { DatasetReport } from "../../spec/report.js";
import type { Fields } from "../../spec/requests/search.js";
import { expandTrainPreset } from "../presets.js";
import { resolveTrainSpec } from "../train.js";
import { fieldsOf, fieldsWhere, isQuestion, withFields } from "./fields.js";

const LENGTHS = ["stop.epochs", "stop.steps", "stop.seconds"];

/** A request that gives one length has settled them all, since the nearest limit ends a run. */
export function isFixed({ search }: TrainSpec, path: string): boolean {
  const { fixed = [], space = {} } = search ?? {};
  const isLength = LENGTHS.includes(path) && !(path in space);
  return fixed.includes(path) || (isLength && LENGTHS.some((length) => fixed.includes(length)));
}

/** Without the fields that are fixed, and without the options that a changed kind of model does not take. */
export function allowedChanges(job: TrainSpec, changes: Fields): Fields {
  const open = fieldsWhere(changes, (path) => !isFixed(job, path));
  const kind = open["model.kind"] as string | undefined;
  return fieldsWhere(open, (path) => {
    const [section, option] = path.split(".");
    return !kind || section !== "model" || takes(kind, option, open[path]);
  });
}

/** The job as one run. A model's file travels, and a webhook's URL may hold a secret. */
export function defaultTrial(job: TrainSpec): TrainSpec {
  const { search: _search, ensemble: _ensemble, refit: _refit, webhook: _webhook, ...spec } = job;
  return spec;
}

/** `changes` may hold a "seed". The planner's refusal is returned. */
export function trialSpec(job: TrainSpec, report: DatasetReport, { seed, ...changes }: Fields): TrainSpec | Problem {
  const plain = defaultTrial(job);
  const same = { split: job.split, seed: (seed as number | undefined) ?? job.seed };
  if (Object.keys(changes).length === 0) return { ...plain, ...same };
  const given = fieldsWhere(fieldsOf(job), (path) => job.search?.fixed?.includes(path) ?? false);
  const question = fieldsWhere(fieldsOf(job), (path) => isQuestion(taskOf(job.task), path));
  try {
    const request = expandTrainPreset(withFields(plain, { ...question, ...changes, ...given }), report);
    const { spec } = resolveTrainSpec({ ...request, ensemble: 1 }, { id: job.dataset, name: job.name, report });
    const areAlike = taskOf(job.task).search.readAlike?.(spec, job) ?? true;
    if (areAlike && drawsSubgraphs(spec) === drawsSubgraphs(job)) return { ...defaultTrial(spec), ...same };
    const detail = "Its examples would not be read as those of the other trials are. Try it in a job of its own.";
    return unworkable("conflicting-options", "/search/space", detail);
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}
