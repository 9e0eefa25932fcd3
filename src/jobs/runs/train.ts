import fs from "node:fs";
import path from "node:path";
import { digestNodes } from "../../datasets/store/node-digest.js";
import { METRICS_KEY, NODES_KEY } from "../../engine/network/model-file.js";
import { copyAll } from "../../engine/ops/params.js";
import { packEarlierSplit } from "../../engine/splits/record.js";
import { mergeFiles, readTensorFile, writeTensorFile } from "../../engine/storage/safetensors.js";
import { type Checkpoint, packCheckpoint, unpackCheckpoint } from "../../engine/training/checkpoint.js";
import { train } from "../../engine/training/loop.js";
import { currentEpoch } from "../../engine/training/schedule.js";
import { now } from "../../engine/training/tallies.js";
import { learnedTypes } from "../../spec/defaults/typed.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext, RunProduct } from "./context.js";
import { lineageWarnings, readEarlierSplit, recordSplit } from "./lineage.js";
import { readOrigin } from "./origin.js";
import { perceptronBaseline } from "./perceptron.js";
import { setUp } from "./set-up.js";

export async function runTrain(spec: TrainSpec, context: RunContext): Promise<RunProduct> {
  // A model's file travels, and a webhook's URL may hold a secret.
  const { webhook: _, ...described } = spec;
  const origin = await readOrigin(spec, context);
  const earlier = origin && (await readEarlierSplit(spec, context, origin));
  const made = setUp(described, context, origin, earlier?.parts);
  const { task, params, head, parts, pack, remarks, baselines, trainCount } = made;
  const warnings = [...made.warnings, ...lineageWarnings(spec, parts, earlier)];
  const splitRecord = await recordSplit(spec, context.datasetFolder, parts, earlier);
  const resumption = earlier ? [packEarlierSplit(earlier)] : [];
  const warn = (message: string): void => context.emit({ type: "log", level: "warning", message });
  if (!context.checkpointFile) for (const message of warnings) warn(message);

  let held = true;
  const release = (): void => {
    if (held) task.dispose();
    held = false;
  };
  let previous: string | undefined;
  const save = async (checkpoint: Checkpoint): Promise<void> => {
    const { step, cursor, best } = checkpoint.state;
    const file = path.join(context.outputFolder, `checkpoint-${step}.safetensors`);
    writeTensorFile(file, packCheckpoint(mergeFiles(pack(checkpoint.kept), splitRecord, ...resumption), checkpoint));
    await context.recordCheckpoint(file, {
      epoch: currentEpoch(cursor),
      step,
      best: best && { epoch: best.epoch, step: best.step },
    });
    if (previous) fs.rmSync(previous, { force: true });
    previous = file;
  };
  try {
    const result = await train(spec, task, params, {
      signal: context.signal,
      ranks: context.ranks,
      resumeFrom: context.checkpointFile ? unpackCheckpoint(readTensorFile(context.checkpointFile)) : undefined,
      emit: (event) => context.emit(event),
      progress: (progress) => context.progress(progress),
      save,
    });
    if (context.ranks?.rank) return { result };
    const file = path.join(context.scratchFolder, "model.safetensors");
    const { metadata, tensors } = mergeFiles(pack(copyAll(params.variables)), splitRecord);
    const nodes = await digestNodes(context.datasetFolder, learnedTypes(spec));
    const facts = { [METRICS_KEY]: JSON.stringify(result.metrics), [NODES_KEY]: JSON.stringify(nodes) };
    writeTensorFile(file, { metadata: { ...metadata, ...facts }, tensors });
    const found = task.scoreWarnings?.(result.metrics) ?? [];
    const product = { ...result, ...remarks() };
    if (spec.baselines) {
      const began = now();
      const trivial = baselines();
      release();
      const { scores, warning } = await perceptronBaseline(
        spec,
        trainCount,
        result.steps ?? 0,
        context,
        earlier?.parts,
      );
      if (warning) warn(warning);
      found.push(...trivial.warnings);
      product.baselines = { ...trivial.scores, ...(scores && { mlp: scores }) };
      product.timing = { ...result.timing, baselineSeconds: now() - began };
    }
    for (const message of found) warn(message);
    return { result: product, model: { file, classes: head?.names ?? [] }, warnings: [...warnings, ...found] };
  } finally {
    release();
  }
}
