// Which settings to try next: the default, then the task's portfolio, then small changes to the best so far.

import { isDeepStrictEqual } from "node:util";
import { keyOf, uniform } from "../../engine/random.js";
import { taskOf } from "../../engine/tasks/table.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { LIMITS } from "../../spec/limits.js";
import { Problem } from "../../spec/problem.js";
import type { DatasetReport } from "../../spec/report.js";
import type { Fields } from "../../spec/requests/search.js";
import { estimateJob, weightBytes } from "../estimate.js";
import { fieldsOf, fieldsWhere } from "./fields.js";
import { anyPoint, nearestPoint, smallChange } from "./space.js";
import { allowedChanges, defaultTrial, isFixed, trialSpec } from "./trial-spec.js";
import { bestSettings, type Finished, type Proposal } from "./trials.js";

/** The best settings that changes start from. */
const PARENTS = 3;
/** A user's space has no portfolio. It starts with this many random points for each field. */
const POINTS_PER_FIELD = 2;
/** After this many small changes and then as many random points that bring nothing new, the space is used up. */
const DRAWS = 200;
/** Estimates are rough, and a trial that runs out of memory may take the job's process with it. */
const MEMORY_SHARE = 0.5;

export interface SearchFacts {
  job: TrainSpec;
  report: DatasetReport;
  /** All so far, whether or not they have ended. */
  proposed: Proposal[];
  /** Those that may be learned from. */
  finished: Finished[];
  memoryBytes: number;
}

function* candidates({ job, report, proposed, finished }: SearchFacts): Generator<Fields> {
  const { search } = taskOf(job.task);
  const given = job.search?.space;
  const space = given ?? fieldsWhere(search.space(job, report), (path) => !isFixed(job, path));
  const keyAt = (draw: number): number => keyOf(job.seed, "search", proposed.length, draw);
  if (given) {
    yield nearestPoint(given, fieldsOf(job));
    if (proposed.length <= POINTS_PER_FIELD * Object.keys(given).length)
      for (let draw = 0; draw < DRAWS; draw++) yield anyPoint(given, keyAt(draw));
  } else {
    yield {};
    yield* search.portfolio(job, report).map(fieldsOf);
  }
  const best: Proposal[] = bestSettings(finished, job.task.metric).slice(0, PARENTS);
  const parents = best.length > 0 ? best : proposed.slice(0, 1);
  for (let draw = 0; draw < DRAWS && parents.length > 0; draw++) {
    const key = keyAt(draw);
    // The square favours the very best.
    const { changes, spec } = parents[Math.floor(parents.length * uniform(key, 3) ** 2)];
    const change = smallChange(space, fieldsOf(spec), key);
    // A change of kind may call for an option that the parent's kind does not take.
    const fields = { ...(given && nearestPoint(given, fieldsOf(job))), ...changes, ...change };
    // A field may make the planner choose another kind of model, and that is no small change.
    const child = trialSpec(job, report, allowedChanges(job, fields));
    if (!(child instanceof Problem) && ("model.kind" in change || child.model.kind === spec.model.kind)) yield fields;
  }
  for (let draw = DRAWS; draw < 2 * DRAWS; draw++) yield anyPoint(space, keyAt(draw));
}

/** What a field means when a spec leaves it out. */
const OFF: unknown[] = [false, "none", 0];

/** Equal for two specs that train alike. */
function settingsOf(spec: TrainSpec): Fields {
  const fields = fieldsOf(spec);
  return JSON.parse(JSON.stringify(fieldsWhere(fields, (path) => !OFF.includes(fields[path]))));
}

function fits(spec: TrainSpec, { job, report, memoryBytes }: SearchFacts): boolean {
  const bytesOf = (run: TrainSpec): number => estimateJob(run, { report }).peakMemoryBytes;
  const bytes = bytesOf(spec);
  // The default was admitted when the job was.
  const hasRoom = bytes <= MEMORY_SHARE * memoryBytes || bytes <= bytesOf(defaultTrial(job));
  return hasRoom && (job.ensemble ?? 1) * weightBytes(spec, report) <= LIMITS.modelBytes;
}

/** Settings that have not been tried, and that the planner and the memory estimate accept, if there are any. */
export function proposeSettings(facts: SearchFacts): Proposal | undefined {
  const { job, report, proposed } = facts;
  const seen = proposed.map(({ spec }) => settingsOf(spec));
  for (const candidate of candidates(facts)) {
    const changes = allowedChanges(job, candidate);
    const spec = trialSpec(job, report, changes);
    if (spec instanceof Problem) continue;
    const settings = settingsOf(spec);
    if (seen.some((other) => isDeepStrictEqual(other, settings))) continue;
    if (fits(spec, facts)) return { number: proposed.length + 1, changes, spec };
    seen.push(settings);
  }
  return undefined;
}

/** Another seed of the best settings that have too few for an ensemble, and that can get near their best in `seconds`. */
export function proposeSeed({ job, proposed, finished }: SearchFacts, seconds: number): Proposal | undefined {
  const seedsOf = (trial: Proposal): number => 1 + proposed.filter(({ repeats }) => repeats === trial.number).length;
  const parent = bestSettings(finished, job.task.metric).find(
    (trial) => seedsOf(trial) < (job.ensemble ?? 1) && 0.7 * (trial.run?.secondsToBest ?? 0) <= seconds,
  );
  if (!parent) return undefined;
  const number = proposed.length + 1;
  const seed = keyOf(job.seed, "seed", number) >>> 1;
  return { number, changes: { ...parent.changes, seed }, spec: { ...parent.spec, seed }, repeats: parent.number };
}
