import { useEffect, useState } from "preact/hooks";
import { ApiError } from "../client/index.js";
import type { Failure } from "./problem-wording.js";
import { failureOf, send } from "./server.js";

const POLL_MS = 1000;
const RETRY_MS = 3000;

export interface Resource<Value> {
  value?: Value;
  failure?: Failure;
}

/**
 * Reads `path`, if there is one, and again while `isChanging` or the server is away. With `idleMs` it goes on reading
 * at that pace while nothing is changing. A hidden tab puts off its next read until it is shown.
 */
export function useResource<Value>(
  path: string | undefined,
  isChanging?: (value: Value) => boolean,
  idleMs?: number,
): Resource<Value> & { reload(): void } {
  const [resource, setResource] = useState<Resource<Value>>({});
  const [reloads, setReloads] = useState(0);
  useEffect(() => {
    if (!path) return;
    const unwanted = new AbortController();
    const { signal } = unwanted;
    let timer: number | undefined;
    function readWhenShown(): void {
      if (document.hidden) document.addEventListener("visibilitychange", readWhenShown, { once: true, signal });
      else read();
    }
    const read = async (): Promise<void> => {
      try {
        const value = await send<Value>({ method: "GET", path });
        if (signal.aborted) return;
        setResource({ value });
        const waitMs = isChanging?.(value) ? POLL_MS : idleMs;
        if (waitMs) timer = setTimeout(readWhenShown, waitMs);
      } catch (error) {
        if (signal.aborted) return;
        setResource(({ value }) => ({ value, failure: failureOf(error) }));
        const isRefused = error instanceof ApiError && error.problem.status >= 400 && error.problem.status < 429;
        if (!isRefused) timer = setTimeout(readWhenShown, RETRY_MS);
      }
    };
    read();
    return () => {
      unwanted.abort();
      clearTimeout(timer);
    };
  }, [path, reloads]);
  return { ...resource, reload: () => setReloads((count) => count + 1) };
}
