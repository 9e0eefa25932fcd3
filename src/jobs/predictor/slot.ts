import { createWriteStream } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { nodeTimesIn } from "../../datasets/store/open.js";
import type { ModelRow } from "../../db/entities.js";
import type { WorkerContext } from "../context.js";
import type { PredictorFiles } from "../processes/messages.js";
import type { PredictorProcess } from "./process.js";
import type { LoadSize } from "./workload.js";

/** One model on one dataset, and what its earlier loads have shown. */
export interface ServedModel extends LoadSize {
  name: string;
  model: ModelRow;
  datasetId: string | null;
  /** How long its load goes on while nobody waits for it. */
  lingerMs: number;
  /** It was running when a process crashed, so until this time it shares none. */
  isolatedUntil: number;
}

/** One copy of a served model, from its place in the line of loads to its eviction. */
export class Slot {
  state: "queued" | "loading" | "loaded" | "failed" = "queued";
  readonly queuedAt = performance.now();
  process?: PredictorProcess;
  folder?: string;
  /** The requests under way. It is not evicted until they end. */
  users = 0;
  longUsers = 0;
  /** The alias moves that are loading its successor. Meanwhile it is outside the budget. */
  successors = 0;
  /** It takes no new request, and goes when the last has ended. */
  isRetired = false;
  linger?: NodeJS.Timeout;
  /** Settles once its load has left off, however that ended. */
  loading: Promise<void> = Promise.resolve();
  readonly loaded: Promise<PredictorProcess>;
  readonly #cancelling = new AbortController();
  #resolve!: (process: PredictorProcess) => void;
  #reject!: (reason: unknown) => void;

  constructor(
    readonly key: string,
    readonly served: ServedModel,
    /** A second copy, for work that would hold up the first. */
    readonly isBackground: boolean,
  ) {
    this.loaded = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.loaded.catch(() => {});
  }

  get bytes(): number {
    return this.served.bytes;
  }

  get isSmall(): boolean {
    return this.served.isSmall;
  }

  get isUsable(): boolean {
    return !this.isRetired && this.process?.alive !== false;
  }

  /** What `loaded` gives, if there is no need to wait for it. */
  get loadedIn(): PredictorProcess | undefined {
    return this.state === "loaded" ? this.process : undefined;
  }

  /** It never rejects: `loaded` does. */
  async load(context: WorkerContext, process: PredictorProcess): Promise<void> {
    this.state = "loading";
    this.process = process;
    try {
      const files = await this.#files(context);
      this.#cancelling.signal.throwIfAborted();
      this.served.bytes = await process.call<number>({ kind: "load", key: this.key, files });
      this.state = "loaded";
      this.#resolve(process);
    } catch (error) {
      this.state = "failed";
      this.retire(error);
    }
    clearTimeout(this.linger);
  }

  /** Those who wait for its load get `reason`. Requests that already have the model may finish. */
  retire(reason?: unknown): void {
    this.isRetired = true;
    clearTimeout(this.linger);
    this.#reject(reason);
    this.#cancelling.abort();
  }

  async #files({ database, data }: WorkerContext): Promise<PredictorFiles> {
    const { model, datasetId } = this.served;
    this.folder = await data.makeModelScratch(model.id);
    const modelFile = path.join(this.folder, `${model.id}.safetensors`);
    await pipeline(database.models.weights(model), createWriteStream(modelFile), { signal: this.#cancelling.signal });
    const dataset = datasetId ? await database.datasets.get(model.project, datasetId) : undefined;
    return {
      modelFile,
      datasetFolder: datasetId ? data.dataset(datasetId) : undefined,
      nodeTimes: nodeTimesIn(dataset?.report),
      trainedFolder: model.datasetId ? data.dataset(model.datasetId) : undefined,
      scratchFolder: this.folder,
    };
  }
}
