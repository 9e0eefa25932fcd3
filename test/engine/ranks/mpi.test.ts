import { describe, expect, it } from "vitest";
import { findProgram } from "../../../src/engine/native/mpi-build.js";
import { hasMpi, runRanks, TCP_ONLY } from "./launch.js";

interface Seen {
  doubles: number[];
  digest: string;
  error: number;
  uneven: number[][][];
  bytesSent: number;
  tcpBytes: number;
}

const SCRIPT = new URL("./collectives.mjs", import.meta.url);
const length = 300_001;

function expectAgreement(all: Seen[]): void {
  const size = all.length;
  const rankSum = (size * (size - 1)) / 2;
  for (const [rank, seen] of all.entries()) {
    expect(seen.doubles).toEqual([-1, size * 2 ** 40 + rankSum, -1]);
    expect(seen.digest).toBe(all[0].digest);
    expect(seen.error).toBeLessThan(1e-6);
    expect(seen.uneven).toEqual(Array(3).fill(all.map((_, from) => Array(rank).fill(10 * from + rank))));
    expect(seen.bytesSent).toBe(8 + 4 * length * size + (1 + 4 + 8) * (rankSum - rank));
  }
}

describe.skipIf(!hasMpi)("ranks on MPI", () => {
  it("sum to the same bits on every rank and in every run, and exchange arrays of any type and length", async () => {
    const first = await runRanks<Seen>(SCRIPT, 3, { length });
    expectAgreement(first);
    expect(await runRanks(SCRIPT, 3, { length })).toEqual(first);
  });

  it.skipIf(!findProgram("ss"))("do so over TCP", async () => {
    const all = await runRanks<Seen>(SCRIPT, 2, { length, countTcp: true }, TCP_ONLY);
    expectAgreement(all);
    for (const { tcpBytes } of all) expect(tcpBytes).toBeGreaterThanOrEqual(2 * 4 * length);
  });
});
