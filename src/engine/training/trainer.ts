// The state of a run, and the two things that change it: a step, and the end of an epoch.
import type { Scores } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { assignAll, copyAll, type Params } from "../ops/params.js";
import { keyOf } from "../random.js";
import { ALONE, type Ranks } from "../ranks/ranks.js";
import type { HostTensors } from "../storage/safetensors.js";
import { underPrefix } from "../storage/safetensors.js";
import type { Batch, Task } from "../tasks/task.js";
import { backend } from "../tensor/active.js";
import type { Later } from "../tensor/kernels.js";
import { backpropagate } from "../tensor/tape.js";
import { allReduce } from "./all-reduce.js";
import { BufferChanges } from "./buffer-changes.js";
import type { Checkpoint, TrainingState } from "./checkpoint.js";
import { checkLoss, diverged } from "./divergence.js";
import { type Gradient, Gradients } from "./gradients.js";
import { learningRateAt } from "./learning-rate.js";
import { BatchLoader } from "./loader.js";
import { Optimizer } from "./optimizer.js";
import { currentEpoch, EpochPlan, startCursor } from "./schedule.js";
import { improves, type Spent } from "./stopping.js";
import {
  addLosses,
  addSizes,
  type BlockSizes,
  type LossTally,
  lossesOfAll,
  lossMetrics,
  lossTally,
  NO_LOSS,
  now,
  sizeMetrics,
  sizesOf,
  sizesOfAll,
} from "./tallies.js";
import { adaptBatchSize, addSample, NO_MOMENTS } from "./vertex-limit.js";

interface BatchOutcome {
  losses: LossTally;
  metrics: Scores;
}

function release(batches: Batch[]): void {
  for (const { blocks } of batches.splice(0)) backend().device?.release(blocks);
}

export class Trainer {
  state: TrainingState;
  private bestWeights?: HostTensors;
  /** For a task that resumes only at an epoch's end: the latest. */
  private snapshot?: Checkpoint;
  private readonly optimizer: Optimizer;
  private readonly plan: EpochPlan;
  private readonly loader: BatchLoader;

  constructor(
    private readonly spec: TrainSpec,
    private readonly task: Task,
    private readonly params: Params,
    private readonly ranks: Ranks = ALONE,
  ) {
    this.optimizer = new Optimizer(params, spec.optimizer);
    this.plan = new EpochPlan(task.itemCount, spec.sampler.dropLast, task.lossItems);
    this.loader = new BatchLoader(task, spec.runtime);
    const cursor = startCursor(spec.sampler.batchSize);
    this.state = {
      step: 0,
      cursor,
      seconds: 0,
      losses: NO_LOSS,
      sampled: { nodes: [], edges: [] },
      inputVertices: NO_MOMENTS,
    };
    if (task.resumesAtEpochs) this.snapshot = this.current();
  }

  get spent(): Spent {
    const { cursor, step, seconds } = this.state;
    return { epochs: this.plan.epochsDone(cursor), steps: step, seconds };
  }

  /** Returns the step's metrics; sizes and cache misses are its last batch's. If it throws, nothing has changed. */
  async step(): Promise<Scores> {
    const { spec, plan, ranks } = this;
    const state = { ...this.state, step: this.state.step + 1 };
    const requests = plan.ahead(state.cursor, spec.optimizer.accumulate, true);
    const items = requests.reduce((sum, request) => sum + plan.lossItems(request), 0);
    const learningRate = learningRateAt(spec.optimizer, spec.stop, {
      epochs: state.cursor.epochs,
      steps: this.state.step,
    });
    const gradients = new Gradients(this.optimizer.layout);
    const buffers = new BufferChanges(this.params);
    const held: Batch[] = [];
    const outcomes: Later<BatchOutcome>[] = [];
    const drawn: BlockSizes[] = [];
    let losses = NO_LOSS;
    const metrics: Scores = {};
    let sampling = 0;
    let computing = 0;
    try {
      for (const { index } of requests) {
        const batch = await this.loader.take((count) => plan.ahead(state.cursor, count));
        const began = now();
        drawn.push(sizesOf(batch.blocks));
        held.push(batch);
        outcomes.push(this.addBatch(batch, index, items, gradients));
        // A sparse gradient names its rows by the blocks' ids, so those must outlive the update.
        if (!gradients.isSparse) release(held);
        state.cursor = plan.advance(state.cursor);
        sampling += batch.seconds;
        computing += now() - began;
      }
      sampling += this.loader.drawAhead((count) => plan.ahead(state.cursor, count), spec.optimizer.accumulate);
      const began = now();
      if (ranks.size > 1) allReduce(ranks, this.params, gradients, buffers);
      const readNorm = gradients.normLater();
      for (const [i, sizes] of drawn.map((local) => sizesOfAll(ranks, local)).entries()) {
        const size = requests[i].to - requests[i].from;
        Object.assign(metrics, sizeMetrics(sizes), { batch_size: size });
        state.sampled = addSizes(state.sampled, sizes);
        // An epoch's short last batch says little about the batch size.
        if (size === Math.min(state.cursor.batchSize, plan.itemCount))
          state.inputVertices = addSample(state.inputVertices, sizes.nodes[0]);
      }
      // The step's one wait for a device, which brings the losses too. The device then idles until the next step's first
      // kernel, so whatever can be done before the wait is.
      const norm = readNorm();
      computing += now() - began;
      for (const outcome of outcomes.map((read) => read())) {
        losses = addLosses(losses, outcome.losses);
        Object.assign(metrics, outcome.metrics);
      }
      losses = lossesOfAll(ranks, losses);
      const loss = losses.loss / items;
      state.firstLoss ??= loss;
      checkLoss(state.step, loss, state.firstLoss);
      if (!Number.isFinite(norm)) throw diverged(state.step, "the gradient is not finite");
      this.optimizer.apply({ step: state.step, learningRate, norm }, gradients);
    } catch (error) {
      buffers.undo();
      throw error;
    } finally {
      gradients.dispose();
      buffers.dispose();
      release(held);
    }
    this.state = { ...state, losses: addLosses(state.losses, losses) };
    return {
      ...lossMetrics(losses),
      ...metrics,
      sample_time: sampling,
      forward_backward_time: computing,
      learning_rate: learningRate,
    };
  }

  /** Validates, keeps the weights if they are the best, adapts the batch size, and returns the epoch's metrics. */
  endEpoch(): Scores {
    const { state, spec } = this;
    const restoreWeights = this.optimizer.useAverage();
    const scores = this.task.validate();
    this.state = { ...state, losses: NO_LOSS };
    const { metric } = spec.task;
    // A score that these validation items cannot have, such as the AUC of one class, is one where more is better.
    const judged = scores && (Number.isNaN(scores[metric]) ? { ...scores, [metric]: -scores.loss } : scores);
    if (judged && improves(metric, judged, state.best)) {
      this.state.best = {
        epoch: currentEpoch(state.cursor),
        step: state.step,
        score: judged[metric],
        ...(!spec.preset && { loss: judged.loss }),
      };
      if (spec.checkpoint.keep === "best") this.bestWeights = copyAll(this.params.variables);
    }
    restoreWeights();
    const { vertexLimit } = spec.sampler;
    const batchSize =
      vertexLimit && adaptBatchSize(state.inputVertices, vertexLimit, state.cursor.batchSize, this.plan.itemCount);
    if (batchSize) this.state = { ...this.state, cursor: { ...state.cursor, batchSize }, inputVertices: NO_MOMENTS };
    if (this.snapshot && state.cursor.position === 0) this.snapshot = this.current();
    const validation = Object.entries(scores ?? {}).map(([name, value]) => [`val_${name}`, value]);
    return { ...lossMetrics(state.losses), ...Object.fromEntries(validation) };
  }

  /** The step that `checkpoint` would be of. */
  get resumableStep(): number {
    return (this.snapshot ?? this).state.step;
  }

  checkpoint(): Checkpoint {
    return this.snapshot ?? this.current();
  }

  restore(checkpoint: Checkpoint): void {
    const { state, kept, weights, optimizer } = checkpoint;
    if (this.snapshot) this.snapshot = checkpoint;
    this.state = state;
    if (state.best && this.spec.checkpoint.keep === "best") this.bestWeights = kept;
    assignAll(this.params.variables, weights);
    assignAll(this.optimizer.state, optimizer);
  }

  /** Leaves the weights that the job keeps in the model. */
  async finish(): Promise<void> {
    if (this.bestWeights) assignAll(this.params.variables, this.bestWeights);
    else this.optimizer.useAverage();
    await this.dispose();
  }

  /** Frees the optimizer's state and the workers. It may be called again. */
  async dispose(): Promise<void> {
    this.optimizer.dispose();
    await this.loader.close();
  }

  private current(): Checkpoint {
    const weights = copyAll(this.params.variables);
    const optimizer = copyAll(this.optimizer.state);
    const averaged = this.state.step > 0 ? underPrefix("average.", optimizer) : {};
    return { state: this.state, kept: this.bestWeights ?? { ...weights, ...averaged }, weights, optimizer };
  }

  /** Adds the gradient of this batch's part of the mean loss over a step's `items`. */
  private addBatch(batch: Batch, index: number, items: number, gradients: Gradients): Later<BatchOutcome> {
    const { task } = this;
    const part = batch.items.length / items;
    const fetched = task.fetch(batch, this.state.step + 1);
    try {
      // A rank without items has still answered the others.
      if (part === 0) return () => ({ losses: NO_LOSS, metrics: {} });
      const targets = task.targets(batch);
      const { whole } = batch;
      const share = whole
        ? (task.targets({ ...batch, items: whole }).share * whole.length) / items
        : targets.share * part;
      const sources = [...this.params.trained()].map(([name, values]) => ({
        name,
        values,
        rows: undefined,
        ...fetched.learned.get(name),
      }));
      const result = backpropagate(
        sources.map(({ values }) => values),
        { ...targets, share },
        () => task.outputs(batch, fetched.input, keyOf(this.spec.seed, "dropout", index)),
      );
      const found = new Map<string, Gradient>();
      for (const [i, values] of result.gradients.entries())
        if (values) found.set(sources[i].name, { values, rows: sources[i].rows });
      gradients.add(found);
      const { summary } = result;
      const { metrics } = fetched;
      const { length } = batch.items;
      return () => {
        const totals = summary();
        totals[0] /= part;
        if (task.ranksOnly) totals.fill(0, 1);
        return { losses: lossTally(totals, length), metrics: metrics() };
      };
    } finally {
      fetched.dispose();
    }
  }
}
