// Tensors and tables that are larger than a staging buffer, a chunk or the device.
import * as tf from "@tensorflow/tfjs-core";
import { afterEach, expect, it, vi } from "vitest";
import { readRows } from "../../../../src/engine/ops/rows.js";
import { backend, kernels } from "../../../../src/engine/tensor/active.js";
import { opened } from "../../../../src/engine/tensor/cuda/backend.js";
import { Copies } from "../../../../src/engine/tensor/cuda/copies.js";
import type { DeviceArray } from "../../../../src/engine/tensor/cuda/device-array.js";
import { useBackend } from "../../../../src/engine/tensor/use-backend.js";
import { CUDA_BACKENDS, onEveryBackend, REAL_GPU, tidily } from "../../backends.js";
import { expectClose, sameBits } from "../../closeness.js";
import { Draws } from "../../draws.js";

afterEach(() => vi.unstubAllEnvs());

it("frees the least recently used copies, never the kept ones, and makes them again", () => {
  const [copies, freed] = [new Copies(400), new Set<object>()];
  const keys = Array.from({ length: 60 }, () => ({}));
  const get = (key: object, keep = false) =>
    copies.get(key, [], () => [{ bytes: 10, free: () => freed.add(key) } as unknown as DeviceArray], keep)[0];
  const [kept, stale, used] = [get(keys[0], true), get(keys[1]), get(keys[2])];
  for (const key of keys.slice(3)) for (const own of [key, keys[2]]) get(own);
  expect(keys.flatMap((key, i) => (freed.has(key) ? i : []))).toEqual([
    1,
    ...Array.from({ length: 18 }, (_, i) => i + 3),
  ]);
  expect([get(keys[0]) === kept, get(keys[1]) === stale, get(keys[2]) === used]).toEqual([true, false, true]);
});

onEveryBackend(() => {
  it(
    "copies a tensor of 40 MB there and back",
    tidily(() => {
      const values = new Float32Array(10 ** 7);
      values.set(new Draws().floats(1000), values.length - 1000);
      expect(sameBits(tf.tensor(values).dataSync<"float32">(), values)).toBe(true);
    }),
  );

  it.each(["device", "host"] as const)("sums in chunks, from a table in %s memory", async (placement) => {
    const [count, width, sampled] = [35_000, 1000, Int32Array.of(0, 8388, 8389, 33_554, 33_555, 34_999)];
    const results = [];
    for (const name of ["cpu", "cuda"] as const) {
      await useBackend(name, { placement });
      const draws = new Draws();
      results.push(
        tf.tidy(() => {
          const [table, ids] = [kernels().table(draws.floats(30 * width), [30, width]), draws.integers(count, 30)];
          const terms = [
            { table, ids, weight: draws.tensor(1, width) },
            { table, ids, edges: draws.edges(count, count, { mean: true, degree: 2 }), weight: draws.tensor(1, width) },
          ];
          return readRows(kernels().linearSum(terms, [count, 1], { relu: false }).output, sampled);
        }),
      );
    }
    expectClose(results[1], results[0]);
  });

  it.skipIf(REAL_GPU)(
    "spills to pinned memory what the device cannot hold, in inference alone",
    tidily(() => {
      const term = { table: tf.tensor([[1, 2, 3, 4]]), ids: new Int32Array(2 ** 21) };
      const run = () => kernels().linearSum([term], [2 ** 21, 4], { relu: false }).output;
      opened?.memory.releaseIdle();
      vi.stubEnv("SIMULATED_GPU_BYTES", "0");
      expect(run).toThrow(/ran out of memory/);
      expect([...backend().spilling(run).dataSync().subarray(-4)]).toEqual([1, 2, 3, 4]);
    }),
  );
}, CUDA_BACKENDS);
