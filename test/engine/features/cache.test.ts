import * as tf from "@tensorflow/tfjs-core";
import fc from "fast-check";
import { expect, it } from "vitest";
import { FeatureCache, storeOf } from "../../../src/engine/features/cache.js";
import { backend } from "../../../src/engine/tensor/active.js";
import { onEveryBackend } from "../backends.js";
import { Draws } from "../draws.js";

const [ROWS, WIDTH] = [20, 3];

onEveryBackend(() => {
  it("returns the store's rows, and misses as a list of the most recently used does", () => {
    const values = new Draws().floats(ROWS * WIDTH);
    const store = tf.tensor(values, [ROWS, WIDTH]);
    const batches = fc.array(fc.uniqueArray(fc.nat(ROWS - 1), { minLength: 1, maxLength: 12 }), { maxLength: 15 });
    const property = fc.property(fc.integer({ min: 1, max: 25 }), batches, fc.boolean(), (size, all, onDevice) => {
      const cache = (onDevice && backend().device?.cache(store, size)) || new FeatureCache(storeOf(store), size);
      let recent: number[] = [];
      for (const ids of all) {
        const { rows, missed } = cache.request(Int32Array.from(ids))();
        expect([...rows.dataSync()]).toEqual(ids.flatMap((id) => [...values.subarray(id * WIDTH, (id + 1) * WIDTH)]));
        rows.dispose();
        const [hits, misses] = [ids.filter((id) => recent.includes(id)), ids.filter((id) => !recent.includes(id))];
        expect(missed()).toBe(misses.length / ids.length);
        recent = [...recent.filter((id) => !ids.includes(id)), ...hits, ...misses.slice(0, size - hits.length)].slice(
          -size,
        );
      }
      cache.dispose();
    });
    fc.assert(property, { seed: 3, numRuns: 50 });
    store.dispose();
  });
});
