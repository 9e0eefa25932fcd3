import { createWriteStream } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { nodeTimesIn } from "../../datasets/store/open.js";
import type { ModelRow } from "../../db/entities.js";
import type { Prediction, Question } from "../../spec/prediction.js";
import { Problem } from "../../spec/problem.js";
import type { WorkerContext } from "../context.js";
import { remove } from "../upkeep/data-folder.js";
import { PREDICTOR_DIED, PredictorProcess } from "./process.js";

/** One model on one dataset, as loaded into one predictor process. */
interface Slot {
  key: string;
  process: PredictorProcess;
  loading: Promise<void>;
  folder?: string;
  bytes: number;
  /** The number of requests under way. It is not evicted until they end. */
  users: number;
  /** Its model or dataset is deleted, or it failed to load. */
  unwanted: boolean;
}

export interface AskOptions {
  /** Stops the work. The call then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** Answers predictions from a child process, which keeps the most recently used models within a memory budget. */
export class Predictor {
  /** Least recently used first. */
  readonly #slots = new Set<Slot>();
  #process?: PredictorProcess;
  #loads = 0;
  #restarts = 0;
  #closed = false;

  constructor(
    private readonly context: WorkerContext,
    private readonly budgetBytes: number,
  ) {}

  get usage(): { models: number; bytes: number; restarts: number } {
    const held = [...this.#slots].filter(({ process }) => process.alive);
    return { models: held.length, bytes: held.reduce((sum, { bytes }) => sum + bytes, 0), restarts: this.#restarts };
  }

  /** The answers in order, as JSON arrays that are never empty. A piece is computed once the last has been taken. */
  async *pieces(
    model: ModelRow,
    datasetId: string | null,
    question: Question,
    options: AskOptions = {},
  ): AsyncGenerator<string, void> {
    const predictions = await this.predict(model, datasetId, question, options);
    if (predictions.length > 0) yield JSON.stringify(predictions);
  }

  async predict(
    model: ModelRow,
    datasetId: string | null,
    request: Question,
    { signal }: AskOptions = {},
  ): Promise<Prediction[]> {
    signal?.throwIfAborted();
    try {
      return await this.#predict(model, datasetId, request);
    } catch (error) {
      // Another request may have been the cause, so this one gets a second try in a new process.
      if (error instanceof Problem && error.code === PREDICTOR_DIED) return this.#predict(model, datasetId, request);
      throw error;
    }
  }

  /** Refuses a model file that cannot be built. It is tried in a process of its own, which it is free to kill. */
  async inspect(file: string): Promise<void> {
    const process = new PredictorProcess(this.context.entries.predictor, this.context.log);
    try {
      await process.call({ kind: "inspect", file });
    } catch (error) {
      if (process.alive) throw error;
      const detail = "The model could not be built in this machine's memory. Check the file, or use a larger machine.";
      throw new Problem(422, "damaged-model", detail);
    } finally {
      process.kill();
    }
  }

  /** Lets go of a deleted model or dataset, whose mapped files would keep their disk space. */
  async forget(id: string): Promise<void> {
    for (const slot of this.#slots) slot.unwanted ||= slot.key.includes(id);
    await this.#evict();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#process?.kill();
    await this.#process?.ended;
    await this.#evict();
  }

  async #predict(model: ModelRow, datasetId: string | null, request: Question): Promise<Prediction[]> {
    const slot = this.#slotFor(model, datasetId);
    slot.users++;
    try {
      await slot.loading;
      return await slot.process.call({ kind: "predict", key: slot.key, request });
    } finally {
      slot.users--;
      await this.#evict();
    }
  }

  #slotFor(model: ModelRow, datasetId: string | null): Slot {
    // A process started now would keep the server from exiting.
    if (this.#closed)
      throw new Problem(503, "shutting-down", "The server is shutting down. Ask again once it is back.");
    if (this.#process?.alive === false) this.#restarts++;
    if (!this.#process?.alive) this.#process = new PredictorProcess(this.context.entries.predictor, this.context.log);
    const process = this.#process;
    const prefix = `${model.id}.${datasetId}.`;
    let slot = [...this.#slots].find((s) => s.key.startsWith(prefix) && s.process === process && !s.unwanted);
    if (!slot) {
      const key = `${prefix}${this.#loads++}`;
      slot = { key, process, loading: Promise.resolve(), bytes: 0, users: 0, unwanted: false };
      slot.loading = this.#load(slot, model, datasetId);
    }
    this.#slots.delete(slot);
    this.#slots.add(slot);
    return slot;
  }

  async #load(slot: Slot, model: ModelRow, datasetId: string | null): Promise<void> {
    const { database, data } = this.context;
    try {
      slot.folder = await data.makeModelScratch(model.id);
      const modelFile = path.join(slot.folder, `${model.id}.safetensors`);
      await pipeline(database.models.weights(model), createWriteStream(modelFile));
      const datasetFolder = datasetId ? data.dataset(datasetId) : undefined;
      const trainedFolder = model.datasetId ? data.dataset(model.datasetId) : undefined;
      const dataset = datasetId ? await database.datasets.get(model.project, datasetId) : undefined;
      const nodeTimes = nodeTimesIn(dataset?.report);
      const files = { modelFile, datasetFolder, nodeTimes, trainedFolder, scratchFolder: slot.folder };
      slot.bytes = await slot.process.call({ kind: "load", key: slot.key, files });
    } catch (error) {
      slot.unwanted = true;
      throw error;
    }
  }

  /** The most recently used model always stays, even if it alone is over the budget. */
  async #evict(): Promise<void> {
    const evicted: Slot[] = [];
    let kept = 0;
    for (const slot of [...this.#slots].reverse()) {
      const wanted = !slot.unwanted && slot.process.alive;
      const fits = kept === 0 || kept + slot.bytes <= this.budgetBytes;
      if (slot.users > 0 || (wanted && fits)) kept += slot.bytes;
      else evicted.push(slot);
    }
    for (const slot of evicted) this.#slots.delete(slot);
    for (const { key, process, folder } of evicted) {
      // It fails only if the process has died, which frees the model as well.
      await process.call({ kind: "unload", key }).catch(() => {});
      if (folder) await remove(folder);
    }
  }
}
