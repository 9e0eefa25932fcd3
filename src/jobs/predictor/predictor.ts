import type { ModelRow } from "../../db/entities.js";
import type { Prediction, Question } from "../../spec/prediction.js";
import { Problem } from "../../spec/problem.js";
import type { WorkerContext } from "../context.js";
import type { Piece, PredictorCall } from "../processes/messages.js";
import type { Activity } from "./activity.js";
import { ModelPool } from "./model-pool.js";
import { PREDICTOR_DEFAULTS, type PredictorOptions } from "./options.js";
import { PREDICTOR_DIED, PredictorProcess } from "./process.js";
import { type QueueName, type Refusal, RequestQueue, type Ticket } from "./request-queue.js";
import type { Slot } from "./slot.js";
import { type Workload, workloadOf } from "./workload.js";

export interface AskOptions {
  /** Stops the work. The call then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface PredictorUsage {
  models: number;
  bytes: number;
  processes: number;
  loads: number;
  restarts: number;
  depths: Record<QueueName, number>;
  refusals: Record<Refusal, number>;
}

/** One request, over all its tries. */
interface Request extends Workload {
  question: Question;
  ticket: Ticket;
  /** The items that have been handed on. */
  answered: number;
}

/** Whether to try again in a new process. A second crash that the model itself may have caused is reported. */
function retries(): (error: unknown, slot: Slot) => boolean {
  let crashes = 0;
  return (error, { process, key }) => {
    if (!(error instanceof Problem && error.code === PREDICTOR_DIED)) return false;
    return !process?.mayHaveDiedOf(key) || ++crashes < 2;
  };
}

/** Answers predictions from a pool of child processes. */
export class Predictor {
  readonly #pool: ModelPool;
  readonly #queue: RequestQueue;
  readonly #graceMs: number;
  #cursors = 0;

  constructor(
    private readonly context: WorkerContext,
    budgetBytes: number,
    options: Partial<PredictorOptions> = {},
  ) {
    const { seconds, queue, lingerMs, graceMs } = { ...PREDICTOR_DEFAULTS, ...options };
    this.#pool = new ModelPool(context, { budgetBytes, lingerMs });
    this.#queue = new RequestQueue(queue, seconds);
    this.#graceMs = graceMs;
  }

  get usage(): PredictorUsage {
    const { loaded, loads, placement } = this.#pool;
    return {
      models: loaded.length,
      bytes: loaded.reduce((sum, { bytes }) => sum + bytes, 0),
      processes: placement.count,
      loads,
      restarts: placement.crashes,
      depths: { ...this.#queue.depths },
      refusals: { ...this.#queue.refusals },
    };
  }

  /** The answers in order, as JSON arrays that are never empty. A piece is computed once the last has been taken. */
  async *pieces(
    model: ModelRow,
    datasetId: string | null,
    question: Question,
    { signal }: AskOptions = {},
  ): AsyncGenerator<string, void> {
    const workload = workloadOf(model, question);
    const ofShort = this.#pool.isLoaded(model, datasetId) ? "short" : "loading";
    const ticket = this.#queue.enter(workload.kind === "short" ? ofShort : "long", signal);
    const request = { ...workload, question, ticket, answered: 0 };
    const mayRetry = retries();
    try {
      const served = await ticket.wait(() => this.#pool.describe(model, datasetId));
      for (;;) {
        ticket.throwIfInterrupted();
        const { slot, release } = this.#pool.acquire(served, workload.kind);
        const letGo = ticket.hold(release);
        try {
          return yield* this.#piecesFrom(slot, request);
        } catch (error) {
          if (!mayRetry(error, slot)) throw error;
          letGo();
        }
      }
    } finally {
      ticket.end();
    }
  }

  async predict(
    model: ModelRow,
    datasetId: string | null,
    question: Question,
    options?: AskOptions,
  ): Promise<Prediction[]> {
    const pieces: Prediction[][] = [];
    for await (const json of this.pieces(model, datasetId, question, options)) pieces.push(JSON.parse(json));
    return pieces.length === 1 ? pieces[0] : pieces.flat();
  }

  /** Loads a model, and runs `switchOver` while it is held. The model that it `replaces` answers until then. */
  async preload<Result>(
    model: ModelRow,
    { signal, replaces }: AskOptions & { replaces?: string },
    switchOver: () => Promise<Result>,
  ): Promise<Result> {
    const ticket = this.#queue.enter("loading", signal);
    if (replaces && replaces !== model.id) ticket.hold(this.#pool.spare(replaces));
    const mayRetry = retries();
    try {
      const served = await ticket.wait(() => this.#pool.describe(model, model.datasetId));
      for (;;) {
        ticket.throwIfInterrupted();
        // As a long user, which no other load can retire it under.
        const { slot, release } = this.#pool.acquire(served, "sliced");
        try {
          await ticket.wait(() => slot.loaded);
          const result = await switchOver();
          // The old model is given up first, while the new one still has the better claim.
          ticket.end();
          return result;
        } catch (error) {
          if (!mayRetry(error, slot)) throw error;
        } finally {
          release();
        }
      }
    } finally {
      ticket.end();
    }
  }

  /** Whether this model is loaded on its own dataset or another. */
  holds(modelId: string): boolean {
    return this.#pool.loaded.some(({ served }) => served.model.id === modelId);
  }

  /** Refuses a model file that cannot be built. It is tried in a process of its own, which it is free to kill. */
  async inspect(file: string): Promise<void> {
    const process = new PredictorProcess(this.context.entries.predictor, this.context.log);
    try {
      await process.call({ kind: "inspect", file });
    } catch (error) {
      if (process.alive) throw error;
      const detail = "The model could not be built in this machine's memory. Check the file, or use a larger machine.";
      throw new Problem(422, "damaged-model", detail);
    } finally {
      process.stop();
    }
  }

  /** Lets go of a deleted model or dataset, whose mapped files would keep their disk space. Its loads end in a 404. */
  forget(id: string): Promise<void> {
    return this.#pool.forget(id);
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  async *#piecesFrom(slot: Slot, request: Request): AsyncGenerator<string, void> {
    const { question, slicing, ticket } = request;
    const { key } = slot;
    const process = await ticket.wait(() => slot.loaded);
    if (request.kind === "short") {
      const { json, items } = await this.#call(process, slot, ticket, { kind: "answer", key, question, slicing });
      if (items > 0) yield json;
      return;
    }
    const cursor = this.#cursors++;
    ticket.hold(() => void process.call({ kind: "close", key, cursor }).catch(() => {}));
    const open = { kind: "open", key, cursor, question, slicing, from: request.answered } as const;
    let piece = await this.#call(process, slot, ticket, open);
    for (;;) {
      this.#queue.checkPace(ticket, piece.remainingMs);
      request.answered += piece.items;
      if (piece.items > 0) yield piece.json;
      if (piece.isLast) return;
      piece = await this.#call(process, slot, ticket, { kind: "next", key, cursor });
    }
  }

  async #call(process: PredictorProcess, slot: Slot, ticket: Ticket, call: PredictorCall & Activity): Promise<Piece> {
    let unanswered: Promise<Piece> | undefined;
    try {
      return await ticket.wait(async () => {
        unanswered = process.call<Piece>(call);
        return unanswered.finally(() => {
          unanswered = undefined;
        });
      });
    } catch (error) {
      if (unanswered) this.#seeOut(unanswered, process, call, slot.isBackground ? 0 : ticket.remainingMs);
      throw error;
    }
  }

  /**
   * An engine call cannot be interrupted, so one whose request has ended still takes a place in the queue. If it goes
   * on too long, its process is ended, and the other requests in that are tried again.
   */
  #seeOut(reply: Promise<unknown>, process: PredictorProcess, activity: Activity, patienceMs: number): void {
    const leave = this.#queue.occupy(activity.cursor === undefined ? "short" : "long");
    const timer = setTimeout(() => process.isAt(activity) && process.stop(), patienceMs + this.#graceMs);
    const settled = (): void => {
      clearTimeout(timer);
      leave();
    };
    reply.then(settled, settled);
  }
}
