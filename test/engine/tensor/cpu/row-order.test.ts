import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { kernels } from "../../../../src/engine/tensor/active.js";
import { communityOrder, rowOrder } from "../../../../src/engine/tensor/cpu/row-order.js";
import { CPU_BACKENDS, onEveryBackend, tidily } from "../../backends.js";
import { Draws } from "../../draws.js";

const [NODES, DEGREE, GROUPS, WIDTH] = [9000, 30, 90, 120];
const draws = new Draws();
const sources = draws
  .integers(NODES * DEGREE, NODES / GROUPS)
  .map((u, e) => u * GROUPS + (Math.floor(e / DEGREE) % GROUPS));
const offsets = Float64Array.from({ length: NODES + 1 }, (_, v) => v * DEGREE);
const edges = { offsets, sources, sourceCount: NODES, mean: true };

it("lists every node once, mostly beside its own kind", () => {
  const order = communityOrder(edges);
  expect(order.toSorted()).toEqual(order.map((_, v) => v));
  expect(order.filter((v, i) => v % GROUPS === order[i - 1] % GROUPS).length).toBeGreaterThan(0.9 * NODES);
});

onEveryBackend(() => {
  it(
    "changes no bit of a sum",
    tidily(() => {
      const [table, weight] = [
        tf.tensor(draws.floats(NODES * WIDTH), [NODES, WIDTH]),
        tf.tensor(draws.floats(WIDTH * WIDTH), [WIDTH, WIDTH]),
      ];
      const run = (own: typeof edges | (Omit<typeof edges, "offsets"> & { offsets: Int32Array })) => {
        const terms = [
          { table, weight },
          { table, weight, edges: own },
          { table, edges: own, reversed: true },
        ];
        const { output, joined } = kernels().linearSum(
          terms,
          [NODES, WIDTH],
          { relu: true, dropout: { rate: 0.3, key: 1 } },
          true,
        );
        return {
          ordered: Boolean(rowOrder(terms, NODES)),
          bytes: [output, joined].map((tensor) => Buffer.from(tensor?.dataSync().buffer ?? new ArrayBuffer(0))),
        };
      };
      const [whole, block] = [run(edges), run({ ...edges, offsets: Int32Array.from(offsets) })];
      expect([whole.ordered, block.ordered]).toEqual([true, false]);
      expect(whole.bytes.map((bytes, i) => bytes.equals(block.bytes[i]))).toEqual([true, true]);
    }),
  );
}, CPU_BACKENDS);
