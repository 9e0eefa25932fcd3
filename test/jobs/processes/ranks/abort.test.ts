// What the worker hears when a sum through NCCL cannot end, on the simulated GPUs.
import { afterEach, describe, expect, it, vi } from "vitest";
import type { JobMessage, JobStart } from "../../../../src/jobs/processes/messages.js";
import { RankGroup } from "../../../../src/jobs/processes/ranks/group.js";
import { newFolder } from "../../../datasets/uploads.js";
import { hasMpi } from "../../../engine/ranks/launch.js";
import { simulatedGpu } from "../../../native/simulated-gpu.js";
import { communities, specOf } from "../../runs/in-process.js";

const ENTRY = new URL("../../fakes/stuck-gpu-rank.mjs", import.meta.url);

/** Under an operator's launcher, so that each rank finds its own GPU. */
async function runToItsEnd(settings: Record<string, string>, tags = {}) {
  const environment = { ...simulatedGpu(), SIMULATED_GPU_COUNT: "2", NODEWISE_MPI_LAUNCHER: "mpiexec", ...settings };
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  const dataset = await communities();
  const spec = specOf(dataset, {
    sampler: { kind: "neighbor", fanouts: [2, 2], batchSize: 8 },
    stop: { steps: 5 },
    runtime: { backend: "cuda", ranks: 2, threads: 1 },
  });
  const folders = { datasetFolder: dataset.folder, outputFolder: newFolder(), scratchFolder: newFolder() };
  const log: string[] = [];
  const messages: JobMessage[] = [];
  const group = new RankGroup(ENTRY, { warn: (_, text) => log.push(text) }, (message) => messages.push(message));
  const files = { ...folders, hardware: { name: "cuda" } };
  group.send({ kind: "start", spec: { ...spec, tags }, files } as JobStart);
  const how = await group.ended;
  // With no result, the worker counts a crash and goes on from the checkpoint.
  expect(messages.filter(({ kind }) => kind !== "news" && kind !== "unsaved")).toEqual([]);
  return { how, log };
}

describe.skipIf(!hasMpi || !simulatedGpu())("a sum through NCCL", () => {
  afterEach(() => vi.unstubAllEnvs());

  it("is aborted when a rank never comes, and that rank is named", async () => {
    const { how, log } = await runToItsEnd({ NODEWISE_RANK_TIMEOUT: "5" }, { culprit: "1" });
    expect(how).toMatch(/^Its rank 1 \(process \d+ on .*\) stalled, and kept the others waiting for 5 s/);
    expect(log).toContain("The simulated NCCL aborted rank 0");
  });

  it("is aborted when a link breaks, with the way out", async () => {
    const { how, log } = await runToItsEnd({ SIMULATED_NCCL_BROKEN: "2" });
    expect(how).toMatch(/aborted NCCL's communicator\. On rank \d: NCCL could not finish a sum.*NODEWISE_NCCL=off/);
    expect(log.join()).toContain("The simulated NCCL aborted");
  });
});
