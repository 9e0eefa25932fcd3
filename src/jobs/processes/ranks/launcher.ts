// The command that starts a job's ranks. Only the operator's environment has a say in it.
import fs from "node:fs";
import { buildMpiAddon, findProgram, INSTALL_MPI } from "../../../engine/native/mpi-build.js";
import { patienceFault } from "./watch.js";

export interface MpiStatus {
  available: boolean;
  reason?: string;
  /** The operator has configured a launcher or a host file, so ranks may run on other machines. */
  external: boolean;
}

/** MPICH binds no rank and counts no slots. These make Open MPI 4 (OMPI) and 5 (PRTE) do likewise. */
const OPEN_MPI_DEFAULTS = {
  OMPI_MCA_hwloc_base_binding_policy: "none",
  OMPI_MCA_rmaps_base_oversubscribe: "1",
  PRTE_MCA_hwloc_default_binding_policy: "none",
  PRTE_MCA_rmaps_default_mapping_policy: "slot:oversubscribe",
};

/** Otherwise UCX, under either MPI, rewrites the code of `mmap` as it loads, while Node's threads may be running it. */
const UCX_DEFAULTS = { UCX_MEM_EVENTS: "no" };

const launcherWords = (): string[] => (process.env.NODEWISE_MPI_LAUNCHER?.trim() || "mpiexec").split(/\s+/);

export const isExternal = (): boolean =>
  Boolean(process.env.NODEWISE_MPI_LAUNCHER?.trim() || process.env.NODEWISE_MPI_HOSTFILE);

/** What runs this Node with `nodeArgs` as `count` ranks. `env` holds defaults, for the environment to override. */
export function launchCommand(count: number, nodeArgs: string[]): { file: string; args: string[]; env: object } {
  const [file, ...options] = launcherWords();
  const hostFile = process.env.NODEWISE_MPI_HOSTFILE;
  // The one spelling that MPICH, Open MPI and Intel MPI all take.
  const hosts = hostFile ? ["-machinefile", hostFile] : [];
  const args = [...options, ...hosts, "-n", String(count), process.execPath, ...nodeArgs];
  return { file, args, env: { ...OPEN_MPI_DEFAULTS, ...UCX_DEFAULTS } };
}

function launcherFault(): string | undefined {
  const { NODEWISE_MPI_LAUNCHER: named, NODEWISE_MPI_HOSTFILE: hostFile } = process.env;
  const [file] = launcherWords();
  if (!findProgram(file)) {
    const advice = named ? "Correct NODEWISE_MPI_LAUNCHER, then restart." : INSTALL_MPI;
    return `MPI cannot be used: its launcher, "${file}", was not found. ${advice}`;
  }
  if (hostFile && !fs.existsSync(hostFile)) return "NODEWISE_MPI_HOSTFILE names no file. Correct it, or unset it.";
  return undefined;
}

/** Whether this machine can start ranks. Builds the addon if need be. */
export async function mpiStatus(): Promise<MpiStatus> {
  const reason = launcherFault() ?? patienceFault() ?? (await buildMpiAddon()).reason;
  return { available: !reason, ...(reason && { reason }), external: isExternal() };
}
