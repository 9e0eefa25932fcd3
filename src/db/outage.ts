// Telling a database that is away from one that has refused a statement, and waiting for it.
import { setTimeout as sleep } from "node:timers/promises";
import { QueryFailedError, QueryRunnerAlreadyReleasedError, QueryRunnerProviderAlreadyReleasedError } from "typeorm";
import { isDiskFull } from "../spec/disk-full.js";

const RETRY_MS = 250;
/** Connection exceptions; a shutdown, a crash or a start; too many connections; a session ended for idling. */
const AWAY_STATES = /^(08[0-9A-Z]{3}|57P0[1235]|53300|25P03)$/;
/** The driver gives these no code. */
const DRIVER_WORDS =
  /^(Connection terminated|timeout (expired|exceeded when trying to connect)|Client .* is not queryable)/;

export function isOutage(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.some(isOutage);
  // A transaction's runner is released when its connection breaks.
  if (error instanceof QueryRunnerAlreadyReleasedError || error instanceof QueryRunnerProviderAlreadyReleasedError)
    return true;
  if (!(error instanceof Error)) return false;
  const { code = "", syscall, message } = error as NodeJS.ErrnoException;
  if (syscall === "connect" || syscall === "getaddrinfo") return true;
  if (syscall) return error instanceof QueryFailedError || code === "ECONNRESET" || code === "EPIPE";
  return AWAY_STATES.test(code) || DRIVER_WORDS.test(message);
}

/** Whether a transaction that threw this may have been committed all the same. */
export const mayHaveCommitted = (error: unknown): boolean =>
  error instanceof QueryFailedError && error.query === "COMMIT";

/** For a `catch` in a loop that will look again. */
export function ignoreOutage(error: unknown): undefined {
  if (!isOutage(error)) throw error;
}

export const isAwayOrFull = (error: unknown): boolean => isOutage(error) || isDiskFull(error);

/** Repeats `action`, which must be safe to repeat, while its errors are of a kind that `passes`. */
export async function persist<Value>(
  action: () => Promise<Value>,
  giveUp: AbortSignal,
  passes: (error: unknown) => boolean = isOutage,
): Promise<Value> {
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (giveUp.aborted || !passes(error)) throw error;
      await sleep(RETRY_MS);
    }
  }
}
