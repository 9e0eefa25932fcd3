import fs from "node:fs";
import { afterEach, describe, expect, it, vi } from "vitest";
import type { CudaStatus } from "../../../src/engine/tensor/availability.js";
import { ENTRIES } from "../../../src/jobs/processes/child.js";
import { Machine } from "../../../src/jobs/worker/hardware/machine.js";
import { silent } from "../../db/databases.js";
import { faultyCublas } from "../../native/faulty-cublas.js";
import { simulatedGpu } from "../../native/simulated-gpu.js";

const simulation = simulatedGpu();

afterEach(() => void vi.unstubAllEnvs());

function probe(settings: Record<string, string>, limitMs?: number): Promise<CudaStatus> {
  for (const [name, value] of Object.entries({ ...simulation, ...settings })) vi.stubEnv(name, value);
  return new Machine(ENTRIES.probe, silent, limitMs).cuda();
}

it.skipIf(fs.existsSync("/dev/nvidiactl"))("starts no process where there is no driver", async () => {
  vi.stubEnv("NODEWISE_CUDA_ADDON", undefined);
  const status = await new Machine(new URL("file:///no-such-probe.js"), silent).cuda();
  expect(status).toMatchObject({ cause: "absent", reason: expect.stringContaining("No NVIDIA driver") });
});

describe.skipIf(!simulation)("the reason why cuda is not available", () => {
  it("is that there is no GPU", async () => {
    const status = await probe({ SIMULATED_GPU_COUNT: "0" });
    expect(status).toMatchObject({ cause: "absent", reason: expect.stringContaining("finds no GPU"), gpus: [] });
  });

  it("is that cuBLAS is missing", async () => {
    const { reason, cause } = await probe({ NODEWISE_CUBLAS: "/no-such-cublas.so" });
    expect(reason).toMatch(/cuBLAS could not be loaded.*NODEWISE_CUBLAS/);
    expect(cause).toBeUndefined();
  });

  it("names the kernel in which the self-test crashed", async () => {
    const { reason, cause } = await probe({ NODEWISE_CUBLAS: await faultyCublas(), FAULTY_CUBLAS_CRASH: "1" });
    expect(reason).toContain("self-test of linearSum: its process exited with code 70");
    expect(cause).toBe("faulty");
  });

  it("is that the probe ran out of time", async () => {
    expect((await probe({}, 1)).reason).toContain("no answer within 0.001 s");
  });
});
