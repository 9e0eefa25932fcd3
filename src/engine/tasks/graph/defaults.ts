// Chooses what a train request on molecules leaves out.

import { availableParallelism } from "node:os";
import { findNodeType } from "../../../spec/defaults/look-up.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import type { ColumnTask, SamplerSpec, TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import type { DatasetReport, MoleculesReport } from "../../../spec/report.js";
import type { SamplerRequest } from "../../../spec/requests/sampler.js";
import { isGeometric, readsShape } from "../../models/create.js";
import {
  BUDGET_SECONDS,
  chosenSize,
  epochSeconds,
  recipeOf,
  resolveMoleculeModel,
} from "../../models/molecule-defaults.js";
import { batchesPerEpoch } from "../../samplers/defaults.js";
import { checkCodes, isRegression } from "../../targets/defaults.js";
import type { Defaults } from "../definition.js";
import { mayStopByLoss } from "../schedule-defaults.js";
import { resolveMoleculeSplit } from "./split-defaults.js";

export function moleculesOf({ molecules }: DatasetReport): MoleculesReport {
  if (!molecules) throw new Error("The dataset holds no molecules.");
  return molecules;
}

function resolveBatches(request: SamplerRequest = {}, usualSize: number): SamplerSpec {
  const { kind = "full", batchSize = usualSize, dropLast = false, ...others } = request;
  const [unread] = kind === "full" ? Object.keys(others) : ["kind"];
  if (unread === undefined) return { kind: "full", batchSize, dropLast };
  const detail = `sampler.${unread} does not apply to molecules, which are taken whole. Remove it: sampler.batchSize counts molecules.`;
  throw unworkable("inapplicable-option", `/sampler/${unread}`, detail);
}

function checkFeatures(features: TrainRequest["features"] = {}): void {
  const { columns = [], embedding, bins, categories, scaling = "none" } = features;
  const encodes = columns.length > 0 || embedding || bins || categories;
  if (!encodes && (scaling === "none" || scaling === "auto")) return;
  const detail = 'A model of molecules reads their atoms and bonds, and no columns. Remove "features".';
  throw unworkable("inapplicable-option", "/features", detail);
}

export function moleculeDefaults(
  request: TrainRequest,
  task: ColumnTask,
  report: DatasetReport,
  seed: number,
): Defaults {
  const molecules = moleculesOf(report);
  const nodes = findNodeType(report, task.nodeType, "/task/nodeType");
  const { split, trainCount } = resolveMoleculeSplit(request.split, task, report, seed);
  if (!request.from) checkCodes(task, nodes);
  checkFeatures(request.features);
  const threads = request.runtime?.threads ?? availableParallelism();
  const facts = { report, molecules, trainCount, classifies: !isRegression(task), threads };
  const model = resolveMoleculeModel(request.model, facts);
  const recipe = recipeOf(model, facts);
  const sampler = resolveBatches(request.sampler, recipe.batchSize);

  const { epochs: givenEpochs, steps, seconds } = request.stop ?? {};
  const limited = (givenEpochs ?? steps ?? seconds) !== undefined;
  const wanted = Math.max(recipe.epochs, Math.ceil(300 / batchesPerEpoch(sampler, trainCount)));
  const epochs = Math.max(1, Math.min(wanted, Math.floor(BUDGET_SECONDS / epochSeconds(model, facts))));
  const stop = { ...(!limited && { epochs }), patience: null, ...request.stop };
  const weightDecay = request.optimizer?.weightDecay ?? ((request.optimizer?.kind ?? "adamw") === "adamw" ? 0.1 : 0);
  const optimizer: TrainSpec["optimizer"] = {
    kind: "adamw",
    learningRate: recipe.learningRate,
    weightDecay,
    otherWeightDecay: weightDecay,
    clipGradNorm: null,
    schedule: (stop.epochs ?? stop.steps) === undefined ? "constant" : "cosine",
    accumulate: 1,
    ...(recipe.averageSteps && { averageSteps: recipe.averageSteps }),
    ...request.optimizer,
  };

  const warnings: string[] = [];
  const chosen = chosenSize(request.model, model);
  if (chosen && isGeometric(model)) {
    const size = `${chosen}${limited ? "" : `, for ${epochs} epochs`}`;
    warnings.push(
      `The model's size was chosen to train in minutes on ${threads} ${threads === 1 ? "core" : "cores"}: ${size}. The "se3-qm9" preset has the published size, which takes far longer.`,
    );
  } else if (!limited && epochs < wanted) {
    warnings.push(
      `The job ends after ${epochs} of the usual ${wanted} epochs, to train in minutes. Raise stop.epochs for a better model.`,
    );
  }
  if (request.model?.kind === undefined && molecules.withoutGeometry > 0 && molecules.withoutGeometry < nodes.count) {
    warnings.push(
      `${molecules.withoutGeometry} of the molecules have no 3D geometry, so the model is "${model.kind}", which reads only the bonds.`,
    );
  }
  if (request.model?.kind === undefined && molecules.generated && !readsShape(model)) {
    warnings.push(
      `The conformers are generated from the bonds, so the model is "${model.kind}", which reads only those. To train on the conformers, set model.kind to "se3-transformer".`,
    );
  }
  for (const name of ["samplerWorkers", "cacheSize"] as const) {
    if (request.runtime?.[name]) warnings.push(`runtime.${name} has no effect on molecules, which are taken whole.`);
  }
  const metric = recipe.stopsByLoss && mayStopByLoss(request, task) ? "loss" : task.metric;
  return {
    chosen: {
      task: { ...task, metric },
      split,
      features: { columns: [], scaling: "none" },
      model,
      sampler,
      optimizer,
      stop,
    },
    warnings,
  };
}
