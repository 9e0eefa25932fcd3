// Bounds the requests that the predictors hold at once, and how long each may take.

import { Problem } from "../../spec/problem.js";

/** Each has its own room, so that long requests, and those that wait for a load, cannot crowd out short ones. */
export const QUEUES = ["short", "long", "loading"] as const;
export type QueueName = (typeof QUEUES)[number];

export type Refusal = "queue-full" | "deadline-passed";

/** A long request holds its question and a slice of answers, so there is room for fewer. */
const LONG_SHARE = 1 / 16;
const CROWDS: Record<QueueName, string> = {
  short: "short requests",
  long: "long requests",
  loading: "requests that wait for a model to load",
};

/** One request's place in a queue. It ends by `end`, at its deadline, or when its client leaves. */
export class Ticket {
  #timer: NodeJS.Timeout;
  #endsAt: number;
  #pausedAt?: number;
  readonly #releases = new Set<() => void>();
  readonly #onAbort = (): void => this.#interrupt(this.signal?.reason);
  #interruption?: { reason: unknown };
  #reject?: (reason: unknown) => void;

  constructor(
    seconds: number,
    private readonly signal: AbortSignal | undefined,
    private readonly tooLate: () => Problem,
  ) {
    this.#endsAt = performance.now() + 1000 * seconds;
    this.#timer = this.#startTimer(1000 * seconds);
    signal?.addEventListener("abort", this.#onAbort);
  }

  get remainingMs(): number {
    return Math.max(0, this.#endsAt - performance.now());
  }

  get isInterrupted(): boolean {
    return this.#interruption !== undefined;
  }

  get isPaused(): boolean {
    return this.#pausedAt !== undefined;
  }

  /** Stops the clock while the reader has a piece. The server closes the connection of one that takes nothing. */
  pause(): void {
    clearTimeout(this.#timer);
    this.#pausedAt = performance.now();
  }

  resume(): void {
    this.throwIfInterrupted();
    const now = performance.now();
    this.#endsAt += now - (this.#pausedAt ?? now);
    this.#pausedAt = undefined;
    this.#timer = this.#startTimer(this.remainingMs);
  }

  /** Begins `work` unless the ticket has ended, and rejects as soon as it does. */
  wait<Value>(work: () => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.throwIfInterrupted();
      this.#reject = reject;
      work().then(resolve, reject);
    });
  }

  throwIfInterrupted(): void {
    if (this.#interruption) throw this.#interruption.reason;
  }

  /** `release` runs once: when the returned function is called, or when the ticket ends, even if nobody is waiting. */
  hold(release: () => void): () => void {
    this.#releases.add(release);
    return () => void (this.#releases.delete(release) && release());
  }

  end(): void {
    clearTimeout(this.#timer);
    this.signal?.removeEventListener("abort", this.#onAbort);
    const releases = [...this.#releases].reverse();
    this.#releases.clear();
    for (const release of releases) release();
  }

  #startTimer(ms: number): NodeJS.Timeout {
    return setTimeout(() => this.#interrupt(this.tooLate()), ms);
  }

  #interrupt(reason: unknown): void {
    this.#interruption = { reason };
    this.#reject?.(reason);
    this.end();
  }
}

export class RequestQueue {
  /** Waiting or under way. */
  readonly depths: Record<QueueName, number> = { short: 0, long: 0, loading: 0 };
  readonly refusals: Record<Refusal, number> = { "queue-full": 0, "deadline-passed": 0 };

  constructor(
    private readonly room: number,
    private readonly seconds: number,
  ) {}

  enter(queue: QueueName, signal?: AbortSignal): Ticket {
    signal?.throwIfAborted();
    const room = queue === "long" ? Math.ceil(LONG_SHARE * this.room) : this.room;
    if (this.depths[queue] >= room) {
      this.refusals["queue-full"]++;
      const detail = `The server has no room for more than ${room} ${CROWDS[queue]}. Ask again in a moment, or raise NODEWISE_PREDICT_QUEUE.`;
      throw new Problem(503, "queue-full", detail);
    }
    const ticket = new Ticket(this.seconds, signal, () => this.#tooLate("is not done"));
    ticket.hold(this.occupy(queue));
    return ticket;
  }

  /** Takes a place, whether or not there is room, until the returned function is called. */
  occupy(queue: QueueName): () => void {
    this.depths[queue]++;
    return () => void this.depths[queue]--;
  }

  /** Refuses at once a request that cannot finish in time. The margin is for a pace measured on a busy machine. */
  checkPace(ticket: Ticket, neededMs = 0): void {
    if (neededMs > 2 * ticket.remainingMs) throw this.#tooLate(`needs about ${Math.ceil(neededMs / 1000)} more`);
  }

  #tooLate(finding: string): Problem {
    this.refusals["deadline-passed"]++;
    const detail = `A request may take ${this.seconds} seconds, and this one ${finding}. Ask about fewer items, use an inference job, or raise NODEWISE_PREDICT_SECONDS. If the model is still loading, ask again.`;
    return new Problem(504, "deadline-passed", detail);
  }
}
