import fs from "node:fs";
import path from "node:path";
import { mergeFiles, readTensorFile, writeTensorFile } from "../../engine/storage/safetensors.js";
import { packCheckpoint, unpackCheckpoint } from "../../engine/training/checkpoint.js";
import type { FitHost } from "../../engine/training/fit.js";
import { fit } from "../../engine/training/fit.js";
import { currentEpoch } from "../../engine/training/schedule.js";
import { now } from "../../engine/training/tallies.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext, RunProduct } from "./context.js";
import { perceptronBaseline } from "./perceptron.js";
import type { Prepared } from "./prepare.js";
import { prepare } from "./prepare.js";
import { publish } from "./publish.js";

/** Writes each checkpoint, records it, and removes the one before. */
function checkpointSaver({ splitRecord, resumption }: Prepared, context: RunContext): FitHost["save"] {
  let previous: string | undefined;
  return async (checkpoint, model) => {
    const { step, cursor, best } = checkpoint.state;
    const file = path.join(context.outputFolder, `checkpoint-${step}.safetensors`);
    writeTensorFile(file, packCheckpoint(mergeFiles(model, splitRecord, ...resumption), checkpoint));
    await context.recordCheckpoint(file, {
      epoch: currentEpoch(cursor),
      step,
      best: best && { epoch: best.epoch, step: best.step },
    });
    if (previous) fs.rmSync(previous, { force: true });
    previous = file;
  };
}

export async function runTrain(job: TrainSpec, context: RunContext): Promise<RunProduct> {
  // A model's file travels, and a webhook's URL may hold a secret.
  const { webhook: _, ...spec } = job;
  const { signal, ranks, checkpointFile } = context;
  const warn = (message: string): void => context.emit({ type: "log", level: "warning", message });
  const prepared = await prepare(spec, context);
  const known: string[] = [];
  const fitted = await fit(prepared.examples, spec, {
    signal,
    ranks,
    origin: prepared.origin,
    resumeFrom: checkpointFile ? unpackCheckpoint(readTensorFile(checkpointFile)) : undefined,
    begin(warnings) {
      known.push(...warnings, ...prepared.warnings);
      if (!checkpointFile) known.forEach(warn);
    },
    emit: (event) => context.emit(event),
    progress: (progress) => context.progress(progress),
    save: checkpointSaver(prepared, context),
  });
  if (ranks?.rank) return { result: fitted.result };
  const { result, model } = await publish(spec, prepared, fitted, context);
  const found = [...fitted.warnings];
  if (spec.baselines) {
    const began = now();
    const trivial = fitted.baselines();
    const { scores, warning } = await perceptronBaseline(spec, prepared.examples, result.steps ?? 0, signal);
    if (warning) warn(warning);
    found.push(...trivial.warnings);
    result.baselines = { ...trivial.scores, ...(scores && { mlp: scores }) };
    result.timing = { ...result.timing, baselineSeconds: now() - began };
  }
  found.forEach(warn);
  return { result, model, warnings: [...known, ...found] };
}
