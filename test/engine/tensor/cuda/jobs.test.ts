// Whole jobs on the device, under each placement.
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { loadCudaAddon } from "../../../../src/engine/native/cuda-addon.js";
import { readTensorFile } from "../../../../src/engine/storage/safetensors.js";
import { opened } from "../../../../src/engine/tensor/cuda/backend.js";
import { choosePlacement } from "../../../../src/engine/tensor/cuda/device.js";
import type { TrainRequest } from "../../../../src/spec/job-request.js";
import { type Imported, imported } from "../../../datasets/uploads.js";
import { communities, specOf, start, trained } from "../../../jobs/runs/in-process.js";
import { CUDA_BACKENDS, onEveryBackend, REAL_GPU } from "../../backends.js";
import { expectWithin } from "../../closeness.js";
import { Draws } from "../../draws.js";

let graph: Imported;
let words: Imported;
let payments: Imported;
beforeAll(async () => {
  graph = await communities();
  const draws = new Draws();
  const rows = Array.from({ length: 90 }, (_, v) => {
    const cells = Array(60).fill(0);
    for (const word of draws.integers(2, 20)) cells[3 * word + (v % 3)] = 1;
    return [`n${v}`, `c${v % 3}`, ...cells].join();
  });
  const links = Array.from(draws.integers(500, 90), (u, e) => `n${u},n${e % 90}`);
  const header = ["id", "label", ...Array.from({ length: 60 }, (_, word) => `w${word}`)].join();
  words = await imported({ nodes: [header, ...rows].join("\n"), edges: ["src,dst", ...links].join("\n") });
  const sized = links.map((link, e) => `${link},${e % 7}`);
  payments = await imported({ nodes: [header, ...rows].join("\n"), edges: ["src,dst,size", ...sized].join("\n") });
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

type Request = Partial<TrainRequest>;
const PLACEMENTS = ["device", "pinned", "host"] as const;
const SAMPLED: Request = { logEvery: 1, sampler: { kind: "neighbor", fanouts: [3, 3], batchSize: 16 } };
const on = (request: Request, runtime: Request["runtime"]): Request => ({
  ...SAMPLED,
  ...request,
  runtime: { ...request.runtime, ...runtime },
});
const series = ({ events }: Awaited<ReturnType<typeof trained>>, name: string) =>
  events.flatMap((event) => (event.type === "step" && name in event.metrics ? [event.metrics[name]] : []));

const JOBS: Record<string, Request & { sparse?: boolean; weighted?: boolean }> = {
  "neighbour sampling": {},
  "LABOR-0 and a cache": { sampler: { kind: "labor", fanouts: [3, 3], batchSize: 16 }, runtime: { cacheSize: 100 } },
  "LABOR-1, drawn by the host, and a cache": {
    sampler: { kind: "labor", fanouts: [3, 3], batchSize: 16, importanceSampling: 1 },
    runtime: { cacheSize: 100 },
  },
  "LADIES, accumulated": {
    sampler: { kind: "ladies", budgets: [60, 40], batchSize: 16 },
    optimizer: { accumulate: 2 },
  },
  "the whole graph": { sampler: { kind: "full" }, model: { hidden: 2 } },
  "a mask and a vertex limit": {
    sampler: {
      kind: "neighbor",
      fanouts: [3, 3],
      batchSize: 4,
      vertexLimit: 90,
      mask: { random: { zeroFraction: 0.3 } },
    },
    runtime: { cacheSize: 100 },
  },
  "learned embeddings, accumulated": {
    features: { columns: [], embedding: 4 },
    optimizer: { kind: "sgd", accumulate: 2 },
  },
  "sparse features": { sparse: true },
  "edge columns": { weighted: true },
};

it.each([
  [5, "device"],
  [7, "pinned"],
  [51, "host"],
])("puts %i GB beside a GPU of 10 and a host of 100 in %s memory", (bytes, placement) => {
  expect(choosePlacement(bytes, 10, 100)).toBe(placement);
});

onEveryBackend(() => {
  it.each(Object.entries(JOBS))(
    "trains as the cpu does under every placement, with %s",
    async (_, { sparse, weighted, ...request }) => {
      const dataset = sparse ? words : weighted ? payments : graph;
      const wanted = await trained(dataset, on(request, { backend: "cpu" }));
      for (const eager of REAL_GPU ? [undefined] : [undefined, "1"]) {
        vi.stubEnv("SIMULATED_GPU_EAGER", eager);
        for (const placement of PLACEMENTS) {
          const got = await trained(dataset, on(request, { backend: "cuda", placement }));
          expect(got.result).toMatchObject({ backend: "cuda", placement, sampled: wanted.result.sampled });
          expectWithin(series(got, "train_loss"), series(wanted, "train_loss"), 1e-4, placement);
          expectWithin(
            [got.result.metrics?.test?.loss ?? Number.NaN],
            [wanted.result.metrics?.test?.loss ?? 0],
            1e-4,
            placement,
          );
          opened?.transfers.wait();
          expect(opened?.memory.drawn.liveBytes, "batches that were drawn in vain are freed").toBe(0);
          // The host looks a batch ahead, so one that a new batch size discards has passed through its cache.
          if (!request.sampler?.vertexLimit) expect(series(got, "cache_miss")).toEqual(series(wanted, "cache_miss"));
        }
      }
    },
  );

  it("trains timed links as the cpu and js backends do", async () => {
    const rows = Array.from(new Draws(2).integers(300, 40), (item, e) => `u${e % 31},i${item},${e}`);
    const dataset = await imported({ "edges.user.buys.item": ["src,dst,time", ...rows].join("\n") });
    const request = { task: { kind: "link-prediction", sharedNegatives: 16, repeats: true }, stop: { steps: 5 } };
    const got = await trained(dataset, on(request, { backend: "cuda" }));
    for (const backend of ["cpu", "js"] as const) {
      const wanted = await trained(dataset, on(request, { backend }));
      expectWithin(series(got, "train_loss"), series(wanted, "train_loss"), 1e-3, backend);
      expect(got.result.metrics?.test?.loss).toBeCloseTo(wanted.result.metrics?.test?.loss ?? 0, 2);
    }
  });

  it.each(PLACEMENTS)("resumes exactly with placement %s", async (placement) => {
    const request = on(
      { checkpoint: { keep: "last" } },
      { backend: "cuda", placement, cacheSize: 50, samplerWorkers: 1 },
    );
    const straight = await trained(graph, request);
    const cut = start(specOf(graph, request), graph, { cancelAfterStep: 8 });
    await expect(cut.outcome).rejects.toThrow("cancelled");
    const resumed = await trained(graph, request, { checkpointFile: cut.checkpoints.at(-1)?.file });
    expect(readTensorFile(resumed.modelFile).tensors).toEqual(readTensorFile(straight.modelFile).tensors);
  });

  it.each([2, 4])("updates the weights of %i layers with one call each to pack, clip and optimize", async (layers) => {
    const names = ["pack", "sumSquares", "optimize", "addScaled"] as const;
    const spies = names.map((name) => vi.spyOn(loadCudaAddon(), name));
    const callsIn = async (steps: number) => {
      vi.clearAllMocks();
      const sampler = { ...SAMPLED.sampler, fanouts: Array(layers).fill(2), batchSize: 4 };
      const request = { sampler, model: { layers }, optimizer: { clipGradNorm: 1 }, stop: { steps } };
      await trained(graph, on(request, { backend: "cuda" }));
      return spies.map(({ mock }) => mock.calls.length);
    };
    const few = await callsIn(2);
    const many = await callsIn(5);
    expect(many.map((count, i) => (count - few[i]) / 3)).toEqual([1, 1, 1, 0]);
    // `sumSquares` makes a launch for each of these.
    expect(vi.mocked(loadCudaAddon().sumSquares).mock.lastCall?.[0].matrices).toHaveLength(1);
  });

  it.each(["high", "medium"] as const)("asks for %s products in training alone", async (precision) => {
    const multiply = vi.spyOn(loadCudaAddon(), "multiply");
    const { result } = await trained(graph, on({ stop: { epochs: 8 } }, { backend: "cuda", precision }));
    const asked = multiply.mock.calls.map(([args]) => args.precision);
    expect([asked[0], asked.at(-1)]).toEqual([(opened?.info.capability ?? 0) >= 80 ? precision : "highest", "highest"]);
    expect(result.metrics?.test?.acc).toBeGreaterThan(0.85);
  });

  describe.skipIf(REAL_GPU)("when the device is small", () => {
    it("fails the job with advice", async () => {
      opened?.memory.releaseIdle();
      vi.stubEnv("SIMULATED_GPU_BYTES", "1000");
      const failure = trained(graph, on({}, { backend: "cuda", placement: "device" }));
      await expect(failure).rejects.toMatchObject({
        code: "out-of-device-memory",
        message: expect.stringContaining("batchSize"),
      });
    });
  });
}, CUDA_BACKENDS);
