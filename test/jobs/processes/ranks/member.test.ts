import { expect, it } from "vitest";
import { launchFault, shareOfHost } from "../../../../src/jobs/processes/ranks/member.js";

it("gives a rank beside the worker the GPU that was allocated to it", () => {
  const place = { rank: 1, size: 2, localRank: 0, localSize: 1 };
  expect(shareOfHost(place, false, { name: "cuda", devices: [3, 5] }, 9)).toMatchObject({
    threads: 4,
    hardware: { device: 5 },
  });
});

it("gives a rank under the operator's launcher a GPU and cores by its place on its host", () => {
  const place = { rank: 6, size: 8, localRank: 2, localSize: 4 };
  expect(shareOfHost(place, true, { name: "cuda" }, 16)).toEqual({ threads: 4, hardware: { name: "cuda", device: 2 } });
  expect(shareOfHost(place, true, { name: "cpu" }, 2)).toEqual({ threads: 1, hardware: { name: "cpu" } });
});

it("names Ubuntu's MPICH only when a rank finds itself alone", () => {
  const launched = { rank: 1, size: 2 };
  expect(launchFault(launched, launched)).toBeUndefined();
  expect(launchFault({ rank: 0, size: 1 }, launched)).toMatch(/process 1 of 2 rank 0 of 1.*Ubuntu 24\.04.*Open MPI/);
  expect(launchFault({ rank: 1, size: 4 }, launched)).not.toContain("Ubuntu");
});

it.each([
  { shown: 1, localRank: 3, device: 0 },
  { shown: 2, localRank: 3, device: 1 },
  { shown: 8, localRank: 3, device: 3 },
])("gives local rank $localRank GPU $device when the launcher shows it $shown", ({ shown, localRank, device }) => {
  const place = { rank: 7, size: 8, localRank, localSize: 4 };
  expect(shareOfHost(place, true, { name: "cuda" }, 16, shown).hardware).toEqual({ name: "cuda", device });
});
