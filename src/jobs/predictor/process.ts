import type { Logger } from "pino";
import { Problem } from "../../spec/problem.js";
import { Child } from "../processes/child.js";
import type { ChildResult, PredictorAnswer, PredictorCall, PredictorCommand } from "../processes/messages.js";
import { type Activity, parseActivity } from "./activity.js";
import { batchPerTick } from "./batches.js";

export const PREDICTOR_DIED = "predictor-died";

export interface ProcessOptions {
  isBackground?: boolean;
  /** With the key of the model that was running, if any was. */
  onCrash?(key: string | undefined): void;
}

/** The parent's handle on one predictor process. Each call resolves with the child's answer. */
export class PredictorProcess {
  readonly ended: Promise<void>;
  readonly #child: Child<PredictorCommand[], PredictorAnswer[]>;
  readonly #send = batchPerTick<PredictorCommand>((commands) => this.#child.send(commands));
  readonly #waiting = new Map<number, (result: ChildResult<unknown>) => void>();
  #calls = 0;
  #activity?: Activity;
  #death?: Problem;
  #wasStopped = false;

  /** `onCrash` is told, before any call fails, of an end that `stop` did not ask for. */
  constructor(entry: URL, log: Logger, { isBackground = false, onCrash }: ProcessOptions = {}) {
    const onAnswers = (answers: PredictorAnswer[]): void => {
      for (const answer of answers) this.#waiting.get(answer.call)?.(answer);
    };
    const onLine = (line: string): void => {
      this.#activity = parseActivity(line) ?? this.#activity;
    };
    this.#child = new Child(entry, log, onAnswers, { onLine });
    if (isBackground) this.#child.lowerPriority();
    this.ended = this.#child.ended.then((how) => {
      this.#death = new Problem(503, PREDICTOR_DIED, `The predictor ${how}. It starts again with the next request.`);
      if (!this.#wasStopped) onCrash?.(this.#waiting.size > 0 ? this.#activity?.key : undefined);
      for (const settle of this.#waiting.values()) settle({ kind: "failed", error: this.#death.toJSON() });
    });
  }

  get alive(): boolean {
    return !this.#death && !this.#wasStopped;
  }

  /** Whether this is the last work that it began. */
  isAt({ key, cursor }: Activity): boolean {
    return this.#activity?.key === key && this.#activity.cursor === cursor;
  }

  /** Whether its death may be this model's doing. */
  mayHaveDiedOf(key: string): boolean {
    return !this.#wasStopped && (this.#activity?.key ?? key) === key;
  }

  async call<Value>(message: PredictorCall): Promise<Value> {
    if (this.#death) throw this.#death;
    const call = this.#calls++;
    const result = await new Promise<ChildResult<unknown>>((resolve) => {
      this.#waiting.set(call, resolve);
      this.#send({ ...message, call });
    });
    this.#waiting.delete(call);
    if (result.kind === "failed") throw Problem.fromBody(result.error);
    return (result as { value: Value }).value;
  }

  /** Ends it on purpose, which is no model's fault. */
  stop(): void {
    this.#wasStopped ||= !this.#death;
    this.#child.kill();
  }
}
