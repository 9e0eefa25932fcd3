// The state of a run, and the two things that change it: a step, and a validation.
import { dispose, type Variable } from "@tensorflow/tfjs-core";
import type { Scores } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { Problem } from "../../spec/problem.js";
import { assignAll, copyAll } from "../models/params.js";
import { backpropagate } from "../ops/tape.js";
import { keyOf } from "../random.js";
import type { HostTensors } from "../storage/safetensors.js";
import type { Task } from "../tasks/task.js";
import type { Checkpoint, TrainingState } from "./checkpoint.js";
import { gradientNorm, Optimizer } from "./optimizer.js";
import { currentEpoch, EpochPlan, startCursor } from "./schedule.js";
import { improves, type Spent } from "./stopping.js";
import { addLosses, addSizes, lossMetrics, lossTally, NO_LOSS, now, sizeMetrics, sizesOf } from "./tallies.js";

const DIVERGED_RATIO = 1e4;

function diverged(step: number, what: string): Problem {
  const advice = "Lower optimizer.learningRate, set optimizer.clipGradNorm, or scale the features.";
  return new Problem(422, "diverged", `Training diverged at step ${step}: ${what}. ${advice}`);
}

export function checkLoss(step: number, loss: number, firstLoss = loss): void {
  if (!Number.isFinite(loss) || loss > DIVERGED_RATIO * Math.max(1, firstLoss)) {
    throw diverged(step, `the loss is ${loss}`);
  }
}

export class Trainer {
  state: TrainingState;
  private bestWeights?: HostTensors;
  private readonly optimizer: Optimizer;
  private readonly plan: EpochPlan;

  constructor(
    private readonly spec: TrainSpec,
    private readonly task: Task,
    private readonly weights: Map<string, Variable>,
  ) {
    this.optimizer = new Optimizer(weights, spec.optimizer);
    this.plan = new EpochPlan(task.itemCount, spec.sampler.dropLast);
    const cursor = startCursor(spec.sampler.batchSize);
    this.state = { step: 0, cursor, seconds: 0, losses: NO_LOSS, sampled: { nodes: [], edges: [] } };
  }

  get spent(): Spent {
    const { cursor, step, seconds } = this.state;
    return { epochs: this.plan.epochsDone(cursor), steps: step, seconds };
  }

  /** Returns the step's metrics. If it throws, nothing has changed. */
  step(): Scores {
    const { state, task, spec } = this;
    const step = state.step + 1;
    const started = now();
    const batch = task.sample(this.plan.request(state.cursor));
    const sampled = now();
    const dropoutKey = keyOf(spec.seed, "dropout", state.cursor.batches);
    const variables = [...this.weights.values()];
    const { summary, gradients } = backpropagate(variables, task.targets(batch), () => task.outputs(batch, dropoutKey));
    const [loss] = summary;
    const firstLoss = state.firstLoss ?? loss;
    try {
      const norm = gradientNorm(gradients);
      checkLoss(step, loss, firstLoss);
      if (!Number.isFinite(norm)) throw diverged(step, "the gradient is not finite");
      this.optimizer.apply(step, spec.optimizer.learningRate, gradients, norm);
    } finally {
      dispose(gradients);
    }

    const [sizes, losses] = [sizesOf(batch.blocks), lossTally(summary, batch.items.length)];
    this.state = {
      ...state,
      step,
      firstLoss,
      cursor: this.plan.advance(state.cursor),
      losses: addLosses(state.losses, losses),
      sampled: addSizes(state.sampled, sizes),
    };
    return {
      ...lossMetrics(losses),
      ...sizeMetrics(sizes),
      sample_time: sampled - started,
      forward_backward_time: now() - sampled,
      batch_size: batch.items.length,
      learning_rate: spec.optimizer.learningRate,
    };
  }

  /** Validates, keeps the weights if they are the best, and returns the epoch's metrics. */
  endEpoch(): Scores {
    const { state, spec } = this;
    const scores = this.task.validate();
    this.state = { ...state, losses: NO_LOSS };
    if (scores && improves(spec.task.metric, scores, state.best)) {
      this.state.best = { epoch: currentEpoch(state.cursor), step: state.step, score: scores[spec.task.metric] };
      if (spec.checkpoint.keep === "best") this.bestWeights = copyAll(this.weights);
    }
    const validation = Object.entries(scores ?? {}).map(([name, value]) => [`val_${name}`, value]);
    return { ...lossMetrics(state.losses), ...Object.fromEntries(validation) };
  }

  checkpoint(): Checkpoint {
    const weights = copyAll(this.weights);
    return { state: this.state, kept: this.bestWeights ?? weights, weights, optimizer: copyAll(this.optimizer.state) };
  }

  restore({ state, kept, weights, optimizer }: Checkpoint): void {
    this.state = state;
    if (state.best && this.spec.checkpoint.keep === "best") this.bestWeights = kept;
    assignAll(this.weights, weights);
    assignAll(this.optimizer.state, optimizer);
  }

  /** Leaves the weights that the job keeps in the model. */
  finish(): void {
    if (this.bestWeights) assignAll(this.weights, this.bestWeights);
    this.dispose();
  }

  /** Frees the optimizer's state. It may be called again. */
  dispose(): void {
    this.optimizer.dispose();
  }
}
