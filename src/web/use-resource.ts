import { useEffect, useState } from "preact/hooks";
import { ApiError } from "../client/index.js";
import { type Failure, failureOf, send } from "./server.js";

const POLL_MS = 1000;
const RETRY_MS = 3000;

export interface Resource<Value> {
  value?: Value;
  failure?: Failure;
}

/** Reads `path`, if there is one, and again while `isChanging` or the server is away. */
export function useResource<Value>(
  path: string | undefined,
  isChanging?: (value: Value) => boolean,
): Resource<Value> & { reload(): void } {
  const [resource, setResource] = useState<Resource<Value>>({});
  const [reloads, setReloads] = useState(0);
  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    async function read(from: string): Promise<void> {
      try {
        const value = await send<Value>({ method: "GET", path: from });
        if (!isWanted) return;
        setResource({ value });
        if (isChanging?.(value)) timer = setTimeout(read, POLL_MS, from);
      } catch (error) {
        if (!isWanted) return;
        setResource(({ value }) => ({ value, failure: failureOf(error) }));
        const isRefused = error instanceof ApiError && error.problem.status >= 400 && error.problem.status < 429;
        if (!isRefused) timer = setTimeout(read, RETRY_MS, from);
      }
    }
    if (path) read(path);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path, reloads]);
  return { ...resource, reload: () => setReloads((count) => count + 1) };
}
