import os from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Database } from "../../db/database.js";
import type { JobRow } from "../../db/entities.js";
import type { JobDemand } from "../../db/job-queue.js";
import { Problem } from "../../spec/problem.js";
import type { Hardware, Share } from "../runs/context.js";
import { survey } from "./hardware/admission.js";
import { capacityOf, type Fit, fitOn, isWorthTrying, tooLarge } from "./hardware/capacity.js";
import type { WorkerRegistration } from "./registration.js";

/** What a job runs on, or why it cannot run here. */
export type Allocation = Hardware | Problem;

/** `holds` is what it keeps other jobs from using. One that holds no GPU takes a place on the CPU. */
export type AllocatedJob = JobRow & { allocation: Allocation; holds?: { gpus: number[]; memoryBytes: number } };

function hardwareOf({ name, external }: Fit, gpus: number[], memoryBytes: number): Hardware {
  if (external) return { name };
  if (gpus.length === 0) return { name, memoryBytes };
  return { name, memoryBytes, ...(gpus.length === 1 ? { device: gpus[0] } : { devices: gpus }) };
}

/** The cores are divided among the jobs on the CPU, and the memory is what the other jobs do not hold. */
export function shareOf(job: AllocatedJob, running: Iterable<AllocatedJob>, memoryBytes: number): Share {
  const others = [...running].flatMap((other) => (other !== job && other.holds) || []);
  const onCpu = 1 + others.filter(({ gpus }) => gpus.length === 0).length;
  return {
    cores: Math.max(1, Math.floor(os.availableParallelism() / onCpu)),
    memoryBytes: others.reduce((free, holds) => free - holds.memoryBytes, memoryBytes),
  };
}

/** Picks a worker's next job, by priority and then age, among those for which it has the memory and the hardware. */
export class Dispatcher {
  constructor(
    private readonly database: Database,
    private readonly worker: WorkerRegistration,
    private readonly projectJobs?: number,
  ) {}

  async claim(running: AllocatedJob[]): Promise<AllocatedJob | undefined> {
    const { jobQueue, embedded } = this.database;
    const { id, host, pid, concurrency, memoryBytes } = this.worker.record;
    const held = running.flatMap(({ holds }) => holds ?? []);
    const cpuIsFull = held.filter(({ gpus }) => gpus.length === 0).length >= concurrency;
    const freeBytes = held.reduce((free, holds) => free - holds.memoryBytes, memoryBytes);
    const taken = new Set(held.flatMap(({ gpus }) => gpus));

    for (const demand of await jobQueue.demands(this.projectJobs)) {
      const fit = await this.#fitNow(demand);
      if (fit instanceof Problem) {
        // A shared queue may have a worker on a machine that suits the job.
        const job = embedded && (await jobQueue.claim(demand, undefined, this.projectJobs));
        if (job) return { ...job, allocation: fit };
        continue;
      }
      if (!fit || (fit.gpuCount === 0 && cpuIsFull)) continue;
      if (fit.memoryBytes > memoryBytes && (await this.#fitsBetterElsewhere(demand, fit))) continue;
      // A launcher numbers its ranks' GPUs from the first.
      const candidates = fit.external ? fit.devices.slice(0, fit.gpuCount) : fit.devices;
      const gpus = candidates.filter((device) => !taken.has(device)).slice(0, fit.gpuCount);
      // Later jobs do not get what this one waits for, or a stream of small ones would starve it.
      if (gpus.length < fit.gpuCount) {
        for (const device of gpus) taken.add(device);
        continue;
      }
      if (held.length > 0 && fit.memoryBytes > freeBytes) return undefined;
      const placement = { name: fit.name, gpus, worker: { id, host, pid }, logToMlflow: this.worker.logsToMlflow };
      const job = await jobQueue.claim(demand, placement, this.projectJobs);
      if (job)
        return {
          ...job,
          allocation: hardwareOf(fit, gpus, memoryBytes),
          holds: { gpus, memoryBytes: fit.memoryBytes },
        };
    }
    return undefined;
  }

  async #fitsBetterElsewhere(demand: JobDemand, here: Fit): Promise<boolean> {
    const { capacity } = this.worker;
    const others = (await this.database.workers.live()).filter(({ id }) => id !== capacity.id);
    if (others.some(({ findings, memoryBytes }) => !findings && memoryBytes > capacity.memoryBytes)) return true;
    const { suited } = await survey(
      others.flatMap((other) => capacityOf(other) ?? []),
      demand,
    );
    const share = here.memoryBytes / capacity.memoryBytes;
    return suited.some(({ worker, fit }) => fit.memoryBytes / worker.memoryBytes < share);
  }

  /** Nothing while a probe is still running, so that jobs that do not need its answer go ahead. */
  async #fitNow(demand: JobDemand): Promise<Fit | Problem | undefined> {
    const { capacity } = this.worker;
    const fitting = fitOn(capacity, demand);
    const fit = await Promise.race([fitting, nextTurn(undefined)]);
    const lookAgain = (): void => this.database.changes.wake("queue:jobs");
    if (!fit) fitting.then(lookAgain, lookAgain);
    return !fit || fit instanceof Problem || isWorthTrying(fit, capacity) ? fit : tooLarge(fit, capacity);
  }
}
