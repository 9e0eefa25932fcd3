// The recipe of the mpi addon, which is built against the MPI that is installed.
import fs from "node:fs";
import path from "node:path";
import { LINK_FLAGS } from "./build.js";
import { announcing, compile, explainFailure, type Recipe, sourcesIn, targetOf } from "./compile.js";

export const INSTALL_MPI =
  "Install an MPI (Debian: apt install mpich libmpich-dev; macOS: brew install mpich), then restart.";

/** The file that a command stands for. */
export function findProgram(command: string): string | undefined {
  const folders = command.includes(path.sep) ? [""] : (process.env.PATH ?? "").split(path.delimiter);
  return folders.map((folder) => path.resolve(folder, command)).find((file) => fs.existsSync(file));
}

const wrapperName = (): string => process.env.MPICXX || "mpicxx";
const findMpiWrapper = (): string | undefined => findProgram(wrapperName());

function recipe(): Recipe {
  const wrapper = findMpiWrapper();
  // MPIs differ in their binary interface. This flag gives each its own addon.
  const which = `-DBUILT_WITH=${wrapper && fs.realpathSync(wrapper)}`;
  const flags = ["-std=c++17", "-O1", "-fPIC", "-fvisibility=hidden", which];
  return {
    name: "nodewise-mpi",
    compiler: wrapper ?? wrapperName(),
    units: sourcesIn("mpi").map((source) => ({ source, flags })),
    linkFlags: LINK_FLAGS,
  };
}

export const mpiAddonPath = (): string => process.env.NODEWISE_MPI_ADDON || targetOf(recipe());

/** Builds the addon unless it is there. `reason` says why that was not possible. */
export async function buildMpiAddon(onCompile = announcing("the MPI addon")): Promise<{ reason?: string }> {
  if (fs.existsSync(mpiAddonPath())) return {};
  if (process.env.NODEWISE_MPI_ADDON) return { reason: "NODEWISE_MPI_ADDON names no file. Correct it, or unset it." };
  const own = recipe();
  if (findMpiWrapper()) onCompile();
  try {
    await compile(own);
    return {};
  } catch (error) {
    const missing = `its compiler wrapper, "${own.compiler}", was not found.`;
    return { reason: `MPI cannot be used: ${explainFailure(own, error, missing).trim()} ${INSTALL_MPI}` };
  }
}
