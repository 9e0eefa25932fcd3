import type { FastifyReply } from "fastify";
import Type, { type TNumber, type TObject, type TOptional } from "#typebox";
import { Closed } from "../spec/schema.js";

export const WaitQuery = (byDefault: number): TObject<{ wait: TOptional<TNumber> }> =>
  Closed({
    wait: Type.Optional(
      Type.Number({
        minimum: 0,
        maximum: 600,
        description: `Seconds to hold the reply for, until the work has ended; by default ${byDefault}`,
      }),
    ),
  });

/** Runs `wait` with a signal that aborts after `seconds`, when the server closes, or when `reply`'s client leaves. */
export async function waitUpTo<T>(
  seconds: number,
  { closing, reply }: { closing: AbortSignal; reply?: FastifyReply },
  wait: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  if (seconds === 0 || closing.aborted) abort();
  const timer = setTimeout(abort, seconds * 1000);
  closing.addEventListener("abort", abort);
  reply?.raw.once("close", abort);
  try {
    return await wait(controller.signal);
  } finally {
    clearTimeout(timer);
    closing.removeEventListener("abort", abort);
  }
}
