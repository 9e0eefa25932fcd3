// What a warm GraphSAGE step asks of the device, as the simulated one counts it.
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { Trainer } from "../../../../src/engine/training/trainer.js";
import type { TrainRequest } from "../../../../src/spec/job-request.js";
import type { Imported } from "../../../datasets/uploads.js";
import { communities, trained } from "../../../jobs/runs/in-process.js";
import { type Counts, takeCounts } from "../../../native/counts.js";
import { CUDA_BACKENDS, onEveryBackend, REAL_GPU } from "../../backends.js";

/** Three layers are drawn in six stages, so the seventh step is the first whose batch was begun early enough. */
const COLD_STEPS = 6;
const WARM_STEPS = 3;
const FANOUTS = [5, 10, 15];

let graph: Imported;
beforeAll(async () => {
  graph = await communities();
});
afterEach(() => vi.restoreAllMocks());

async function warmSteps({ runtime, ...request }: Partial<TrainRequest>): Promise<Counts[]> {
  const counts: Counts[] = [];
  const { step } = Trainer.prototype;
  vi.spyOn(Trainer.prototype, "step").mockImplementation(async function (this: Trainer) {
    takeCounts();
    const metrics = await step.call(this);
    counts.push(takeCounts());
    return metrics;
  });
  await trained(graph, {
    model: { kind: "sage", layers: 3, hidden: 16 },
    sampler: { kind: "neighbor", fanouts: FANOUTS, batchSize: 16 },
    stop: { steps: COLD_STEPS + WARM_STEPS },
    runtime: { backend: "cuda", ...runtime },
    ...request,
  });
  expect(counts).toHaveLength(COLD_STEPS + WARM_STEPS);
  return counts.slice(COLD_STEPS);
}

onEveryBackend(() => {
  describe.skipIf(REAL_GPU)("a warm step", () => {
    it.each(["neighbor", "labor"] as const)(
      "of 3 × 256 with %s sampling waits once, in at most 86 launches",
      async (kind) => {
        const steps = await warmSteps({
          model: { kind: "sage", layers: 3, hidden: 256, direction: "in" },
          sampler: { kind, fanouts: FANOUTS, batchSize: 16 },
        });
        for (const { waits, allocations, launches } of steps) {
          expect({ waits, allocations }).toEqual({ waits: 1, allocations: 0 });
          expect(launches).toBeLessThanOrEqual(86);
        }
      },
    );

    it.each<Partial<TrainRequest>>([
      { runtime: { placement: "device", cacheSize: 50 } },
      { runtime: { placement: "pinned", cacheSize: 50 } },
      { runtime: { placement: "host", cacheSize: 50 } },
      { optimizer: { accumulate: 2 }, sampler: { kind: "labor", fanouts: FANOUTS, batchSize: 2 } },
      { features: { columns: [], embedding: 4 } },
    ])("waits once and allocates nothing under %j", async (request) => {
      for (const counts of await warmSteps(request)) expect(counts).toMatchObject({ waits: 1, allocations: 0 });
    });

    it("of link prediction waits once, though its links are taken out of the draw", async () => {
      const sampler = { kind: "neighbor", fanouts: [3, 3], batchSize: 16 };
      const request = { task: { kind: "link-prediction", exclude: "pair" }, model: { layers: 2, hidden: 16 }, sampler };
      for (const counts of await warmSteps(request)) expect(counts).toMatchObject({ waits: 1, allocations: 0 });
    });
  });
}, CUDA_BACKENDS);
