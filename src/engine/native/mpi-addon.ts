import os from "node:os";
import type { NumberArray } from "../storage/arrays.js";
import { mpiAddonPath } from "./mpi-build.js";

export interface RankPlace {
  rank: number;
  size: number;
  /** Among the ranks on this host. */
  localRank: number;
  localSize: number;
}

/** native/mpi/addon.cc. Every call is collective, and lists have an item for each rank. */
export interface MpiAddon {
  join(args: object): RankPlace;
  sum(args: { values: Float32Array | Float64Array }): void;
  exchangeLengths(args: { outgoing: Float64Array; incoming: Float64Array }): void;
  /** Leaves this rank's own item alone. */
  exchange(args: { outgoing: NumberArray[]; incoming: NumberArray[] }): void;
  leave(args: object): void;
}

/** Throws unless it has been built. */
export function loadMpiAddon(): MpiAddon {
  const module = { exports: {} };
  // Open MPI's plug-ins look for its library's symbols among the global ones.
  const { RTLD_LAZY, RTLD_GLOBAL } = os.constants.dlopen;
  process.dlopen(module, mpiAddonPath(), RTLD_LAZY | RTLD_GLOBAL);
  return module.exports as MpiAddon;
}
