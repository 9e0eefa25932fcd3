import { afterEach, expect, it, vi } from "vitest";
import { mpiStatus } from "../../../../src/jobs/processes/ranks/launcher.js";

afterEach(() => void vi.unstubAllEnvs());

const LAUNCHER = { NODEWISE_MPI_LAUNCHER: process.execPath };

it.each([
  [{ PATH: "/nowhere" }, "apt install mpich libmpich-dev", false],
  [{ ...LAUNCHER, MPICXX: "/nowhere/mpicxx" }, "apt install mpich libmpich-dev", true],
  [{ NODEWISE_MPI_LAUNCHER: "/nowhere/srun --mpi=pmi2" }, "Correct NODEWISE_MPI_LAUNCHER", true],
  [{ ...LAUNCHER, NODEWISE_MPI_HOSTFILE: "/nowhere/hosts" }, "NODEWISE_MPI_HOSTFILE names no file", true],
  [{ ...LAUNCHER, NODEWISE_RANK_TIMEOUT: "10m" }, 'NODEWISE_RANK_TIMEOUT is "10m"', true],
])("says why ranks cannot start with %o", async (settings, reason, external) => {
  for (const [name, value] of Object.entries<string>(settings)) vi.stubEnv(name, value);
  expect(await mpiStatus()).toEqual({ available: false, reason: expect.stringContaining(reason), external });
});
