import type { Logger } from "pino";
import type { Checkpoint, JobRow } from "../../db/entities.js";
import type { JobQueue, JobUpdate } from "../../db/job-queue.js";
import { isAwayOrFull, persist } from "../../db/outage.js";
import type { TimedEvent } from "../../spec/job-reply.js";
import type { Progress } from "../../spec/job-result.js";
import { Throttle } from "../processes/throttle.js";

/** With the child's own 20 ms, this keeps stored progress within 100 ms of the run. */
const WRITE_MS = 60;
/** Enough for a database to restart. */
const PATIENCE_MS = 60_000;

/** Orders step and epoch events: an epoch's event follows that of its last step. Other events have no position. */
function position(event: TimedEvent | undefined): number | undefined {
  return event && "step" in event ? 2 * event.step + (event.type === "epoch" ? 1 : 0) : undefined;
}

/** Writes one attempt's events, progress and checkpoints to the database, in order and in batches. */
export class EventWriter {
  readonly #throttle = new Throttle(WRITE_MS, () => void this.flush());
  readonly #reported: number;
  #pending: Omit<JobUpdate, "afterSeq"> = { events: [] };
  #lastSeq: number;
  #writes = Promise.resolve(true);
  /** Why it gave up, unless that was for a lost lease. */
  failure?: unknown;

  constructor(
    private readonly queue: JobQueue,
    private readonly job: JobRow,
    /** The last step or epoch event of earlier attempts. */
    lastMetrics: TimedEvent | undefined,
    private readonly giveUp: AbortSignal,
    /** Called when nothing more can be stored, so that running on would be in vain. */
    private readonly onLost: () => void,
    private readonly log: Logger,
  ) {
    this.#lastSeq = job.lastSeq;
    this.#reported = position(lastMetrics) ?? -1;
  }

  add(events: TimedEvent[], progress?: Progress): void {
    for (const event of events) {
      if ((position(event) ?? Infinity) > this.#reported) this.#pending.events.push(event);
    }
    if (progress) this.#pending.progress = progress;
    this.#throttle.request();
  }

  /** True once all that was added, and `checkpoint`, is stored; false if it never will be. */
  flush(checkpoint?: Checkpoint): Promise<boolean> {
    if (checkpoint) this.#pending.checkpoint = checkpoint;
    this.#writes = this.#writes.then(async (intact) => {
      if (intact && (await this.#write())) return true;
      this.onLost();
      return false;
    });
    return this.#writes;
  }

  async #write(): Promise<boolean> {
    const update = { ...this.#pending, afterSeq: this.#lastSeq };
    if (update.events.length === 0 && !update.progress && !update.checkpoint) return true;
    this.#pending = { events: [] };
    this.#lastSeq += update.events.length;
    const deadline = performance.now() + PATIENCE_MS;
    let warned = false;
    const passes = (error: unknown): boolean => {
      if (!warned) this.log.warn(`Events of ${this.job.id} could not be stored: ${error}`);
      warned = true;
      return isAwayOrFull(error) && performance.now() < deadline;
    };
    return persist(() => this.queue.record(this.job, update), this.giveUp, passes).catch((error) => {
      this.failure = error;
      return false;
    });
  }
}
