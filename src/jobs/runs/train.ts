import fs from "node:fs";
import path from "node:path";
import { copyAll } from "../../engine/models/params.js";
import { readTensorFile, writeTensorFile } from "../../engine/storage/safetensors.js";
import { type Checkpoint, packCheckpoint, unpackCheckpoint } from "../../engine/training/checkpoint.js";
import { train } from "../../engine/training/loop.js";
import { currentEpoch } from "../../engine/training/schedule.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext, RunProduct } from "./context.js";
import { setUp } from "./set-up.js";

export async function runTrain(spec: TrainSpec, context: RunContext): Promise<RunProduct> {
  const { task, params, classes, pack, warnings, remarks } = setUp(spec, context);
  for (const message of context.checkpointFile ? [] : warnings)
    context.emit({ type: "log", level: "warning", message });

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
    writeTensorFile(file, pack(copyAll(params.variables)));
    return {
      result: { ...result, ...remarks() },
      model: { file, classes },
    };
  } finally {
    task.dispose();
  }
}
