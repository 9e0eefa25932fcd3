import os from "node:os";
import { expect, it, onTestFinished, vi } from "vitest";
import { type AllocatedJob, shareOf } from "../../../src/jobs/worker/dispatcher.js";

it("shares the cores among the jobs on the CPU, and leaves a job the memory that no other holds", () => {
  const cores = vi.spyOn(os, "availableParallelism").mockReturnValue(8);
  onTestFinished(() => cores.mockRestore());
  const holding = (memoryBytes: number, ...gpus: number[]) => ({ holds: { gpus, memoryBytes } }) as AllocatedJob;
  const search = holding(10);
  expect(shareOf(search, [search], 100)).toEqual({ cores: 8, memoryBytes: 100 });
  expect(shareOf(search, [holding(20), search, holding(30, 0)], 100)).toEqual({ cores: 4, memoryBytes: 50 });
});
