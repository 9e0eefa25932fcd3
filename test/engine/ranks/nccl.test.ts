// Ranks on simulated GPUs, whose gradients the stand-in for NCCL sums.
import { beforeAll, describe, expect, it } from "vitest";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import type { JobResult } from "../../../src/spec/job-result.js";
import { newFolder } from "../../datasets/uploads.js";
import { communities, specOf } from "../../jobs/runs/in-process.js";
import { simulatedGpu } from "../../native/simulated-gpu.js";
import { expectWithin } from "../closeness.js";
import { hasMpi, runRanks } from "./launch.js";

interface Report {
  result: JobResult;
  log: string[];
  calls: [kind: "nccl" | "mpi" | "exchange" | "tally", values: number][];
  modelFile: string;
}

interface Case {
  request?: Partial<TrainRequest>;
  /** Added to each rank's. */
  environments?: Record<string, string>[];
  allReduce: JobResult["allReduce"];
  says?: RegExp;
}

const RANKS = 3;
const shown = (...gpus: string[]) => gpus.map((gpu) => ({ CUDA_VISIBLE_DEVICES: gpu }));
const BY_NCCL = { allReduce: "nccl", says: /^NCCL [\d.]+ sums the gradients/ } as const;
const CASES: Record<string, Case> = {
  "a GPU each": BY_NCCL,
  "embeddings and accumulation": {
    ...BY_NCCL,
    request: { features: { columns: [], embedding: 4 }, optimizer: { accumulate: 2 } },
  },
  "a shared GPU": { allReduce: "mpi", environments: shown("4", "5", "4"), says: /Ranks 0 and 2 share a GPU/ },
  "no NCCL on one rank": {
    allReduce: "mpi",
    environments: [{}, { NODEWISE_NCCL: "no-nccl.so" }, {}],
    says: /On rank 1: NCCL could not be loaded \(no-nccl\.so.*NODEWISE_NCCL/,
  },
  "NCCL turned off": { allReduce: "mpi", environments: [{ NODEWISE_NCCL: "off" }], says: /NODEWISE_NCCL is "off"/ },
  "ranks that cannot connect": {
    allReduce: "mpi",
    environments: Array(RANKS).fill({ SIMULATED_NCCL_BROKEN: "join" }),
    says: /NCCL could not connect the ranks/,
  },
  "no GPU": { allReduce: "mpi", request: { runtime: { backend: "cpu" } } },
};

describe.skipIf(!hasMpi || !simulatedGpu())("several ranks", () => {
  const reports = new Map<number, Report[]>();

  beforeAll(async () => {
    const dataset = await communities();
    for (const ranks of [1, RANKS]) {
      const jobs = Object.values(CASES).map(({ request, environments = [] }) => ({
        datasetFolder: dataset.folder,
        // As a launcher does that shows each rank one GPU, which is then its number 0.
        environments: shown("0", "1", "2").map((gpu, rank) => ({ ...gpu, ...environments[rank] })),
        // An epoch's last batch has one node, so two ranks have no gradient in step 3.
        spec: specOf(dataset, {
          split: { train: { count: 65 } },
          model: { hidden: 16, dropout: 0 },
          sampler: { kind: "neighbor", fanouts: [3, 3], batchSize: 32 },
          stop: { steps: 5 },
          checkpoint: { keep: "last" },
          logEvery: 1,
          ...request,
          runtime: { backend: "cuda", threads: 1, ranks, ...request?.runtime },
        }),
      }));
      const script = new URL("./counted-jobs.mjs", import.meta.url);
      const [first] = await runRanks<Report[]>(script, ranks, { jobs, folder: newFolder() }, simulatedGpu());
      reports.set(ranks, first);
    }
  });

  describe.each(Object.entries(CASES).map(([name, given], index) => ({ name, index, ...given })))(
    "with $name",
    ({ index, request, allReduce, says }) => {
      const reportOf = (ranks: number): Report => reports.get(ranks)?.[index] ?? expect.fail("The job was not run.");

      it("end with one rank's weights", () => {
        const [expected, found] = [1, RANKS].map((ranks) => readTensorFile(reportOf(ranks).modelFile).tensors);
        expect(Object.keys(found)).toEqual(Object.keys(expected));
        for (const [name, { values }] of Object.entries(expected)) expectWithin(found[name].values, values, 1e-4, name);
      });

      it("say what summed the gradients, and why", () => {
        const { result, log } = reportOf(RANKS);
        expect(result.allReduce).toBe(allReduce);
        if (says) expect(log).toContainEqual(expect.stringMatching(says));
        expect(reportOf(1).result.allReduce).toBeUndefined();
      });

      it("send the weights' gradients in one call a step, and the embeddings' rows in one", () => {
        const { calls } = reportOf(RANKS);
        // The output layer alone has 16 x 3 weights twice. What else is summed is a few counts.
        const large = calls.filter(([kind, values]) => kind !== "exchange" && values >= 96);
        expect(large.map(([kind]) => kind)).toEqual([allReduce]);
        expect(calls.filter(([kind]) => kind === "mpi")).toHaveLength(1);
        expect(calls.filter(([kind]) => kind === "exchange")).toHaveLength(request?.features ? 1 : 0);
      });
    },
  );
});
