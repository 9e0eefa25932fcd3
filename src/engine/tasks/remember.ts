import { isDeepStrictEqual } from "node:util";

/** Computes again only when the arguments differ from the last call's. It keeps one result, since one may be large. */
export function rememberLast<Arguments extends unknown[], Result>(
  compute: (...values: Arguments) => Result,
): (...values: Arguments) => Result {
  let last: { values: Arguments; result: Result } | undefined;
  return (...values) => {
    if (!last || !isDeepStrictEqual(last.values, values)) last = { values, result: compute(...values) };
    return last.result;
  };
}
