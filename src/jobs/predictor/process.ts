import type { Logger } from "pino";
import { Problem } from "../../spec/problem.js";
import { Child } from "../processes/child.js";
import type { ChildResult, PredictorAnswer, PredictorCall, PredictorCommand } from "../processes/messages.js";
import { batchPerTick } from "./batches.js";

export const PREDICTOR_DIED = "predictor-died";

/** The parent's handle on one predictor process. Each call resolves with the child's answer. */
export class PredictorProcess {
  readonly ended: Promise<void>;
  readonly #child: Child<PredictorCommand[], PredictorAnswer[]>;
  readonly #send = batchPerTick<PredictorCommand>((commands) => this.#child.send(commands));
  readonly #waiting = new Map<number, (result: ChildResult<unknown>) => void>();
  #calls = 0;
  #death?: Problem;

  constructor(entry: URL, log: Logger) {
    this.#child = new Child(entry, log, (answers) => {
      for (const answer of answers) this.#waiting.get(answer.call)?.(answer);
    });
    this.ended = this.#child.ended.then((how) => {
      this.#death = new Problem(503, PREDICTOR_DIED, `The predictor ${how}. It starts again with the next request.`);
      for (const settle of this.#waiting.values()) settle({ kind: "failed", error: this.#death.toJSON() });
    });
  }

  get alive(): boolean {
    return !this.#death;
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

  kill(): void {
    this.#child.kill();
  }
}
