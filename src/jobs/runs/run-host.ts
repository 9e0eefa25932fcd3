// What one training run of a job reports, and how it is saved. A job's steps and epochs count on from run to run.

import fs from "node:fs";
import path from "node:path";
import { mergeFiles, type TensorFile, writeTensorFile } from "../../engine/storage/safetensors.js";
import { packCheckpoint } from "../../engine/training/checkpoint.js";
import type { FitHost, Run } from "../../engine/training/fit.js";
import { currentEpoch } from "../../engine/training/schedule.js";
import { sum } from "../../spec/sums.js";
import type { RunContext } from "./context.js";

/** Where a run lies in its job. */
export interface RunPlace {
  /** The job's runs before it. */
  earlier: Pick<Run, "result">[];
  /** The job's progress at the run's start and at its end. */
  span: [from: number, to: number];
  /** To be merged into its checkpoints. */
  saved: TensorFile[];
}

export type RunHost = Pick<FitHost, "signal" | "ranks" | "emit" | "progress" | "markUnsaved" | "save">;

/** For one attempt at a job. Each checkpoint is written and recorded, and then the one before is removed. */
export function runHosts(context: RunContext): (place: RunPlace) => RunHost {
  let previous: string | undefined;
  return ({ earlier, span: [from, to], saved }) => {
    const epochs = sum(earlier.map(({ result }) => result.epochs ?? 0));
    const steps = sum(earlier.map(({ result }) => result.steps ?? 0));
    const inJob = ({ epoch, step }: { epoch: number; step: number }): { epoch: number; step: number } => ({
      epoch: epochs + epoch,
      step: steps + step,
    });
    return {
      signal: context.signal,
      ranks: context.ranks,
      emit: (event) => context.emit("step" in event ? { ...event, ...inJob(event) } : event),
      progress: (progress) =>
        context.progress({ ...inJob(progress), fraction: from + (to - from) * progress.fraction }),
      markUnsaved: context.markUnsaved,
      async save(checkpoint, model) {
        const { step, cursor, best } = checkpoint.state;
        const position = inJob({ epoch: currentEpoch(cursor), step });
        const file = path.join(context.outputFolder, `checkpoint-${position.step}.safetensors`);
        writeTensorFile(file, packCheckpoint(mergeFiles(model, ...saved), checkpoint));
        await context.recordCheckpoint(file, { ...position, best: best && inJob(best) });
        if (previous && previous !== file) fs.rmSync(previous, { force: true });
        previous = file;
      },
    };
  };
}
