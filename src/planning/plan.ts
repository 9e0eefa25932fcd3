// All the computing of a submission, as functions of plain data, so that another thread can do it.
import type { Choices } from "../spec/choices-reply.js";
import type { DatasetFacts } from "../spec/defaults/look-up.js";
import type { Estimate } from "../spec/job-reply.js";
import type { JobRequest, TrainRequest } from "../spec/job-request.js";
import type { JobSpec, TrainSpec } from "../spec/job-spec.js";
import { findChoices } from "./choices.js";
import { checkComparable } from "./comparison.js";
import { estimateJob, type JobFacts, weightBytes } from "./estimate.js";
import { settingsThatFit } from "./estimates/fitting.js";
import { checkModelFits, resolveInferenceSpec } from "./inference.js";
import { resolveInheritedSpec } from "./inherited.js";
import { expandProfilePreset, expandTrainPreset } from "./presets.js";
import { resolveProfileSpec } from "./profile.js";
import { resolveSearchSpec } from "./search/resolve.js";
import { resolveTrainSpec } from "./train.js";

export interface PlanFacts extends Pick<JobFacts, "members" | "memoryBytes"> {
  /** Its report is JSON. */
  dataset: Omit<DatasetFacts, "report"> & { report: string };
  /** The one that an inference job runs, or that a train job starts from. */
  model?: { id: string; name: string; version: number; spec: TrainSpec };
  /** The one that a train job is compared with. */
  compared?: NonNullable<PlanFacts["model"]> & { members: TrainSpec[] };
}

export interface Plan {
  spec: JobSpec;
  warnings: string[];
  estimate: Estimate;
  /** Of the weights that a train job would store. */
  modelBytes: number;
}

function resolveTraining(
  request: TrainRequest,
  dataset: DatasetFacts,
  model: PlanFacts["model"],
): { spec: TrainSpec; warnings: string[] } {
  if (request.search) return resolveSearchSpec(request, dataset);
  if (model) return resolveInheritedSpec(request, model, dataset);
  return resolveTrainSpec(expandTrainPreset(request, dataset.report), dataset);
}

function resolve(request: JobRequest, dataset: DatasetFacts, facts: PlanFacts): Pick<Plan, "spec" | "warnings"> {
  const { model, compared, members = [] } = facts;
  if (request.type === "inference") {
    if (!model) throw new Error("An inference job's plan needs its model.");
    const resolved = resolveInferenceSpec(request, model, dataset);
    for (const member of members) checkModelFits(member, dataset);
    return resolved;
  }
  if (request.type === "profile") return resolveProfileSpec(expandProfilePreset(request, dataset.report), dataset);
  const resolved = resolveTraining(request, dataset, model);
  if (!compared) return resolved;
  checkComparable(resolved.spec, compared);
  for (const member of compared.members) checkModelFits(member, dataset);
  return { ...resolved, spec: { ...resolved.spec, compare: compared.id } };
}

function parsed({ dataset, model, members, memoryBytes }: PlanFacts): JobFacts {
  return { report: JSON.parse(dataset.report), trained: model?.spec, members, memoryBytes };
}

export const PLANNING = {
  plan(facts: PlanFacts, request: JobRequest): Plan {
    const known = parsed(facts);
    const { spec, warnings } = resolve(request, { ...facts.dataset, report: known.report }, facts);
    const estimate = estimateJob(spec, known);
    const modelBytes = spec.type === "train" ? (spec.ensemble ?? 1) * weightBytes(spec, known.report) : 0;
    return { spec, warnings, estimate, modelBytes };
  },

  choices(facts: PlanFacts, request: TrainRequest): Choices {
    const dataset = { ...facts.dataset, report: parsed(facts).report };
    return findChoices(request, (tried) => resolveTraining(tried, dataset, facts.model).spec);
  },
  advise: (facts: PlanFacts, { spec, mostBytes }: { spec: JobSpec; mostBytes: number }): string | undefined =>
    settingsThatFit(spec, parsed(facts), mostBytes),
};
