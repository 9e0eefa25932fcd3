import * as tf from "@tensorflow/tfjs-core";
import { expect, it, vi } from "vitest";
import { loadAddon } from "../../../../src/engine/native/addon.js";
import type { Addon } from "../../../../src/engine/native/binding.js";
import { kernels } from "../../../../src/engine/tensor/active.js";
import { linearSum } from "../../../../src/engine/tensor/reference/linear.js";
import { CPU_BACKENDS, onEveryBackend, tidily } from "../../backends.js";
import { expectWithin } from "../../closeness.js";
import { Draws } from "../../draws.js";

const [SOURCES, DESTINATIONS, DEGREE, WIDTH] = [4200, 1001, 700, 37];

onEveryBackend(() => {
  it.each([false, true])(
    "aggregates hundreds of sources a node, rising or not; weighted: %s",
    tidily((weighted) => {
      const draws = new Draws();
      // Node 0 has no edge.
      const offsets = Int32Array.from({ length: DESTINATIONS + 1 }, (_, v) => Math.max(0, v - 1) * DEGREE);
      const sources = draws.integers(offsets[DESTINATIONS], SOURCES);
      for (let v = 0; v < DESTINATIONS; v += 2) sources.subarray(offsets[v], offsets[v + 1]).sort();
      const edges = {
        offsets,
        sources,
        weights: weighted ? draws.floats(sources.length) : undefined,
        sourceCount: SOURCES,
        mean: true,
      };
      const term = { table: tf.tensor(draws.floats(SOURCES * WIDTH), [SOURCES, WIDTH]), edges };
      const used = vi.spyOn(loadAddon() as Addon, "denseAggregate");
      const run = (kernel: typeof linearSum) => kernel([term], [DESTINATIONS, WIDTH], { relu: false }).output;
      expectWithin(run(kernels().linearSum), run(linearSum), 1e-6);
      expect(used).toHaveBeenCalledOnce();
      used.mockRestore();
    }),
  );
}, CPU_BACKENDS);
