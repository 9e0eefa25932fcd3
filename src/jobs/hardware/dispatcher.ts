import { setImmediate as nextTurn } from "node:timers/promises";
import type { Database } from "../../db/database.js";
import type { JobRow } from "../../db/entities.js";
import { type Choice, chooseBackend, type Demand, type Probes } from "../../engine/backends/availability.js";
import { Problem } from "../../spec/problem.js";
import type { Hardware } from "../runs/context.js";

/** What a job runs on, or why it cannot run here. */
export type Allotment = Hardware | Problem;

export type AllottedJob = JobRow & { allotment: Allotment };

/** Picks a worker's next job: the oldest for which there is room, with one job on each GPU and `cpuJobs` beside them. */
export class Dispatcher {
  constructor(
    private readonly database: Database,
    private readonly probes: Probes,
    private readonly cpuJobs: number,
  ) {}

  async claim(running: AllottedJob[]): Promise<AllottedJob | undefined> {
    const { jobQueue, embedded } = this.database;
    const busy = running.flatMap(({ allotment }) => (allotment instanceof Problem ? [] : [allotment.device]));
    for (const demand of await jobQueue.demands()) {
      const choice = await this.#chooseNow(demand);
      if (choice instanceof Problem) {
        // A shared queue may have a worker on a machine that suits the job.
        const job = embedded && (await jobQueue.claim(demand));
        if (job) return { ...job, allotment: choice };
      } else if (choice) {
        const hardware = this.#room(choice, busy);
        const job = hardware && (await jobQueue.claim(demand, hardware));
        if (job) return { ...job, allotment: hardware };
      }
    }
    return undefined;
  }

  /** `busy` has each running job's GPU, and undefined for each on the CPU. */
  #room({ name, devices }: Choice, busy: (number | undefined)[]): Hardware | undefined {
    if (devices.length === 0)
      return busy.filter((device) => device === undefined).length < this.cpuJobs ? { name } : undefined;
    const device = devices.find((own) => !busy.includes(own));
    return device === undefined ? undefined : { name, device };
  }

  /** Nothing while a probe is still running, so that jobs that do not need its answer go ahead. */
  async #chooseNow(demand: Demand): Promise<Choice | Problem | undefined> {
    const choosing = chooseBackend(this.probes, demand).catch((error) => {
      if (error instanceof Problem) return error;
      throw error;
    });
    const choice = await Promise.race([choosing, nextTurn(undefined)]);
    const lookAgain = (): void => this.database.changes.announce("queue:jobs");
    if (!choice) choosing.then(lookAgain, lookAgain);
    return choice;
  }
}
