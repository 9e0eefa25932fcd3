import { EventEmitter } from "node:events";

/**
 * A queue has new work; a table's rows are not as remembered; a dataset or job has a new status; a job has new events,
 * or is to be cancelled; an alias is about to move from one model to another.
 */
export type Topic =
  | `queue:${"jobs" | "datasets" | "deliveries"}`
  | `rows:${"models" | "datasets" | "keys"}`
  | `${"status" | "events" | "cancel" | "successor"}:${string}`;

const RELAYED = Symbol("relayed");

/**
 * Tells readers when to look at the database again. Writes by this process wake them at once, and those by others
 * when they are relayed. Polling finds the rest, since NOTIFY is lost in an outage and behind some poolers.
 */
export class Changes {
  readonly #emitter = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly pollMs: number,
    private readonly channel?: (topics: Topic[]) => void,
  ) {}

  announce(...topics: Topic[]): void {
    for (const topic of topics) this.wake(topic);
    // A job's new status is due at its outlets.
    if (topics.some((topic) => topic.startsWith("status:job_"))) this.wake("queue:deliveries");
    this.channel?.(topics);
  }

  /** Only this process's readers. */
  wake(topic: Topic): void {
    this.#emitter.emit(topic);
  }

  /** For as long as this process lives. */
  on(topic: Topic, listener: () => void): void {
    this.#emitter.on(topic, listener);
  }

  /** What came from the channel. */
  relay(topic: Topic): void {
    this.wake(topic);
    this.#emitter.emit(RELAYED, topic);
  }

  /** For as long as this process lives. `listener` is given the rest of each relayed topic that starts with `prefix`. */
  onRelayed(prefix: Topic, listener: (rest: string) => void): void {
    this.#emitter.on(RELAYED, (topic: Topic) => topic.startsWith(prefix) && listener(topic.slice(prefix.length)));
  }

  /** Yields at once, then after each announcement or `pollMs`, until aborted. None is missed while the reader works. */
  async *watch(topic: Topic, signal: AbortSignal, pollMs = this.pollMs): AsyncGenerator<void> {
    let wake = (): void => {};
    const listener = (): void => wake();
    const timer = setInterval(listener, pollMs);
    this.#emitter.on(topic, listener);
    signal.addEventListener("abort", listener);
    try {
      while (!signal.aborted) {
        const woken = new Promise<void>((resolve) => {
          wake = resolve;
        });
        yield;
        await woken;
      }
    } finally {
      clearInterval(timer);
      this.#emitter.off(topic, listener);
      signal.removeEventListener("abort", listener);
    }
  }
}
