// The one training loop: steps, validation after each epoch, checkpoints, events and stopping.

import type { JobResult, Progress, RunEvent, SplitScores } from "../../spec/job-result.js";
import type { StopSpec, TrainSpec } from "../../spec/job-spec.js";
import { Problem } from "../../spec/problem.js";
import type { Params } from "../ops/params.js";
import { ALONE, type Ranks } from "../ranks/ranks.js";
import type { Task } from "../tasks/task.js";
import type { Checkpoint } from "./checkpoint.js";
import { checkLoss } from "./divergence.js";
import { drive } from "./drivers/drive.js";
import { Pacer } from "./pacer.js";
import { currentEpoch } from "./schedule.js";
import { fractionDone, stopReason } from "./stopping.js";
import { meanSizes, now, StepClock, secondsSince } from "./tallies.js";
import { Trainer } from "./trainer.js";

export interface TrainingHost {
  signal: AbortSignal;
  ranks?: Ranks;
  resumeFrom?: Checkpoint;
  /** The final scores are of the validation part alone, if there is one. */
  validatesOnly?: boolean;
  /** Ends the run in place of `spec.stop`, which the learning rate still follows. */
  length?: StopSpec;
  emit(event: RunEvent): void;
  progress(progress: Progress): void;
  /** Is asked after each step. Once it is true, the run ends as at a limit, and keeps its best epoch so far. */
  halts?(): boolean;
  /** What the run may use, where that is fewer than its spec says. */
  threads?: number;
  /** Is told whenever `save` would keep steps that are not yet saved. */
  markUnsaved?(): void;
  /** Without it, no checkpoint is made. */
  save?(checkpoint: Checkpoint): Promise<void>;
}

export type Trained = Omit<JobResult, "backend" | "peakMemoryBytes" | "peakTensorBytes" | "metrics"> & {
  metrics: SplitScores;
};

/** Trains `params` in place, and leaves the ones that the job keeps in them. */
export const train = (spec: TrainSpec, task: Task, params: Params, host: TrainingHost): Promise<Trained> =>
  drive(task, async (driven) => {
    const runtime = { ...spec.runtime, threads: host.threads ?? spec.runtime.threads };
    const trainer = new Trainer({ ...spec, runtime }, driven, params, host.ranks);
    try {
      return await run(spec, driven, trainer, host);
    } finally {
      await trainer.dispose();
    }
  });

async function run(spec: TrainSpec, task: Task, trainer: Trainer, host: TrainingHost): Promise<Trained> {
  if (host.resumeFrom) trainer.restore(host.resumeFrom);
  const { ranks = ALONE, length = spec.stop } = host;
  const traffic = { steps: 0, bytes: 0 };
  const pacer = new Pacer(spec.logEvery);
  const clock = new StepClock();
  const began = now() - trainer.state.seconds;
  const position = (): { epoch: number; step: number } => ({
    epoch: currentEpoch(trainer.state.cursor),
    step: trainer.state.step,
  });
  const endEpoch = (): void => host.emit({ type: "epoch", ...position(), metrics: trainer.endEpoch() });
  const reason = (): Trained["stopReason"] => stopReason(length, trainer.spent, trainer.state.best, spec.task.metric);
  // Where only an epoch's end can be saved, a run that never reaches one is resumed from its start.
  let saved = { step: task.resumesAtEpochs && !host.resumeFrom ? -1 : trainer.state.step, time: now() };
  const save = async (): Promise<void> => {
    const step = trainer.resumableStep;
    if (!host.save || saved.step >= step || ranks.rank > 0) return;
    await host.save(trainer.checkpoint());
    saved = { step, time: now() };
  };
  const markUnsaved = (): void => {
    if (saved.step < trainer.resumableStep) host.markUnsaved?.();
  };

  try {
    for (let mark = now(); !reason(); ) {
      host.signal.throwIfAborted();
      const sent = ranks.bytesSent;
      const metrics = await trainer.step();
      markUnsaved();
      traffic.steps++;
      traffic.bytes += ranks.bytesSent - sent;
      const seconds = now() - mark;
      mark += seconds;
      clock.add(seconds);
      if (pacer.reports(trainer.state.step))
        host.emit({ type: "step", ...position(), metrics: { ...metrics, iter_time: seconds } });
      if (trainer.state.cursor.position === 0) {
        const paused = now();
        endEpoch();
        markUnsaved();
        mark += now() - paused;
      }
      trainer.state.seconds = secondsSince(ranks, began);
      host.progress({ ...position(), fraction: fractionDone(length, trainer.spent) });
      if (now() - saved.time >= spec.checkpoint.everySeconds) await save();
      await pacer.breathe();
      if (host.halts?.()) break;
    }
  } catch (error) {
    if (host.signal.aborted || error instanceof Problem) await save();
    throw error;
  }
  const stopped = reason();
  // Saved before the validation of a part epoch, so that a longer run from here equals one that never stopped.
  await save();
  if (trainer.state.cursor.position > 0) endEpoch();
  await trainer.finish();
  task.calibrate?.(task.validate, task.scoreParts);
  const trainSeconds = now() - began;

  const val = host.validatesOnly ? task.validate() : undefined;
  const metrics: SplitScores = val ? { val } : task.finalScores();
  const { step, best, sampled, cursor, firstLoss } = trainer.state;
  // No later step has seen what the last one did to the weights.
  if (ranks.rank === 0) checkLoss(step, (val ?? metrics.train)?.loss ?? Number.NaN, firstLoss);
  return {
    steps: step,
    epochs: currentEpoch(cursor),
    stopReason: stopped,
    best: best && { epoch: best.epoch, step: best.step },
    metrics,
    sampled: meanSizes(sampled, cursor.batches),
    ...(ranks.size > 1 && traffic.steps > 0 && { bytesPerStep: Math.round(traffic.bytes / traffic.steps) }),
    ...(ranks.size > 1 && { allReduce: ranks.sumOnDevice ? "nccl" : "mpi" }),
    timing: { stepSeconds: clock.mean, trainSeconds, inferenceSeconds: now() - began - trainSeconds },
  };
}
