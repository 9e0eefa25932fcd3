// The cpu backend's tensor memory: a pool of huge pages, and files for what would outgrow it in inference.
import { randomUUID } from "node:crypto";
import path from "node:path";
import { memoryBytes } from "../../native/addon.js";
import type { Addon } from "../../native/binding.js";
import { type Allocation, MemoryPool, type Slab } from "../memory-pool.js";

const ALIGNMENT = 64;
const POISONED_MARGIN = 64 * ALIGNMENT;
/** Address space, not memory: only the pages that tensors have reached are resident. */
const SLAB_BYTES = 2 ** 32;
/** While spilling, a large tensor that would take the total past this goes to a file. */
const BUDGET_BYTES = 768 * 2 ** 20;
const SMALLEST_SPILL = 32 * 2 ** 20;

/** Halves the reservation while the system refuses it, as it does under a limit on address space. */
function reserve(addon: Addon, least: number, bytes = Math.max(least, SLAB_BYTES)): Slab {
  try {
    return { region: addon.reserve({ bytes }), bytes };
  } catch (error) {
    if (bytes === least) throw error;
    return reserve(addon, least, Math.max(least, Math.floor(bytes / 2)));
  }
}

export class Arena extends MemoryPool {
  /** Set while tensors may be spilled. A freed file is kept for the next tensor: the system must zero a new one. */
  private spill?: { folder: string; idle: Slab[] };

  constructor(private readonly addon: Addon) {
    super(ALIGNMENT, (least) => reserve(addon, least));
  }

  override allocate(bytes: number): Allocation {
    const { spill } = this;
    if (!spill || bytes < SMALLEST_SPILL || this.liveBytes + bytes <= BUDGET_BYTES) return this.pooled(bytes);
    const fits = spill.idle.findIndex((idle) => idle.bytes >= bytes);
    const file = fits < 0 ? this.newFile(spill.folder, bytes) : spill.idle.splice(fits, 1)[0];
    const free = (): void => void (this.spill ? this.spill.idle.push(file) : this.addon.unmap(file));
    return { region: file.region, offset: 0, free };
  }

  /** Runs `work`, during which large tensors may go to files in `folder`. */
  spilling<T>(folder: string | undefined, work: () => T): T {
    if (!folder || this.spill) return work();
    const idle: Slab[] = [];
    this.spill = { folder, idle };
    try {
      return work();
    } finally {
      this.spill = undefined;
      for (const file of idle) this.addon.unmap(file);
    }
  }

  /** AddressSanitizer sees a slab as one object, so it is told of a margin after each tensor, and of each that is freed. */
  private pooled(usable: number): Allocation {
    const { poison } = this.addon;
    if (!poison) return super.allocate(usable);
    const bytes = Math.ceil(usable / ALIGNMENT) * ALIGNMENT + POISONED_MARGIN;
    const { region, offset, free } = super.allocate(bytes);
    poison({ region, offset, bytes, usable });
    return {
      region,
      offset,
      free() {
        poison({ region, offset, bytes, usable: 0 });
        free();
      },
    };
  }

  private newFile(folder: string, bytes: number): Slab {
    return { bytes, region: this.addon.mapScratch({ file: path.join(folder, randomUUID()), bytes, memoryBytes }) };
  }
}
