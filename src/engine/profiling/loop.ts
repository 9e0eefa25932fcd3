// A run that only samples: the batches that training would draw, with their sizes and times.
import type { ProfileSpec } from "../../spec/job-spec.js";
import { ALONE, gatherValues } from "../ranks/ranks.js";
import type { Batch, Task } from "../tasks/task.js";
import type { Trained, TrainingHost } from "../training/loop.js";
import { Pacer } from "../training/pacer.js";
import { currentEpoch, EpochPlan, startCursor } from "../training/schedule.js";
import { fractionDone, type Spent, stopReason } from "../training/stopping.js";
import {
  addSizes,
  type BlockSizes,
  meanSizes,
  now,
  StepClock,
  secondsSince,
  sizeMetrics,
  sizesOf,
  sizesOfAll,
} from "../training/tallies.js";
import { adaptBatchSize, addSample, NO_MOMENTS } from "../training/vertex-limit.js";

export interface ProfileHost extends Pick<TrainingHost, "signal" | "ranks" | "emit" | "progress"> {
  /** How many of its items this rank's part of the graph holds. */
  localItems(batch: Batch): number;
  /** Sees every batch, off the clock. Steps count from 1. */
  inspect(batch: Batch, step: number): Promise<void>;
}

export async function profile(
  { sampler, logEvery, stop: limits }: ProfileSpec,
  { itemCount, sample }: Pick<Task, "itemCount" | "sample">,
  host: ProfileHost,
): Promise<Omit<Trained, "metrics">> {
  const stop = { ...limits, patience: null };
  const plan = new EpochPlan(itemCount, sampler.dropLast);
  const pacer = new Pacer(logEvery);
  const clock = new StepClock();
  const began = now();
  const { ranks = ALONE } = host;
  const rank = { items: 0, localItems: 0, sampleSeconds: 0 };
  let cursor = startCursor(sampler.batchSize);
  let spent: Spent = { epochs: 0, steps: 0, seconds: 0 };
  let sampled: BlockSizes = { nodes: [], edges: [] };
  let inputVertices = NO_MOMENTS;

  while (!stopReason(stop, spent)) {
    host.signal.throwIfAborted();
    const started = now();
    const request = plan.request(cursor);
    const batch = sample(request);
    const seconds = now() - started;
    const sizes = sizesOfAll(ranks, sizesOf(batch.blocks));
    const items = request.to - request.from;
    clock.add(seconds);
    rank.items += batch.items.length;
    rank.localItems += host.localItems(batch);
    rank.sampleSeconds += seconds;
    sampled = addSizes(sampled, sizes);
    if (items === Math.min(cursor.batchSize, itemCount)) inputVertices = addSample(inputVertices, sizes.nodes[0]);
    cursor = plan.advance(cursor);
    if (sampler.vertexLimit && cursor.position === 0) {
      const batchSize = adaptBatchSize(inputVertices, sampler.vertexLimit, cursor.batchSize, itemCount);
      if (batchSize) [cursor, inputVertices] = [{ ...cursor, batchSize }, NO_MOMENTS];
    }

    const position = { epoch: currentEpoch(cursor), step: cursor.batches };
    await host.inspect(batch, position.step);
    if (pacer.reports(position.step)) {
      host.emit({
        type: "step",
        ...position,
        metrics: { ...sizeMetrics(sizes), sample_time: seconds, batch_size: items },
      });
    }
    spent = { epochs: plan.epochsDone(cursor), steps: cursor.batches, seconds: secondsSince(ranks, began) };
    host.progress({ ...position, fraction: fractionDone(stop, spent) });
    await pacer.breathe();
  }
  return {
    steps: cursor.batches,
    epochs: currentEpoch(cursor),
    stopReason: stopReason(stop, spent),
    sampled: meanSizes(sampled, cursor.batches),
    timing: { stepSeconds: clock.mean, sampleSeconds: rank.sampleSeconds },
    ranks: gatherValues(ranks, rank),
  };
}
