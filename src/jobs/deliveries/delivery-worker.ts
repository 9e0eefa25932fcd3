import type { Logger } from "pino";
import type { Database } from "../../db/database.js";
import type { ClaimedDelivery, DeliveryOutcome } from "../../db/delivery-queue.js";
import { type Integration, StartOver, Undeliverable } from "../../integrations/integration.js";

/** Polling finds long retries and expired leases. A change of status or a deletion wakes the loop sooner. */
const POLL_MS = 5000;
/** Between the batches of a running job. */
const FOLLOW_SECONDS = 2;
/** How long an integration that is down is left alone, however many jobs wait for it. */
const REST_MS = 1000;

/** The error as the job's project may read it: without the addresses and paths that system errors hold. */
function explain(error: unknown): string {
  const { message, code, cause } = error as NodeJS.ErrnoException;
  if (error instanceof TypeError && cause)
    return `It could not be reached: ${(cause as NodeJS.ErrnoException).code ?? (cause as Error).message}.`;
  return error instanceof Error && "syscall" in error
    ? `It could not be written: ${code}.`
    : message.replaceAll("\0", "");
}

/** Sends jobs' stored events to the integrations. No job waits for it, and it holds no connection while it sends. */
export class DeliveryWorker {
  readonly #stopping = new AbortController();
  readonly #underWay = new Map<Promise<void>, { integration: Integration; cutOff: AbortController }>();
  readonly #resting = new Set<Integration>();
  #loop?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly integrations: Integration[],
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

  #hasRoom(integration: Integration): boolean {
    const sending = [...this.#underWay.values()].filter((each) => each.integration === integration);
    return sending.length < integration.concurrency && !this.#resting.has(integration);
  }

  async #takeDue(): Promise<void> {
    while (!this.#stopping.signal.aborted) {
      const free = this.integrations.filter((integration) => this.#hasRoom(integration));
      const delivery = free.length > 0 ? await this.database.deliveries.claim(free.map(({ name }) => name)) : undefined;
      const integration = free.find(({ name }) => name === delivery?.outlet);
      if (!delivery || !integration) return;
      const cutOff = new AbortController();
      const timer = setTimeout(
        () => cutOff.abort(new Error(`It did not answer within ${integration.timeoutSeconds} seconds.`)),
        integration.timeoutSeconds * 1000,
      );
      const sending: Promise<void> = this.#take(integration, delivery, cutOff.signal)
        .catch((error) => this.log.warn(`The state of delivery ${delivery.id} could not be stored: ${error}`))
        .finally(() => {
          clearTimeout(timer);
          this.#underWay.delete(sending);
          this.#wake();
        });
      this.#underWay.set(sending, { integration, cutOff });
    }
  }

  async #take(integration: Integration, delivery: ClaimedDelivery, signal: AbortSignal): Promise<void> {
    const outcome = await this.#send(integration, delivery, signal).catch((error) =>
      this.#afterFailure(integration, delivery, error),
    );
    const { againSeconds } = outcome;
    if (!delivery.job && againSeconds === null) return this.database.deliveries.drop(delivery);
    await this.database.deliveries.settle(delivery, outcome);
    if (againSeconds && againSeconds * 1000 <= POLL_MS)
      setTimeout(() => this.#wake(), againSeconds * 1000 + 10).unref();
  }

  async #send(integration: Integration, delivery: ClaimedDelivery, signal: AbortSignal): Promise<DeliveryOutcome> {
    const { notice, noticeSeq, job } = delivery;
    const sent = {
      sentSeq: delivery.sentSeq,
      bookmark: delivery.bookmark,
      failures: 0,
      error: null,
      againSeconds: null,
    };
    if (!job) await integration.forget?.(notice);
    if (delivery.finished) return sent;
    if (!job || integration.pageEvents === 0)
      return { ...sent, bookmark: await integration.send({ ...delivery, events: [] }, signal) };

    const page = await this.database.deliveries.unsentEvents(delivery, integration.pageEvents);
    // A status later than the notice waits for the next batch, which has the result that goes with it.
    const later = page.items.findIndex(({ seq, status }) => status && seq > noticeSeq);
    const events = later < 0 ? page.items : page.items.slice(0, later);
    return {
      ...sent,
      sentSeq: delivery.sentSeq + events.length,
      bookmark: events.length > 0 ? await integration.send({ ...delivery, events }, signal) : delivery.bookmark,
      againSeconds: page.next ? 0 : notice.job.status === "running" ? FOLLOW_SECONDS : null,
    };
  }

  #afterFailure(integration: Integration, delivery: ClaimedDelivery, cause: unknown): DeliveryOutcome {
    const { sentSeq, bookmark } = delivery;
    if (this.#stopping.signal.aborted)
      return { sentSeq, bookmark, failures: delivery.failures, error: null, againSeconds: 0 };
    const failures = delivery.failures + 1;
    const error = explain(cause);
    const againSeconds = cause instanceof Undeliverable ? null : (integration.retrySeconds(failures) ?? null);
    if (failures === 1 || againSeconds === null) {
      const next = againSeconds === null ? "is given up" : "will be tried again";
      this.log.warn({ job: delivery.notice.job.id }, `A delivery to ${integration.name} failed and ${next}. ${error}`);
    }
    if (cause instanceof StartOver) return { sentSeq: 0, bookmark: null, failures, error, againSeconds };
    if (integration.failsAsOne && againSeconds !== null) this.#rest(integration);
    return { sentSeq, bookmark, failures, error, againSeconds };
  }

  #rest(integration: Integration): void {
    this.#resting.add(integration);
    setTimeout(() => {
      this.#resting.delete(integration);
      this.#wake();
    }, REST_MS).unref();
  }

  #wake(): void {
    this.database.changes.wake("queue:deliveries");
  }
}
