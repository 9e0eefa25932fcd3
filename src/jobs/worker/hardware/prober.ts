// Asks about GPUs in child processes, since a driver may crash or hang its caller, and keeps memory in any that opens it.
import type { Logger } from "pino";
import { Child } from "../../processes/child.js";
import type { ProbeAnswers, ProbeCommand, ProbeMessage } from "../../processes/messages.js";

/** `kernel` is the self-test's case that was under way. */
export type Probed<Value> = { value: Value } | { error: string; kernel?: string };

/** A GPU newer than the build first has to compile the kernels' PTX. */
const LIMIT_MS = 120_000;

export class Prober {
  readonly #children = new Set<Child<ProbeCommand, ProbeMessage>>();
  #closed = false;

  constructor(
    private readonly entry: URL,
    private readonly log: Logger,
    private readonly limitMs = LIMIT_MS,
  ) {}

  ask<Command extends ProbeCommand>(command: Command): Promise<Probed<ProbeAnswers[Command["kind"]]>> {
    if (this.#closed) return Promise.resolve({ error: "the server is shutting down" });
    return new Promise((resolve) => {
      let kernel: string | undefined;
      let outcome: Probed<ProbeAnswers[Command["kind"]]> | undefined;
      const child = new Child<ProbeCommand, ProbeMessage>(this.entry, this.log, (message) => {
        if (message.kind === "starting") kernel = message.kernel;
        else {
          outcome =
            message.kind === "answer"
              ? { value: message.value as ProbeAnswers[Command["kind"]] }
              : { error: message.message, kernel };
          child.kill();
        }
      });
      // This does not wait for the end: a process that is stuck in a driver may not even die.
      const limit = setTimeout(() => {
        child.kill();
        resolve(outcome ?? { error: `its process gave no answer within ${this.limitMs / 1000} s`, kernel });
      }, this.limitMs);
      this.#children.add(child);
      child.send(command);
      void child.ended.then((how) => {
        clearTimeout(limit);
        this.#children.delete(child);
        resolve(outcome ?? { error: this.#closed ? "the server is shutting down" : `its process ${how}`, kernel });
      });
    });
  }

  close(): void {
    this.#closed = true;
    for (const child of this.#children) child.kill();
  }
}
