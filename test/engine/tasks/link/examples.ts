import * as tf from "@tensorflow/tfjs-core";
import type { Pairs } from "../../../../src/engine/graph/pairs.js";
import { below, keyOf } from "../../../../src/engine/random.js";

export const range = (length: number): number[] => Array.from({ length }, (_, i) => i);

export const asPairs = (list: number[][]): Pairs => ({
  sources: Int32Array.from(list, ([source]) => source),
  destinations: Int32Array.from(list, ([, destination]) => destination),
});

/** Small whole numbers, so that every backend's products are exact and many are tied. */
export function wholeVectors(sources: number, items: number, seed: number) {
  const rows = (count: number, name: string) => {
    const key = keyOf(seed, name);
    return range(count).map((row) => range(3).map((i) => below(key, 3 * row + i, 7) - 3));
  };
  const [queries, catalogue] = [rows(sources, "queries"), rows(items, "catalogue")];
  return {
    vectors: { queries: tf.tensor(queries), catalogue: tf.tensor(catalogue) },
    score: (source: number, item: number) => queries[source].reduce((sum, x, i) => sum + x * catalogue[item][i], 0),
  };
}
