// Pools of device and pinned memory. Kernels run in order, so what one has been given may be freed as soon as it is queued.
import { Problem } from "../../../spec/problem.js";
import type { Region } from "../../native/binding.js";
import { outOfDeviceMemory } from "../../native/cuda-addon.js";
import type { CudaAddon } from "../../native/cuda-binding.js";
import { type Allocation, MemoryPool, type Slab } from "../memory-pool.js";

const ALIGNMENT = 256;
const MEBIBYTE = 2 ** 20;
const SMALLEST_SLAB = 16 * MEBIBYTE;
/** Batches vary in size, so a slab leaves up to this much room for the next, larger tensor. */
const HEADROOM = 256 * MEBIBYTE;

const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e6).toLocaleString("en")} MB`;

export class DeviceMemory {
  readonly tensors = this.pool(false);
  /** Indices and intermediate results. */
  readonly arrays = this.pool(false);
  /** Of batches that are drawn on the device. Two streams use these, so they are freed only after a wait. */
  readonly drawn = this.pool(false);
  readonly pinned = this.pool(true);
  /** The host writes these itself, so they are freed only after a wait. */
  readonly staging = this.pool(true);
  /** While set, what finds no room on the device goes to pinned memory, where kernels can still reach it. */
  spills = false;

  constructor(private readonly addon: CudaAddon) {}

  allocate(pool: MemoryPool, bytes: number): Allocation {
    try {
      return pool.allocate(bytes);
    } catch (error) {
      if (!this.spills || !(error instanceof Problem)) throw error;
      return this.pinned.allocate(bytes);
    }
  }

  /** Memory of its own, for a large table that stays for the whole job. */
  dedicated(bytes: number, pinned: boolean): Allocation {
    const region = this.claim(Math.max(bytes, 1), pinned);
    return { region, offset: 0, free: () => this.addon.release({ region }) };
  }

  releaseIdle(): void {
    for (const pool of [this.tensors, this.arrays, this.drawn, this.pinned, this.staging])
      for (const slab of pool.takeIdle()) this.addon.release(slab);
  }

  private pool(pinned: boolean): MemoryPool {
    return new MemoryPool(ALIGNMENT, (least): Slab => {
      const bytes = Math.max(SMALLEST_SLAB, least + Math.min(least, HEADROOM));
      const region = this.addon.allocate({ bytes, pinned });
      return region ? { region, bytes } : { region: this.claim(least, pinned), bytes: least };
    });
  }

  private claim(bytes: number, pinned: boolean): Region {
    let region = this.addon.allocate({ bytes, pinned });
    if (!region) this.releaseIdle();
    region ??= this.addon.allocate({ bytes, pinned });
    if (region) return region;
    if (!pinned)
      throw outOfDeviceMemory(
        `${megabytes(bytes)} more were needed, and ${megabytes(this.addon.freeBytes({}))} are free`,
      );
    const advice = 'Set runtime.placement to "host". If it is, lower model.hidden or use the cpu backend.';
    throw new Problem(422, "out-of-pinned-memory", `${megabytes(bytes)} of host memory could not be pinned. ${advice}`);
  }
}
