// The processes that share one job. Every call is collective: all ranks make the same calls in the same order, and block.
import { deserialize, serialize } from "node:v8";
import type { Matrix } from "../native/binding.js";
import type { NumberArray } from "../storage/arrays.js";

export interface Ranks {
  /** From 0. */
  rank: number;
  size: number;
  /** Replaces each value by its sum over the ranks. All get the same bits, and the same again in another run. */
  sum(values: Float32Array | Float64Array): void;
  /** Sends outgoing[r] to rank r, and returns what each rank sent here, in arrays of the same type that are the caller's. */
  exchange<T extends NumberArray>(outgoing: T[]): T[];
  /** That this rank has handed to others so far. */
  readonly bytesSent: number;
  /** The seconds for which a rank waits for the others. */
  timeout: number;
  /** Makes another library's collective call, which is then watched as these are. */
  collective<Value>(call: () => Value): Value;
  /** Where NCCL connects the ranks' GPUs: `sum` for values in device memory, which stay there. */
  sumOnDevice?(values: Matrix): void;
}

/** A collective call was given up. The ranks cannot go on together, but new ones may. */
export class AbortedCall extends Error {
  constructor(
    message: string,
    readonly timedOut: boolean,
  ) {
    super(message);
  }
}

export const ALONE: Ranks = {
  rank: 0,
  size: 1,
  sum() {},
  exchange: (outgoing) => outgoing,
  bytesSent: 0,
  timeout: Number.POSITIVE_INFINITY,
  collective: (call) => call(),
};

/** Every rank's array, in order of rank. */
export const gatherAll = <T extends NumberArray>(ranks: Ranks, local: T): T[] =>
  ranks.exchange(Array<T>(ranks.size).fill(local));

/** Every rank's plain value, in order of rank. */
export function gatherValues<T>(ranks: Ranks, local: T): T[] {
  if (ranks.size === 1) return [local];
  return gatherAll<Uint8Array>(ranks, new Uint8Array(serialize(local))).map((bytes) => deserialize(bytes));
}

/** What `compute` gives on rank 0, while the others wait. */
export const fromFirst = <T>(ranks: Ranks, compute: () => T): T =>
  gatherValues(ranks, ranks.rank === 0 ? compute() : undefined)[0] as T;

export function sumOf(ranks: Ranks, values: number[]): number[] {
  if (ranks.size === 1) return values;
  const sums = Float64Array.from(values);
  ranks.sum(sums);
  return [...sums];
}
