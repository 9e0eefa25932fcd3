// From a request to a spec: references become ids, defaults are filled in, and what cannot work is refused.

import type { Database } from "../../db/database.js";
import type { JobPlan } from "../../db/job-plan.js";
import { estimateJob, type JobFacts, weightBytes } from "../../planning/estimate.js";
import { settingsThatFit } from "../../planning/estimates/fitting.js";
import { checkModelFits, resolveInferenceSpec } from "../../planning/inference.js";
import { resolveInheritedSpec } from "../../planning/inherited.js";
import { expandProfilePreset, expandTrainPreset } from "../../planning/presets.js";
import { resolveProfileSpec } from "../../planning/profile.js";
import { resolveSearchSpec } from "../../planning/search/resolve.js";
import { resolveTrainSpec } from "../../planning/train.js";
import type { DryRun } from "../../spec/job-reply.js";
import type { JobRequest } from "../../spec/job-request.js";
import { LIMITS } from "../../spec/limits.js";
import { Problem } from "../../spec/problem.js";
import { checkWebhook } from "../deliveries/webhook-check.js";
import { admit } from "../worker/hardware/admission.js";
import type { Worker } from "../worker/worker.js";
import { memberSpecs } from "./member-specs.js";
import { currentDataset, datasetRequired } from "./ready-dataset.js";

/** `facts` are what an estimate is made from. */
async function resolve(
  database: Database,
  project: string,
  request: JobRequest,
): Promise<JobPlan & { facts: JobFacts }> {
  if (request.type === "inference") {
    const model = await database.models.read(project, request.model);
    const reference = request.dataset ?? model.datasetId;
    if (!reference) throw datasetRequired(model);
    const dataset = await currentDataset(database, project, reference);
    const plan = resolveInferenceSpec(request, model, dataset);
    const members = await memberSpecs(database.models, model);
    for (const member of members) checkModelFits(member, dataset);
    return { ...plan, facts: { report: dataset.report, trained: model.spec, members } };
  }
  const dataset = await currentDataset(database, project, request.dataset);
  const plan =
    request.type === "profile"
      ? resolveProfileSpec(expandProfilePreset(request, dataset.report), dataset)
      : request.search
        ? resolveSearchSpec(request, dataset)
        : request.from
          ? resolveInheritedSpec(request, await database.models.read(project, request.from), dataset)
          : resolveTrainSpec(expandTrainPreset(request, dataset.report), dataset);
  return { ...plan, facts: { report: dataset.report } };
}

function oversized(modelBytes: number): Problem | undefined {
  if (modelBytes <= LIMITS.modelBytes) return undefined;
  const detail = `A model may have ${LIMITS.modelBytes} bytes of weights, and this one would have ${modelBytes}. Lower model.hidden, model.layers, ensemble or the width of learned embeddings.`;
  return new Problem(413, "model-too-large", detail);
}

export interface Planner {
  database: Database;
  /** The worker in this process. */
  worker: Worker;
  /** Those that a job's webhook may name. */
  webhookHosts?: string[];
}

async function assess(
  planner: Planner,
  project: string,
  request: JobRequest,
): Promise<DryRun & JobPlan & { shortage?: Problem }> {
  const { database, worker } = planner;
  checkWebhook(planner, request.webhook);
  const { spec, facts, warnings } = await resolve(database, project, request);
  const local = worker.registration?.capacity;
  const live = await database.workers.live();
  const largest = Math.max(local?.memoryBytes ?? 0, ...live.map(({ memoryBytes }) => memoryBytes));
  const known = { ...facts, memoryBytes: largest || undefined };
  const estimate = estimateJob(spec, known);
  const advise = (mostBytes: number): string | undefined => settingsThatFit(spec, known, mostBytes);
  const admission = await admit(spec.runtime, estimate.peakMemoryBytes, live, local, advise);
  const shortage =
    admission.shortage ??
    (spec.type === "train" ? oversized((spec.ensemble ?? 1) * weightBytes(spec, facts.report)) : undefined);
  const naming = "name" in request ? undefined : {};
  return { spec, estimate, warnings: [...warnings, ...admission.warnings], shortage, naming };
}

export async function planJob(planner: Planner, project: string, request: JobRequest): Promise<JobPlan> {
  const { estimate, shortage, ...plan } = await assess(planner, project, request);
  if (shortage) throw shortage;
  return { ...plan, memoryBytes: estimate.peakMemoryBytes };
}

export async function dryRun(planner: Planner, project: string, request: JobRequest): Promise<DryRun> {
  const { estimate, shortage, ...plan } = await assess(planner, project, request);
  const { spec, warnings } = await planner.database.models.named(project, plan);
  return { spec, estimate, warnings: shortage ? [...warnings, shortage.message] : warnings };
}
