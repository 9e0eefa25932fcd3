import type { Logger } from "pino";
import type { Database } from "../../db/database.js";
import type { Settlement, Turn } from "../../db/delivery-queue.js";
import { type Outlet, StartOver, Undeliverable } from "../../integrations/integration.js";

/** A change of status or a deletion wakes it sooner. This finds long retries and lapsed leases. */
const POLL_MS = 5000;
/** Between the batches of a running job. */
const FOLLOW_SECONDS = 2;
/** How long an outlet that is down is left alone, however many jobs wait for it. */
const REST_MS = 1000;

/** Without the addresses and paths in system errors, since a job's project reads it. */
function explain(error: unknown): string {
  const { message, code, cause } = error as NodeJS.ErrnoException;
  if (error instanceof TypeError && cause)
    return `It could not be reached: ${(cause as NodeJS.ErrnoException).code ?? (cause as Error).message}.`;
  return error instanceof Error && "syscall" in error
    ? `It could not be written: ${code}.`
    : message.replaceAll("\0", "");
}

/** Carries jobs' stored events to the outlets. Jobs never wait for it, and it holds no connection while it sends. */
export class Courier {
  readonly #stopping = new AbortController();
  readonly #underWay = new Map<Promise<void>, { outlet: Outlet; cutOff: AbortController }>();
  readonly #resting = new Set<Outlet>();
  #loop?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly outlets: Outlet[],
    private readonly log: Logger,
  ) {}

  async start(): Promise<void> {
    if (this.database.embedded) await this.database.deliveries.releaseAll();
    this.#loop = this.#run();
  }

  /** Breaks off what is being sent, and leaves it due. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#loop;
    for (const { cutOff } of this.#underWay.values()) cutOff.abort();
    await Promise.all(this.#underWay.keys());
  }

  async #run(): Promise<void> {
    for await (const _ of this.database.changes.watch("queue:deliveries", this.#stopping.signal, POLL_MS)) {
      await this.#takeDue().catch((error) => this.log.warn(`Deliveries could not be read: ${error}`));
    }
  }

  #hasRoom(outlet: Outlet): boolean {
    const sending = [...this.#underWay.values()].filter((each) => each.outlet === outlet);
    return sending.length < outlet.atOnce && !this.#resting.has(outlet);
  }

  async #takeDue(): Promise<void> {
    while (!this.#stopping.signal.aborted) {
      const free = this.outlets.filter((outlet) => this.#hasRoom(outlet));
      const turn = free.length > 0 ? await this.database.deliveries.claim(free.map(({ name }) => name)) : undefined;
      const outlet = free.find(({ name }) => name === turn?.outlet);
      if (!turn || !outlet) return;
      const cutOff = new AbortController();
      const timer = setTimeout(
        () => cutOff.abort(new Error(`It did not answer within ${outlet.limitSeconds} seconds.`)),
        outlet.limitSeconds * 1000,
      );
      const sending: Promise<void> = this.#take(outlet, turn, cutOff.signal)
        .catch((error) => this.log.warn(`The state of delivery ${turn.id} could not be stored: ${error}`))
        .finally(() => {
          clearTimeout(timer);
          this.#underWay.delete(sending);
          this.#wake();
        });
      this.#underWay.set(sending, { outlet, cutOff });
    }
  }

  async #take(outlet: Outlet, turn: Turn, signal: AbortSignal): Promise<void> {
    const settlement = await this.#send(outlet, turn, signal).catch((error) => this.#afterFailure(outlet, turn, error));
    const { againSeconds } = settlement;
    if (!turn.job && againSeconds === null) return this.database.deliveries.drop(turn);
    await this.database.deliveries.settle(turn, settlement);
    if (againSeconds && againSeconds * 1000 <= POLL_MS)
      setTimeout(() => this.#wake(), againSeconds * 1000 + 10).unref();
  }

  async #send(outlet: Outlet, turn: Turn, signal: AbortSignal): Promise<Settlement> {
    const { notice, noticeSeq, job } = turn;
    const sent = { sentSeq: turn.sentSeq, bookmark: turn.bookmark, failures: 0, error: null, againSeconds: null };
    if (!job) await outlet.forget?.(notice);
    if (turn.finished) return sent;
    if (!job || outlet.pageEvents === 0)
      return { ...sent, bookmark: await outlet.send({ ...turn, events: [] }, signal) };

    const page = await this.database.deliveries.unsentEvents(turn, outlet.pageEvents);
    // A status later than the notice waits for the next turn, which has the result that goes with it.
    const later = page.items.findIndex(({ seq, status }) => status && seq > noticeSeq);
    const events = later < 0 ? page.items : page.items.slice(0, later);
    return {
      ...sent,
      sentSeq: turn.sentSeq + events.length,
      bookmark: events.length > 0 ? await outlet.send({ ...turn, events }, signal) : turn.bookmark,
      againSeconds: page.next ? 0 : notice.job.status === "running" ? FOLLOW_SECONDS : null,
    };
  }

  #afterFailure(outlet: Outlet, turn: Turn, cause: unknown): Settlement {
    const { sentSeq, bookmark } = turn;
    if (this.#stopping.signal.aborted)
      return { sentSeq, bookmark, failures: turn.failures, error: null, againSeconds: 0 };
    const [failures, error] = [turn.failures + 1, explain(cause)];
    const againSeconds = cause instanceof Undeliverable ? null : (outlet.retrySeconds(failures) ?? null);
    if (failures === 1 || againSeconds === null) {
      const next = againSeconds === null ? "is given up" : "will be tried again";
      this.log.warn({ job: turn.notice.job.id }, `A delivery to ${outlet.name} failed and ${next}. ${error}`);
    }
    if (cause instanceof StartOver) return { sentSeq: 0, bookmark: null, failures, error, againSeconds };
    if (outlet.failsAsOne && againSeconds !== null) this.#rest(outlet);
    return { sentSeq, bookmark, failures, error, againSeconds };
  }

  #rest(outlet: Outlet): void {
    this.#resting.add(outlet);
    setTimeout(() => {
      this.#resting.delete(outlet);
      this.#wake();
    }, REST_MS).unref();
  }

  #wake(): void {
    this.database.changes.wake("queue:deliveries");
  }
}
