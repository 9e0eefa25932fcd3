// One trial, in whichever process runs it. It scores the validation part and no other.

import { SPLIT_CODES } from "../../engine/graph/data.js";
import { storedHead } from "../../engine/network/ensemble-file.js";
import type { TensorFile } from "../../engine/storage/safetensors.js";
import type { Examples } from "../../engine/tasks/definition.js";
import { fitMember, keepingNaN, type Member, packMember, revivingNaN } from "../../engine/training/ensemble/member.js";
import { now } from "../../engine/training/tallies.js";
import { isHopeless, isPointDue, type Rivals } from "../../planning/search/pruning.js";
import { type Curve, meritOf, type Outcome } from "../../planning/search/trials.js";
import { isDiskFull } from "../../spec/disk-full.js";
import type { RunEvent } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { Problem, type ProblemBody } from "../../spec/problem.js";
import { withoutPaths } from "../../spec/without-paths.js";

export interface TrialOrder {
  spec: TrainSpec;
  /** The job's, which the trial's own spec need not stop by. */
  metric: string;
  threads: number;
  /** In milliseconds since 1970. */
  deadline?: number;
  rivals?: Rivals;
}

/** What the job tells of its model if that is this trial's. */
interface Story {
  epochs: RunEvent[];
  warnings: string[];
}

/** A trial's result is a file, so that it can leave its process and enter a checkpoint. */
const OUTCOME = "outcome";
const STORY = "story";

export const outcomeIn = ({ metadata }: TensorFile): Outcome => JSON.parse(metadata[OUTCOME], revivingNaN);
export const storyIn = ({ metadata }: TensorFile): Story => JSON.parse(metadata[STORY], revivingNaN);

export function failedTrial(error: ProblemBody, seconds: number): TensorFile {
  const outcome: Outcome = { status: "failed", val: {}, seconds, error };
  return { metadata: { [OUTCOME]: JSON.stringify(outcome) }, tensors: {} };
}

/** A model that ranks keeps no outputs. */
const validationCount = ({ parts }: Examples, { validation, model }: Member): number =>
  validation.length > 0
    ? validation.length / storedHead(model).names.length
    : parts.filter((part) => part === SPLIT_CODES.val).length;

async function train(examples: Examples, order: TrialOrder, signal: AbortSignal): Promise<TensorFile> {
  const { spec, metric, threads, deadline = Infinity, rivals } = order;
  const began = now();
  const story: Story = { epochs: [], warnings: [] };
  const curve: Curve = [];
  const epochEnds = new Map<number, number>();
  let status: Outcome["status"] = "succeeded";
  let best = -Infinity;
  let setupSeconds = 0;
  const member = await fitMember(examples, spec, {
    signal,
    threads,
    begin(warnings) {
      story.warnings = warnings;
      setupSeconds = now() - began;
    },
    emit(event) {
      if (event.type !== "epoch") return;
      const { epoch, step, metrics } = event;
      story.epochs.push(event);
      epochEnds.set(epoch, now() - began);
      const merit = meritOf({ [metric]: metrics[`val_${metric}`], loss: metrics.val_loss }, metric);
      if (merit > best) best = merit;
      if (status !== "succeeded" || best === -Infinity || !isPointDue(curve, epoch)) return;
      curve.push([epoch, best]);
      if (rivals && isHopeless(curve, step, spec.model.layers, rivals)) status = "pruned";
    },
    progress() {},
    halts() {
      if (status === "succeeded" && Date.now() >= deadline) status = "timed-out";
      return status !== "succeeded";
    },
  });
  const seconds = now() - began;
  const { steps = 0, epochs = 0, metrics, timing, stopReason } = member.result;
  const outcome: Outcome = {
    status: stopReason ? "succeeded" : status,
    val: metrics.val ?? {},
    seconds,
    run: {
      steps,
      epochs,
      curve,
      validationCount: validationCount(examples, member),
      setupSeconds,
      validationSeconds: timing.inferenceSeconds ?? 0,
      secondsToBest: epochEnds.get(member.result.best?.epoch ?? 0) ?? seconds,
    },
  };
  const { metadata, tensors } = packMember(member);
  const told = { [OUTCOME]: JSON.stringify(outcome, keepingNaN), [STORY]: JSON.stringify(story, keepingNaN) };
  return { metadata: { ...metadata, ...told }, tensors };
}

/** A trial that diverges, or fails in another way of its own, is one failed trial. */
export async function runTrial(examples: Examples, order: TrialOrder, signal: AbortSignal): Promise<TensorFile> {
  const began = now();
  try {
    return await train(examples, order, signal);
  } catch (error) {
    if (signal.aborted || isDiskFull(error)) throw error;
    if (error instanceof Problem) return failedTrial(error.toJSON(), now() - began);
    console.error(error);
    const detail = `An unexpected error, of which the server's log has more: ${withoutPaths(error)}`;
    return failedTrial(new Problem(500, "internal", detail).toJSON(), now() - began);
  }
}
