import { setTimeout as sleep } from "node:timers/promises";
import type { Changes, Topic } from "./changes.js";

/** A write to a socket costs more than the events in it, so a crowd gets them in fewer, larger rounds. */
const PAUSE_MS_A_READER = 2;
const LONGEST_PAUSE_MS = 1000;

/** The readers of one job's events. They are woken together, so that those who have got equally far share one query. */
export class EventReaders<Page> {
  /** Rises each time that there may be more to read. */
  round = 0;
  #size = 0;
  readonly #reading = new Map<number, Promise<Page>>();
  readonly #waiting = new Set<() => void>();
  readonly #gone = new AbortController();

  constructor(
    changes: Changes,
    topic: Topic,
    private readonly query: (after: number) => Promise<Page>,
  ) {
    void this.#call(changes.watch(topic, this.#gone.signal));
  }

  join(): void {
    this.#size++;
  }

  /** True for the last to leave. */
  leave(): boolean {
    if (--this.#size === 0) this.#gone.abort();
    return this.#size === 0;
  }

  /** From a query that began in this round. */
  read(after: number): Promise<Page> {
    const page =
      this.#reading.get(after) ??
      this.query(after).finally(() => this.#reading.get(after) === page && this.#reading.delete(after));
    this.#reading.set(after, page);
    return page;
  }

  /** Resolves once `round` has passed, or on `signal`. */
  async outlast(round: number, signal: AbortSignal): Promise<void> {
    if (round !== this.round || signal.aborted) return;
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        this.#waiting.delete(wake);
        signal.removeEventListener("abort", wake);
        resolve();
      };
      this.#waiting.add(wake);
      signal.addEventListener("abort", wake);
    });
  }

  async #call(changes: AsyncGenerator<void>): Promise<void> {
    for await (const _ of changes) {
      this.round++;
      this.#reading.clear();
      for (const wake of this.#waiting) wake();
      await sleep(Math.min(LONGEST_PAUSE_MS, PAUSE_MS_A_READER * this.#size), undefined, { ref: false });
    }
  }
}
