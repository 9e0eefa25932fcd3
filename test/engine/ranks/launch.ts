import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { launchCommand, mpiStatus } from "../../../src/jobs/processes/ranks/launcher.js";

export const hasMpi = (await mpiStatus()).available;

/** Keeps ranks off shared memory and on loopback: MPICH over UCX or libfabric, and Open MPI. */
export const TCP_ONLY = {
  MPIR_CVAR_NOLOCAL: "1",
  UCX_TLS: "tcp,self",
  UCX_NET_DEVICES: "lo",
  FI_PROVIDER: "tcp",
  FI_TCP_IFACE: "lo",
  OMPI_MCA_pml: "ob1",
  OMPI_MCA_btl: "tcp,self",
  OMPI_MCA_btl_tcp_if_include: "lo",
};

const RANK = fileURLToPath(new URL("./rank.mjs", import.meta.url));

/** Calls the default export of `script`, an .mjs file, with (ranks, input) in `count` ranks. Gives each one's result. */
export async function runRanks<Result>(script: URL, count: number, input: unknown = null, env = {}): Promise<Result[]> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-test-"));
  try {
    fs.writeFileSync(path.join(folder, "input"), JSON.stringify(input));
    const command = launchCommand(count, [RANK, script.href, folder]);
    const options = { env: { ...command.env, ...process.env, ...env }, timeout: 100_000 };
    await promisify(execFile)(command.file, command.args, options);
    return Array.from({ length: count }, (_, rank) =>
      JSON.parse(fs.readFileSync(path.join(folder, `${rank}`), "utf8")),
    );
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
