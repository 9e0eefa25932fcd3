import type { Preview } from "../../spec/preview.js";
import { Problem } from "../../spec/problem.js";
import { Child, type ChildLog } from "./child.js";
import type { ChildResult, PreviewCommand } from "./messages.js";

const MOST_SECONDS = 30;
/** Each holds its files on disk while it waits. */
const MOST_QUEUED = 16;

/** Has uploads previewed, each by a child process of its own, and one at a time. */
export class Previewer {
  #last: Promise<unknown> = Promise.resolve();
  #queued = 0;

  constructor(
    private readonly entry: URL,
    private readonly log: ChildLog,
  ) {}

  /** When it settles the child has ended, so its folder may be removed. */
  async preview(command: PreviewCommand, signal: AbortSignal): Promise<Preview> {
    if (this.#queued >= MOST_QUEUED)
      throw new Problem(503, "queue-full", `${MOST_QUEUED} other previews are waiting. Ask again in a moment.`);
    this.#queued++;
    const preview = this.#last.then(() => this.#run(command, signal)).finally(() => this.#queued--);
    this.#last = preview.catch(() => {});
    return preview;
  }

  async #run(command: PreviewCommand, signal: AbortSignal): Promise<Preview> {
    signal.throwIfAborted();
    let result: ChildResult<Preview> | undefined;
    const child = new Child<PreviewCommand, ChildResult<Preview>>(this.entry, this.log, (message) => stop(message));
    function stop(cause: ChildResult<Preview>): void {
      result ??= cause;
      child.kill();
    }
    const timer = setTimeout(stop, 1000 * MOST_SECONDS, { kind: "stopped" });
    signal.addEventListener("abort", () => stop({ kind: "stopped" }));
    child.send(command);
    const ending = await child.ended;
    clearTimeout(timer);
    signal.throwIfAborted();
    if (!result) throw new Error(`The process that previews uploads ${ending}.`);
    if (result.kind === "done") return result.value;
    if (result.kind === "failed") throw Problem.fromBody(result.error);
    throw new Problem(413, "limit-exceeded", `A preview may take at most ${MOST_SECONDS} s. Send only the first rows.`);
  }
}
