import os from "node:os";
import type { Logger } from "pino";
import type { Database } from "../../db/database.js";
import { newId } from "../../db/ids.js";
import type { WorkerRecord } from "../../db/worker-store.js";
import type { Probes } from "../../engine/tensor/availability.js";
import type { MpiSupport } from "../../spec/system-reply.js";
import { VERSION } from "../../spec/version.js";
import { mpiStatus } from "../processes/ranks/launcher.js";
import type { Capacity } from "./hardware/capacity.js";
import { once } from "./hardware/machine.js";

export interface WorkerResources {
  /** Jobs at once on the CPU. Each GPU runs one more. */
  concurrency: number;
  /** What its jobs' estimates may add up to; by default the machine's memory, or its container's. */
  memoryBytes?: number;
  /** It starts no job of a project that is running this many, on all workers together. */
  projectJobs?: number;
  /** With one, the jobs that it runs are logged to MLflow. */
  mlflowUri?: string;
  machine: Probes;
  mpi?: () => Promise<MpiSupport>;
}

const HEARTBEAT_MS = 2000;

export const machineMemory = (): number => Math.min(os.totalmem(), process.constrainedMemory() || Infinity);

/** Keeps a worker's row in the table of workers fresh, so that other processes know what it can run. */
export class WorkerRegistration {
  readonly record: WorkerRecord;
  readonly capacity: Capacity;
  readonly logsToMlflow: boolean;
  readonly #left = new AbortController();
  #beating?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly log: Logger,
    { concurrency, memoryBytes = machineMemory(), mlflowUri, machine, mpi = mpiStatus }: WorkerResources,
  ) {
    this.logsToMlflow = mlflowUri !== undefined;
    const shared = { id: newId("wrk"), host: os.hostname(), memoryBytes };
    const cores = os.availableParallelism();
    this.record = {
      ...shared,
      pid: process.pid,
      version: VERSION,
      cores,
      concurrency,
      findings: null,
      startedAt: new Date(),
    };
    this.capacity = { ...shared, probes: machine, mpi: once(mpi) };
  }

  /** On the embedded database no other process looks, so there is no heartbeat, and nothing is probed until asked. */
  async join(): Promise<void> {
    const { workers, embedded } = this.database;
    if (embedded) return workers.clear();
    await workers.beat(this.record);
    this.#beating = this.#beat();
    this.publish().catch((err) => this.log.warn({ err }, "The worker's hardware could not be published"));
  }

  /** Resolves once the row is fresh, and has the answer of every probe. */
  async publish(): Promise<void> {
    const { probes } = this.capacity;
    const [cuda, tensorflow, cpu, js, mpi] = await Promise.all([
      probes.cuda(),
      probes.tensorflow(),
      probes.cpu(),
      probes.js(),
      this.capacity.mpi(),
    ]);
    this.record.findings = { cuda, tensorflow, cpu, js, mpi };
    if (!this.#left.signal.aborted) await this.database.workers.beat(this.record);
  }

  async leave(): Promise<void> {
    this.#left.abort();
    await this.#beating;
    // If this fails, the row lapses.
    await this.database.workers.remove(this.record.id).catch(() => {});
  }

  async #beat(): Promise<void> {
    const { changes, workers } = this.database;
    for await (const _ of changes.watch(`status:${this.record.id}`, this.#left.signal, HEARTBEAT_MS)) {
      await workers.beat(this.record).catch((error) => this.log.warn(`The worker's heartbeat was lost: ${error}`));
    }
  }
}
