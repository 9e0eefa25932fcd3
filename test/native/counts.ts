import { loadCudaAddon } from "../../src/engine/native/cuda-addon.js";

/** What the simulated GPU has been asked to do. */
export interface Counts {
  /** Kernels, products, scans, sorts, fills, and copies within the device. */
  launches: number;
  /** The same launches, by kernel. */
  byName: Record<string, number>;
  /** Copies to or from the host. */
  transfers: number;
  /** Synchronisations, copies of pageable memory, and frees. */
  waits: number;
  /** Of device or pinned memory, from the runtime. */
  allocations: number;
  /** Spent running queued work. The rest of a step's time is the host's. */
  deviceSeconds: number;
}

const simulation = (): { takeCounts?(): Counts } => loadCudaAddon() as object;

/** A real GPU does not count. */
export const canCount = (): boolean => simulation().takeCounts !== undefined;

/** Since the last call. */
export function takeCounts(): Counts {
  const counts = simulation().takeCounts?.();
  if (!counts) throw new Error("Only the simulated GPU counts its launches.");
  return counts;
}
