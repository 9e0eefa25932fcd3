import type { ModelRow } from "../../db/entities.js";
import type { Prediction, Question } from "../../spec/prediction.js";
import { Problem } from "../../spec/problem.js";
import type { WorkerContext } from "../context.js";
import type { Piece, PredictorCall } from "../processes/messages.js";
import type { Activity } from "./activity.js";
import { ModelPool } from "./model-pool.js";
import { PREDICTOR_DEFAULTS, type PredictorOptions } from "./options.js";
import { PREDICTOR_DIED, type PredictorProcess } from "./process.js";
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
interface Request extends Pick<Workload, "slicing"> {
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
  readonly #options: PredictorOptions;
  #cursors = 0;

  constructor(context: WorkerContext, budgetBytes: number, options: Partial<PredictorOptions> = {}) {
    this.#options = { ...PREDICTOR_DEFAULTS, ...options };
    const { seconds, queue, lingerMs } = this.#options;
    this.#pool = new ModelPool(context, { budgetBytes, lingerMs });
    this.#queue = new RequestQueue(queue, seconds);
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
    const known = this.#pool.findLoaded(model, datasetId);
    const ofShort = known ? "short" : "loading";
    const ticket = this.#queue.enter(workload.kind === "short" ? ofShort : "long", signal);
    const request = { slicing: workload.slicing, question, ticket, answered: 0 };
    const mayRetry = retries();
    try {
      const served = known ?? (await ticket.wait(() => this.#pool.describe(model, datasetId)));
      for (;;) {
        ticket.throwIfInterrupted();
        const { slot, release } = this.#pool.acquire(served, workload.kind);
        const letGo = ticket.hold(release);
        try {
          const process = slot.loadedIn ?? (await ticket.wait(() => slot.loaded));
          if (workload.kind === "short") {
            const call = { kind: "answer", key: slot.key, question, slicing: workload.slicing } as const;
            const { json, items } = await this.#call(process, slot, ticket, call);
            ticket.end();
            if (items > 0) yield json;
            return;
          }
          if (yield* this.#takeTurn(process, slot, request, letGo)) return;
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
    const stopSparing = replaces && replaces !== model.id ? this.#pool.spare(replaces) : undefined;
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
          stopSparing?.(true);
          return result;
        } catch (error) {
          if (!mayRetry(error, slot)) throw error;
        } finally {
          release();
        }
      }
    } finally {
      stopSparing?.(false);
      ticket.end();
    }
  }

  /** Whether this model is loaded on its own dataset or another. */
  holds(modelId: string): boolean {
    return this.#pool.loaded.some(({ served }) => served.model.id === modelId);
  }

  /** Refuses a model file that cannot be built. It is tried in a process of its own, which it is free to kill. */
  async inspect(file: string): Promise<void> {
    this.#pool.assertOpen();
    const process = this.#pool.placement.start();
    try {
      await process.call({ kind: "inspect", file });
    } catch (error) {
      this.#pool.assertOpen();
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

  /**
   * Gives whether the request is done. A slow reader's is not if it has let go of a model whose room is wanted: it
   * waits its turn when the reader comes back, and goes on from there.
   */
  async *#takeTurn(
    process: PredictorProcess,
    slot: Slot,
    request: Request,
    letGo: () => void,
  ): AsyncGenerator<string, boolean> {
    const { question, slicing, ticket } = request;
    const { key } = slot;
    const cursor = this.#cursors++;
    let hasGivenWay = false;
    const watch = setInterval(() => {
      if (!ticket.isPaused || !this.#pool.isDraining(slot)) return;
      hasGivenWay = true;
      close();
      letGo();
    }, this.#options.turnMs);
    const close = ticket.hold(() => {
      clearInterval(watch);
      process.call({ kind: "close", key, cursor }).catch(() => {});
    });
    try {
      const open = { kind: "open", key, cursor, question, slicing, from: request.answered } as const;
      let piece = await this.#call(process, slot, ticket, open);
      for (;;) {
        this.#queue.checkPace(ticket, piece.remainingMs);
        request.answered += piece.items;
        ticket.pause();
        if (piece.items > 0) yield piece.json;
        if (piece.isLast) return true;
        ticket.resume();
        if (hasGivenWay) return false;
        piece = await this.#call(process, slot, ticket, { kind: "next", key, cursor });
      }
    } finally {
      close();
    }
  }

  async #call(process: PredictorProcess, slot: Slot, ticket: Ticket, call: PredictorCall & Activity): Promise<Piece> {
    ticket.throwIfInterrupted();
    const reply = process.call<Piece>(call);
    try {
      return await ticket.wait(() => reply);
    } catch (error) {
      if (ticket.isInterrupted) this.#seeOut(reply, process, call, slot.isBackground ? 0 : ticket.remainingMs);
      throw error;
    }
  }

  /**
   * An engine call cannot be interrupted, so one whose request has ended still takes a place in the queue. If it goes
   * on too long, its process is ended, and the other requests in that are tried again.
   */
  #seeOut(reply: Promise<unknown>, process: PredictorProcess, activity: Activity, patienceMs: number): void {
    const leave = this.#queue.occupy(activity.cursor === undefined ? "short" : "long");
    const timer = setTimeout(() => process.isAt(activity) && process.stop(), patienceMs + this.#options.graceMs);
    const settled = (): void => {
      clearTimeout(timer);
      leave();
    };
    reply.then(settled, settled);
  }
}
