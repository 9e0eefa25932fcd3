import fs from "node:fs";
import path from "node:path";
import { digestNodes } from "../../datasets/store/node-digest.js";
import { copyAll } from "../../engine/models/params.js";
import { readTensorFile, writeTensorFile } from "../../engine/storage/safetensors.js";
import { METRICS_KEY, NODES_KEY } from "../../engine/tasks/model-file.js";
import { type Checkpoint, packCheckpoint, unpackCheckpoint } from "../../engine/training/checkpoint.js";
import { train } from "../../engine/training/loop.js";
import { currentEpoch } from "../../engine/training/schedule.js";
import { now } from "../../engine/training/tallies.js";
import { learnedTypes } from "../../spec/defaults/typed.js";
import type { Scores } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext, RunProduct } from "./context.js";
import { readOrigin } from "./origin.js";
import { perceptronBaseline } from "./perceptron.js";
import { setUp } from "./set-up.js";

/** Of the job's own time, which makes a fifth of the whole. */
const BASELINE_SHARE = 1 / 4;
/** A set-up this quick is repeated for a baseline however short the job was. */
const BRIEF_SECONDS = 2;

export async function runTrain(spec: TrainSpec, context: RunContext): Promise<RunProduct> {
  const began = now();
  // A model's file travels, and a webhook's URL may hold a secret.
  const { webhook: _, ...described } = spec;
  const { task, params, classes, pack, warnings, remarks, baselines, trainCount } = setUp(
    described,
    context,
    await readOrigin(spec, context),
  );
  const setUpSeconds = now() - began;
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
    writeTensorFile(file, packCheckpoint(pack(checkpoint.kept), checkpoint));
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
    const { metadata, tensors } = pack(copyAll(params.variables));
    const nodes = await digestNodes(context.datasetFolder, learnedTypes(spec));
    const facts = { [METRICS_KEY]: JSON.stringify(result.metrics), [NODES_KEY]: JSON.stringify(nodes) };
    writeTensorFile(file, { metadata: { ...metadata, ...facts }, tensors });
    const product = { result: { ...result, ...remarks() }, model: { file, classes }, warnings };
    if (!spec.baselines) return product;
    const { trainSeconds = 0, inferenceSeconds = 0 } = result.timing;
    const [started, allowed] = [now(), BASELINE_SHARE * (setUpSeconds + trainSeconds + inferenceSeconds)];
    const plain = baselines();
    release();
    const { scores, warning }: { scores?: Scores; warning?: string } =
      setUpSeconds > Math.max(allowed, BRIEF_SECONDS)
        ? { warning: 'The job was too short for an "mlp" baseline to be set up in a fifth of its time.' }
        : await perceptronBaseline(spec, trainCount, allowed - (now() - started), context);
    if (warning) warn(warning);
    const timing = { ...result.timing, baselineSeconds: now() - started };
    return {
      ...product,
      result: { ...product.result, baselines: { ...plain, ...(scores && { mlp: scores }) }, timing },
    };
  } finally {
    release();
  }
}
