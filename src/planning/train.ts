// Chooses every setting that a train request leaves out, from the dataset's report alone.

import { randomInt } from "node:crypto";
import { isGeometric } from "../engine/models/create.js";
import { checkPnaWidth } from "../engine/models/pna-width.js";
import { samplerKind } from "../engine/samplers/kinds.js";
import { impliedSampler } from "../engine/samplers/options.js";
import type { Defaults } from "../engine/tasks/definition.js";
import { checkDirection, drawsDirection } from "../engine/tasks/edge-defaults.js";
import { chooseTask, refuseOtherTasksOptions, taskOf } from "../engine/tasks/table.js";
import type { DatasetFacts } from "../spec/defaults/look-up.js";
import { hasMembers } from "../spec/defaults/runs.js";
import { isDistributed, resolveRuntime } from "../spec/defaults/runtime.js";
import type { TrainRequest } from "../spec/job-request.js";
import type { TrainSpec } from "../spec/job-spec.js";
import { unworkable } from "../spec/problem.js";
import { checkRanks, runsOnRanks } from "./ranks.js";

function checkSchedule({ optimizer, stop }: TrainSpec): void {
  if (optimizer.schedule === "cosine" && stop.epochs === undefined && stop.steps === undefined) {
    const detail = "A cosine schedule needs to know the run's length. Give stop.epochs or stop.steps.";
    throw unworkable("endless-schedule", "/optimizer/schedule", detail);
  }
}

function checkAveraging({ optimizer, sampler }: TrainSpec): void {
  const reason = optimizer.averageSteps && sampler.kind && samplerKind(sampler).refuses?.averaging;
  if (!reason) return;
  const detail = `The "${sampler.kind}" sampler ${reason}. Remove optimizer.averageSteps, or choose another sampler.`;
  throw unworkable("inapplicable-option", "/optimizer/averageSteps", detail);
}

export function checkEnsemble(spec: TrainSpec): void {
  const { hasEnsembles, subject } = taskOf(spec.task);
  if (hasEnsembles || !hasMembers(spec)) return;
  const detail = `"ensemble" is ${spec.ensemble}, and models of ${subject} cannot be averaged: only those of nodes, edges and molecules can. Leave it out.`;
  throw unworkable("inapplicable-option", "/ensemble", detail);
}

export function resolveTrainSpec(
  request: TrainRequest,
  dataset: DatasetFacts,
): { spec: TrainSpec; warnings: string[] } {
  const seed = request.seed ?? randomInt(2 ** 31);
  const definition = chooseTask(request.task, dataset.report);
  const task = definition.resolve(request.task ?? {}, dataset.report, !request.preset);
  refuseOtherTasksOptions(definition, request.task);
  const choose = (asked: TrainRequest): Defaults => definition.defaults(asked, task, dataset.report, seed);
  const alone = choose(request);
  // A deep model's usual sampler needs one process, and one relation.
  const unshared = definition.sampling && isDistributed(request.runtime) && !runsOnRanks(alone.chosen.sampler);
  const unfit = unshared || !drawsDirection(alone.chosen, dataset.report);
  const open = !impliedSampler(request.sampler) && !request.sampler?.budgets;
  const { chosen, ensemble, warnings } =
    unfit && open ? choose({ ...request, sampler: { ...request.sampler, kind: "neighbor" } }) : alone;
  const isOpen = request.ensemble === undefined && !request.preset && !request.from;
  const spec: TrainSpec = {
    ...request,
    ...(isOpen && hasMembers({ ensemble }) && { ensemble }),
    type: "train",
    dataset: dataset.id,
    name: request.name ?? dataset.name,
    seed,
    baselines: request.baselines ?? true,
    task,
    ...chosen,
    checkpoint: { keep: "best", everySeconds: 30, ...request.checkpoint },
    runtime: resolveRuntime(request.runtime),
  };
  checkSchedule(spec);
  checkAveraging(spec);
  checkEnsemble(spec);
  checkPnaWidth(spec, dataset.report);
  checkDirection(spec, dataset.report);
  warnings.push(...checkRanks(spec, dataset.report));
  if (spec.runtime.precomputeBases && !isGeometric(spec.model)) {
    warnings.push(`runtime.precomputeBases has no effect on the "${spec.model.kind}" model, which has no bases.`);
  }
  return { spec, warnings };
}
