/** A second signal changes nothing, because npm passes on a Ctrl-C that this process has already been sent. */
export const nextSignal = (): Promise<NodeJS.Signals> =>
  new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));

export class Interrupted extends Error {
  /** As a shell gives it: 128 and the signal's number. */
  readonly exitCode: number;

  constructor(outcome: string, signal: AbortSignal) {
    super(`Interrupted. ${outcome}`.trim());
    this.exitCode = signal.reason.message === "SIGTERM" ? 143 : 130;
  }
}

/** Runs work that tidies up after itself when it is aborted. `outcome` says what an interruption leaves. */
export async function interruptibly<T>(outcome: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const { signal } = controller;
  void nextSignal().then((name) => controller.abort(new DOMException(name, "AbortError")));
  return work(signal).catch((cause) => {
    throw signal.aborted && !(cause instanceof Interrupted) ? new Interrupted(outcome, signal) : cause;
  });
}
