import { storedSpec } from "../../engine/network/model-file.js";
import type { TensorFile } from "../../engine/storage/safetensors.js";
import { readTensorFile } from "../../engine/storage/safetensors.js";
import { unpackCheckpoint } from "../../engine/training/checkpoint.js";
import type { FitHost, Fitted } from "../../engine/training/fit.js";
import { fit } from "../../engine/training/fit.js";
import { addStoredImportance, wantsImportance } from "../../engine/training/importance.js";
import { now } from "../../engine/training/tallies.js";
import { hasMembers } from "../../spec/defaults/runs.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { fitBySearch } from "../search/search.js";
import { compareModels } from "./comparison.js";
import type { RunContext, RunProduct } from "./context.js";
import type { HeldOut } from "./held-out.js";
import { heldOutOf, unpackHeldOut } from "./held-out.js";
import { perceptronBaselines } from "./perceptron.js";
import { prepare } from "./prepare.js";
import { publish } from "./publish.js";
import { refit } from "./refit.js";
import { runHosts } from "./run-host.js";
import { fitSeeds } from "./seeds.js";
import type { TrainingJob } from "./training-job.js";
import { heldOutShare } from "./training-job.js";

const warner =
  (context: RunContext) =>
  (message: string): void =>
    context.emit({ type: "log", level: "warning", message });

const measuresImportance = ({ spec, context }: TrainingJob): boolean => wantsImportance(spec) && !context.ranks?.rank;

function fitOnce(job: TrainingJob, begin: FitHost["begin"]): Promise<Fitted> {
  const { spec, prepared, checkpoint, hostFor } = job;
  const { examples, origin, splitRecord, resumption } = prepared;
  const host = hostFor({ earlier: [], span: [0, heldOutShare(spec)], saved: [splitRecord, ...resumption] });
  return fit(examples, spec, {
    ...host,
    origin,
    resumeFrom: checkpoint && unpackCheckpoint(checkpoint),
    begin,
    measuresImportance: measuresImportance(job),
  });
}

/** For the model of a search or an ensemble, whose tasks are gone. */
async function addImportance(
  job: TrainingJob,
  { result, runs, warnings }: Pick<Fitted, "result" | "runs" | "warnings">,
  model: TensorFile,
): Promise<void> {
  if (!measuresImportance(job)) return;
  const { examples } = job.prepared;
  warnings.push(...(await addStoredImportance(result, runs[0].spec, { examples, model }, job.context.signal)));
}

/** Trains on the training part, and scores on every part. */
async function fitHeldOut(job: TrainingJob): Promise<{ heldOut: HeldOut; model?: TensorFile }> {
  const { spec, context, prepared, checkpoint } = job;
  const saved = checkpoint && unpackHeldOut(checkpoint);
  if (saved) return { heldOut: saved };
  if (spec.search) {
    const searched = await fitBySearch(job);
    await addImportance(job, searched.heldOut, searched.model);
    return searched;
  }
  const known: string[] = [];
  const begin = (warnings: string[]): void => {
    known.push(...warnings, ...prepared.warnings);
    if (!checkpoint) known.forEach(warner(context));
  };
  const fitted = await (hasMembers(spec) ? fitSeeds(job, begin) : fitOnce(job, begin));
  if (hasMembers(spec)) await addImportance(job, fitted, fitted.model);
  const trivial = spec.baselines && !context.ranks?.rank ? await fitted.baselines() : undefined;
  return { heldOut: heldOutOf(fitted, known, trivial), model: fitted.model };
}

export async function runTrain(asked: TrainSpec, context: RunContext): Promise<RunProduct> {
  // A model's file travels, and a webhook's URL may hold a secret.
  const { webhook: _, ...spec } = asked;
  const { signal, ranks, checkpointFile } = context;
  const warn = warner(context);
  const startedAt = now();
  const prepared = await prepare(spec, context);
  const checkpoint = checkpointFile ? readTensorFile(checkpointFile) : undefined;
  const job: TrainingJob = { spec, context, prepared, began: startedAt, checkpoint, hostFor: runHosts(context) };
  const { heldOut, model: scored } = await fitHeldOut(job);
  const { result, classes, runs, trivial, known } = heldOut;
  // A refit's checkpoints keep the result, and no longer hold the model that was scored.
  if (scored && spec.compare && !ranks?.rank) result.comparison = await compareModels(job, spec.compare, scored);
  const stored =
    scored && !spec.refit
      ? { model: scored, classes, splitRecord: prepared.splitRecord, summary: undefined }
      : await refit(job, heldOut);
  if (ranks?.rank) return { result };
  const model = await publish(stored, stored.splitRecord, result.metrics, context);
  if (model && spec.search) model.spec = storedSpec(stored.model);
  if (stored.summary) result.refit = stored.summary;
  const found = [...heldOut.warnings];
  if (trivial) {
    const began = now();
    const { scores, warning } = await perceptronBaselines(spec, prepared.examples, runs[0].result.steps ?? 0, signal);
    if (warning) warn(warning);
    found.push(...trivial.warnings);
    result.baselines = { ...trivial.scores, ...scores };
    result.timing = { ...result.timing, baselineSeconds: now() - began };
  }
  found.forEach(warn);
  return { result, model, warnings: [...known, ...found] };
}
