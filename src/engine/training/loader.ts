// Draws batches ahead of the trainer, in worker threads or on a device. A batch is a pure function of its request, so it
// does not matter which thread draws it, or whether one drawn ahead is thrown away.
import os from "node:os";
import { Worker } from "node:worker_threads";
import type { RuntimeSpec } from "../../spec/job-spec.js";
import type { Batch, BatchRecipe, BatchRequest, Task } from "../tasks/task.js";
import { DrawPipeline, requestKey, type Upcoming } from "./draw-pipeline.js";
import { now } from "./tallies.js";

export interface TimedBatch extends Batch {
  /** Spent drawing it, on whatever thread. */
  seconds: number;
}

// This file lies as deep under src/ as under dist/, and a worker can only run the compiled form.
const ENTRY = new URL("../../../dist/engine/training/sampler-thread.js", import.meta.url);
/** Unless their number is given, workers start once batches take this long: quicker ones are not worth a message. */
const SLOW_SECONDS = 0.003;
const BATCHES_PER_WORKER = 2;
/** Each worker maps two files for each relation, and a process may hold some 65,000 mappings. */
const RELATIONS_FOR_WORKERS = 12_000;

class SamplerThread {
  private readonly waiting: { resolve(batch: TimedBatch): void; reject(error: unknown): void }[] = [];
  private readonly worker: Worker;
  private failure?: unknown;

  constructor(recipe: BatchRecipe) {
    this.worker = new Worker(ENTRY, { workerData: recipe, execArgv: [] });
    this.worker.on("message", (batch: TimedBatch) => this.waiting.shift()?.resolve(batch));
    this.worker.on("error", (error) => {
      this.failure = error;
      for (const { reject } of this.waiting.splice(0)) reject(error);
    });
  }

  sample(request: BatchRequest): Promise<TimedBatch> {
    if (this.failure) return Promise.reject(this.failure);
    this.worker.postMessage(request);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }
}

export class BatchLoader {
  private threads: SamplerThread[] = [];
  private ordered = new Map<string, Promise<TimedBatch>>();
  private drawnHere = 0;
  private drawingSeconds = 0;
  private sent?: { key: string; batch: TimedBatch };
  private readonly pipeline?: DrawPipeline;

  constructor(
    private readonly task: Pick<Task, "sample" | "recipe" | "sendAhead">,
    private readonly runtime: Pick<RuntimeSpec, "samplerWorkers" | "threads">,
  ) {
    this.pipeline = task.sample.begin && new DrawPipeline(task.sample.begin);
    this.start(runtime.samplerWorkers ?? 0);
  }

  async take(upcoming: Upcoming): Promise<TimedBatch> {
    const { sendAhead } = this.task;
    if (!sendAhead) return this.draw(upcoming);
    const send = async (skipped: number): Promise<TimedBatch> => {
      const batch = await this.draw((count) => upcoming(skipped + count).slice(skipped));
      sendAhead(batch);
      return batch;
    };
    // The next batch travels to the device while this one is computed.
    const [request, next] = upcoming(2);
    const batch = this.sent?.key === requestKey(request) ? this.sent.batch : await send(0);
    this.sent = { key: requestKey(next), batch: await send(1) };
    return batch;
  }

  /** To be called once a step's kernels are queued, before it waits for them. Returns the seconds that it took. */
  drawAhead(upcoming: Upcoming, batchesPerStep: number): number {
    if (!this.pipeline) return 0;
    const began = now();
    this.pipeline.advance(upcoming, batchesPerStep);
    return now() - began;
  }

  async close(): Promise<void> {
    this.pipeline?.cancel();
    await Promise.all(this.threads.splice(0).map((thread) => thread.close()));
  }

  private async draw(upcoming: Upcoming): Promise<TimedBatch> {
    const [request, ...later] = upcoming(1 + BATCHES_PER_WORKER * this.threads.length);
    const own = this.ordered.get(requestKey(request));
    this.ordered = new Map(
      later.map((next) => [requestKey(next), this.ordered.get(requestKey(next)) ?? this.order(next)]),
    );
    return own ?? this.drawHere(request);
  }

  private start(count: number): void {
    const { recipe } = this.task;
    if (!recipe) return;
    const length = Math.min(count, Math.floor(RELATIONS_FOR_WORKERS / recipe.data.relations.length));
    this.threads = Array.from({ length }, () => new SamplerThread(recipe));
  }

  private order(request: BatchRequest): Promise<TimedBatch> {
    const batch = this.threads[request.index % this.threads.length].sample(request);
    // Its failure is met when it is taken, if it ever is.
    batch.catch(() => {});
    return batch;
  }

  private drawHere(request: BatchRequest): TimedBatch {
    const began = now();
    const batch = { ...(this.pipeline?.take(request) ?? this.task.sample(request)), seconds: now() - began };
    const { samplerWorkers, threads = os.availableParallelism() } = this.runtime;
    // The first batch also pays for compiling the sampler.
    if (this.drawnHere++ > 0) this.drawingSeconds += batch.seconds;
    const slow = this.drawingSeconds > SLOW_SECONDS * this.drawnHere;
    if (slow && samplerWorkers === undefined && threads > 1 && this.threads.length === 0)
      this.start(Math.min(8, Math.ceil(threads / 4)));
    return batch;
  }
}
