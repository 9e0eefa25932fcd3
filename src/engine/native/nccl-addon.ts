// The cuda addon's calls of NCCL. A process has at most one communicator, on the GPU that is open.
import type { Matrix } from "./binding.js";
import { loadCudaAddon } from "./cuda-addon.js";

export interface NcclAddon {
  /** `library` is a path, or a name for the loader. Returns its version, as 22809 for 2.28.9. */
  loadNccl(args: { library: string }): number;
  /** Unlike a GPU's number, it is the same in all the processes of a host. */
  busId(args: { device: number }): string;
  ncclUniqueId(args: object): Uint8Array;
  /** Waits for all ranks. */
  ncclJoin(args: { id: Uint8Array; rank: number; size: number }): void;
  /** Sums in place, after the queued kernels. Returns whether that was done within `seconds`. */
  ncclSum(args: { values: Matrix; seconds: number }): boolean;
  ncclAbort(args: object): void;
}

export const ncclAddon = (): NcclAddon => loadCudaAddon() as unknown as NcclAddon;

/** Returns its version. */
export function loadNccl(): string {
  const library = process.env.NODEWISE_NCCL || "libnccl.so.2";
  if (library === "off") throw new Error('NODEWISE_NCCL is "off".');
  // By default NCCL opens its links at the first sum, when it is too late to fall back on MPI.
  process.env.NCCL_RUNTIME_CONNECT ??= "0";
  try {
    const code = ncclAddon().loadNccl({ library });
    return [Math.floor(code / 10_000), Math.floor(code / 100) % 100, code % 100].join(".");
  } catch (error) {
    const advice = "Install it, or set NODEWISE_NCCL to the library's path.";
    throw new Error(`NCCL could not be loaded (${(error as Error).message}). ${advice}`);
  }
}
