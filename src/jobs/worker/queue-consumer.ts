import type { Logger } from "pino";
import type { Changes } from "../../db/changes.js";
import type { WorkRow } from "../../db/entities.js";
import type { LeasedQueue } from "../../db/leased-queue.js";
import { withoutPaths } from "../../spec/without-paths.js";

const HEARTBEAT_MS = 2000;
/** An attempt rides out a database restart, but not an outage in which its events would pile up without end. */
const OUTAGE_MS = 60_000;
const RETRY_MS = 500;

export interface AttemptSignals {
  /** Save what can be saved, and end: the row was cancelled, or the worker is shutting down. */
  stop: AbortSignal;
  /** The row was cancelled. */
  cancel: AbortSignal;
  /** End now: `stop` was not heeded in time, or the lease is lost. */
  kill: AbortSignal;
}

export interface QueueConsumerOptions<Row extends WorkRow> {
  queue: Pick<LeasedQueue<Row>, "table" | "attempts" | "renew" | "release">;
  changes: Changes;
  log: Logger;
  /** Starts an attempt at a row for which there is room beside the `running` ones. */
  claim(running: Row[]): Promise<Row | undefined>;
  /** From `stop` to `kill`. */
  graceMs: number;
  /** Works on a claimed row, and ends its lease. */
  attempt(row: Row, signals: AttemptSignals): Promise<void>;
}

/** Works through one queue: claims rows, keeps their leases alive, and requeues those of workers that have died. */
export class QueueConsumer<Row extends WorkRow> {
  readonly #running = new Map<Row, { stop: AbortController; ended: Promise<void> }>();
  readonly #draining = new AbortController();
  #loop?: Promise<void>;
  #alone = false;
  /** After an outage every lease looks lapsed, until its worker has had time to renew it. */
  #reapFrom = 0;

  constructor(private readonly options: QueueConsumerOptions<Row>) {}

  /** With `alone`, no other worker can exist, so attempts found under way are dead and need not be waited out. */
  async start(alone: boolean): Promise<void> {
    this.#alone = alone;
    if (alone) await this.#reap().catch((error) => this.#lookAgain(error));
    this.#loop = this.#work();
  }

  /** Claims no more, and resolves once every attempt has ended or been handed back. */
  async drain(): Promise<void> {
    this.#draining.abort();
    await this.#loop;
    for (const { stop } of this.#running.values()) stop.abort();
    await Promise.all([...this.#running.values()].map(({ ended }) => ended));
  }

  async #work(): Promise<void> {
    const { queue, changes, claim } = this.options;
    const { signal } = this.#draining;
    for await (const _ of changes.watch(`queue:${queue.table}`, signal)) {
      try {
        await this.#reap();
        while (!signal.aborted) {
          const row = await claim([...this.#running.keys()]);
          if (!row) break;
          const stop = new AbortController();
          this.#running.set(row, { stop, ended: this.#supervise(row, stop) });
        }
      } catch (error) {
        this.#lookAgain(error);
      }
    }
  }

  #lookAgain(error: unknown): void {
    const { queue, changes, log } = this.options;
    log.warn(`The queue of ${queue.table} could not be read: ${error}`);
    this.#reapFrom = performance.now() + 1.5 * HEARTBEAT_MS;
    setTimeout(() => changes.wake(`queue:${queue.table}`), RETRY_MS).unref();
  }

  async #reap(): Promise<void> {
    const { queue } = this.options;
    for (const { lapsed, ...fence } of await queue.attempts()) {
      const ours = [...this.#running.keys()].some(({ id, attempt }) => id === fence.id && attempt === fence.attempt);
      const isDead = this.#alone || (lapsed && performance.now() >= this.#reapFrom);
      if (isDead && !ours) await queue.release(fence, "Its worker died or stopped answering.");
    }
  }

  async #supervise(row: Row, stop: AbortController): Promise<void> {
    const { queue, changes, log, graceMs, attempt } = this.options;
    const kill = new AbortController();
    const cancel = new AbortController();
    cancel.signal.addEventListener("abort", () => stop.abort());
    const over = new AbortController();
    let grace: NodeJS.Timeout | undefined;
    const startGrace = (): void => {
      grace = setTimeout(() => kill.abort(), graceMs);
    };
    stop.signal.addEventListener("abort", startGrace, { signal: over.signal });
    const heartbeat = this.#beat(row, over.signal, cancel, kill);
    try {
      await attempt(row, { stop: stop.signal, cancel: cancel.signal, kill: kill.signal });
    } catch (err) {
      log.error({ err }, `The attempt at ${row.id} broke down`);
      // If this fails too, the lease lapses and the row is released then.
      await queue.release(row, `Its worker could not carry on: ${withoutPaths(err)}`).catch(() => {});
    }
    over.abort();
    clearTimeout(grace);
    await heartbeat;
    this.#running.delete(row);
    changes.wake(`queue:${queue.table}`);
  }

  async #beat(row: Row, over: AbortSignal, cancel: AbortController, kill: AbortController): Promise<void> {
    const { queue, changes, log } = this.options;
    let renewedAt = performance.now();
    for await (const _ of changes.watch(`cancel:${row.id}`, over, HEARTBEAT_MS)) {
      try {
        const held = await queue.renew(row);
        renewedAt = performance.now();
        if (!held) return kill.abort();
        if (held.cancelRequested) cancel.abort();
      } catch (error) {
        log.warn(`The lease on ${row.id} could not be renewed: ${error}`);
        if (performance.now() - renewedAt > OUTAGE_MS) return kill.abort();
      }
    }
  }
}
