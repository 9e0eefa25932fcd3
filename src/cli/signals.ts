/** A second signal changes nothing, because npm passes on a Ctrl-C that this process has already been sent. */
export const nextSignal = (): Promise<unknown> =>
  new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));

/** Runs work that tidies up after itself when it is aborted. `outcome` says what an interruption leaves. */
export async function interruptibly<T>(outcome: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  void nextSignal().then(() => controller.abort());
  return work(controller.signal).catch((cause) => {
    throw controller.signal.aborted ? new Error(`Interrupted. ${outcome}`, { cause }) : cause;
  });
}
