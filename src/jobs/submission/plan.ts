// From a request to a spec: references become ids, defaults are filled in, and what cannot work is refused.

import type { Database } from "../../db/database.js";
import type { JobPlan } from "../../db/job-plan.js";
import type { PlanFacts } from "../../planning/plan.js";
import type { Choices } from "../../spec/choices-reply.js";
import type { DryRun } from "../../spec/job-reply.js";
import type { JobRequest, TrainRequest } from "../../spec/job-request.js";
import { LIMITS } from "../../spec/limits.js";
import { Problem } from "../../spec/problem.js";
import { checkWebhook } from "../deliveries/webhook-check.js";
import { admit } from "../worker/hardware/admission.js";
import type { Worker } from "../worker/worker.js";
import { memberSpecs } from "./member-specs.js";
import { currentReport, datasetRequired } from "./ready-dataset.js";
import { runPlanning } from "./run-planning.js";

async function readFacts(database: Database, project: string, request: JobRequest): Promise<PlanFacts> {
  if (request.type === "inference") {
    const model = await database.models.read(project, request.model);
    const reference = request.dataset ?? model.datasetId;
    if (!reference) throw datasetRequired(model);
    const dataset = await currentReport(database, project, reference);
    return { dataset, model, members: await memberSpecs(database.models, model) };
  }
  const dataset = await currentReport(database, project, request.dataset);
  const from = request.type !== "profile" && !request.search && request.from;
  const model = from ? await database.models.read(project, from) : undefined;
  if (request.type === "profile" || !request.compare) return { dataset, model };
  const compared = await database.models.read(project, request.compare);
  return { dataset, model, compared: { ...compared, members: await memberSpecs(database.models, compared) } };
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
  const stored = await readFacts(database, project, request);
  const local = worker.registration?.capacity;
  const live = await database.workers.live();
  const largest = Math.max(local?.memoryBytes ?? 0, ...live.map(({ memoryBytes }) => memoryBytes));
  const facts = { ...stored, memoryBytes: largest || undefined };
  const { spec, warnings, estimate, modelBytes } = await runPlanning("plan", facts, request);
  const advise = (mostBytes: number): Promise<string | undefined> => runPlanning("advise", facts, { spec, mostBytes });
  const admission = await admit(spec.runtime, estimate.peakMemoryBytes, live, local, advise);
  const shortage = admission.shortage ?? oversized(modelBytes);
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

export async function choicesFor(database: Database, project: string, request: TrainRequest): Promise<Choices> {
  return runPlanning("choices", await readFacts(database, project, request), request);
}
