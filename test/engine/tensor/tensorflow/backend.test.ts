import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { hostEdges } from "../../../../src/engine/graph/block.js";
import { kernels } from "../../../../src/engine/tensor/active.js";
import * as linear from "../../../../src/engine/tensor/reference/linear.js";
import { loadTensorflow, onlyDevice } from "../../../../src/engine/tensor/tensorflow/load.js";
import { stockOps } from "../../../../src/engine/tensor/tensorflow/ops.js";
import { explainingMemory } from "../../../../src/engine/tensor/tensorflow/out-of-memory.js";
import { sumRuns } from "../../../../src/engine/tensor/tensorflow/runs.js";
import { useBackend } from "../../../../src/engine/tensor/use-backend.js";
import { BACKENDS, onEveryBackend, REAL_GPU, tidily } from "../../backends.js";
import { expectClose } from "../../closeness.js";
import { Draws } from "../../draws.js";

it("picks a GPU among those that are visible", () => {
  const picked = [onlyDevice(undefined, 2), onlyDevice("3, 5", 1), onlyDevice("3", 1), onlyDevice("", 0)];
  expect(picked).toEqual(["2", "5", "-1", "-1"]);
});

it("gives advice for a full GPU, and passes other errors on", () => {
  const failing = (status: number, message: string) =>
    explainingMemory(() => {
      throw new Error(`Invalid TF_Status: ${status}\nMessage: ${message}`);
    });
  const full = expect.objectContaining({ code: "out-of-device-memory" });
  expect(failing(8, "OOM when allocating tensor")).toThrow(full);
  expect(failing(13, "Dst tensor is not initialized.")).toThrow(full);
  expect(failing(3, "Incompatible shapes")).toThrow("Incompatible shapes");
});

onEveryBackend(
  () => {
    it.each([1, 16, 17, 33, 100])(
      "drops exactly what the reference does from %i columns",
      tidily((width: number) => {
        const terms = [{ table: tf.ones([40, width]) }];
        const activation = { relu: true, dropout: { rate: 0.3, key: 9 } } as const;
        const [got, wanted] = [kernels(), linear].map((own) =>
          own.linearSum(terms, [40, width], activation).output.dataSync().map(Math.sign),
        );
        expect(got).toEqual(wanted);
      }),
    );

    it.each([true, false])("sums a graph in pieces, with weighted %s", async (weighted) => {
      const ops = stockOps(await loadTensorflow({}));
      tf.tidy(() => {
        const draws = new Draws();
        const [table, edges] = [draws.tensor(30, 5), draws.edges(50, 30, { weighted, hub: 300 })];
        const { offsets, sources, weights } = hostEdges(edges);
        const wanted = linear.linearSum([{ table, edges }], [50, 5], { relu: false }).output;
        expectClose(sumRuns(ops, table, { offsets, rows: sources, weights }, 40), wanted);
      });
    });

    it("recognises the library's own error for an allocation that fails", async () => {
      const { zeros } = stockOps(await loadTensorflow({}));
      const petabyte = explainingMemory(() => tf.tidy(() => zeros([2 ** 24, 2 ** 24])));
      expect(petabyte).toThrow(expect.objectContaining({ code: "out-of-device-memory" }));
    });

    it.skipIf(REAL_GPU)("refuses a GPU that is not there", async () => {
      await expect(useBackend("tensorflow", { device: 3 })).rejects.toMatchObject({ code: "backend-unavailable" });
    });
  },
  BACKENDS.filter(({ name }) => name === "tensorflow"),
);
