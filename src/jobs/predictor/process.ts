import type { Logger } from "pino";
import { Problem } from "../../spec/problem.js";
import { Child } from "../processes/child.js";
import type { PredictorAnswer, PredictorCall, PredictorOrder, Verdict } from "../processes/messages.js";
import { inBatches } from "./batches.js";

export const PREDICTOR_DIED = "predictor-died";

/** One life of the predictor's process, with calls as promises. */
export class PredictorProcess {
  readonly ended: Promise<void>;
  readonly #child: Child<PredictorOrder[], PredictorAnswer[]>;
  readonly #send = inBatches<PredictorOrder>((orders) => this.#child.send(orders));
  readonly #waiting = new Map<number, (verdict: Verdict<unknown>) => void>();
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
    const verdict = await new Promise<Verdict<unknown>>((resolve) => {
      this.#waiting.set(call, resolve);
      this.#send({ ...message, call });
    });
    this.#waiting.delete(call);
    if (verdict.kind === "failed") throw Problem.fromBody(verdict.error);
    return (verdict as { value: Value }).value;
  }

  kill(): void {
    this.#child.kill();
  }
}
