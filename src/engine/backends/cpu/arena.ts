// Tensor memory. Each step reuses the addresses of the one before, so it takes no page fault and no system call.
import { randomUUID } from "node:crypto";
import path from "node:path";
import { memoryBytes } from "../../native/addon.js";
import type { Addon, Region } from "../../native/binding.js";

export interface Allocation {
  region: Region;
  offset: number;
  free(): void;
}

interface Gap {
  offset: number;
  bytes: number;
}

interface SpillFile {
  region: Region;
  bytes: number;
}

const ALIGNMENT = 64;
/** Address space, not memory: only the pages that tensors have reached are resident. */
const SLAB_BYTES = 2 ** 32;
/** While spilling, a large tensor that would take the total past this goes to a file. */
const BUDGET_BYTES = 768 * 2 ** 20;
const SMALLEST_SPILL = 32 * 2 ** 20;

/** First fit by address, which keeps the resident part close to the most that was ever live. */
export class Gaps {
  private readonly gaps: Gap[];

  constructor(bytes: number) {
    this.gaps = [{ offset: 0, bytes }];
  }

  take(bytes: number): number | undefined {
    const index = this.gaps.findIndex((gap) => gap.bytes >= bytes);
    if (index < 0) return undefined;
    const gap = this.gaps[index];
    gap.offset += bytes;
    gap.bytes -= bytes;
    if (gap.bytes === 0) this.gaps.splice(index, 1);
    return gap.offset - bytes;
  }

  give(offset: number, bytes: number): void {
    const { gaps } = this;
    let index = 0;
    while (index < gaps.length && gaps[index].offset < offset) index++;
    gaps.splice(index, 0, { offset, bytes });
    for (const at of [index, index - 1]) {
      if (at >= 0 && at + 1 < gaps.length && gaps[at].offset + gaps[at].bytes === gaps[at + 1].offset) {
        gaps[at].bytes += gaps.splice(at + 1, 1)[0].bytes;
      }
    }
  }
}

export class Arena {
  liveBytes = 0;
  peakBytes = 0;
  /** Set while tensors may be spilled. A freed file is kept for the next tensor: the system must zero a new one. */
  private spill?: { folder: string; idle: SpillFile[] };
  private readonly slabs: { region: Region; gaps: Gaps }[] = [];

  constructor(private readonly addon: Addon) {}

  allocate(size: number): Allocation {
    const bytes = Math.max(1, Math.ceil(size / ALIGNMENT)) * ALIGNMENT;
    const { spill } = this;
    if (spill && bytes >= SMALLEST_SPILL && this.liveBytes + bytes > BUDGET_BYTES) {
      const fits = spill.idle.findIndex((idle) => idle.bytes >= bytes);
      const file = fits < 0 ? this.newFile(spill.folder, bytes) : spill.idle.splice(fits, 1)[0];
      const free = (): void => void (this.spill ? this.spill.idle.push(file) : this.addon.unmap(file));
      return { region: file.region, offset: 0, free };
    }
    for (const { region, gaps } of this.slabs) {
      const offset = gaps.take(bytes);
      if (offset === undefined) continue;
      this.liveBytes += bytes;
      this.peakBytes = Math.max(this.peakBytes, this.liveBytes);
      const free = (): void => {
        this.liveBytes -= bytes;
        gaps.give(offset, bytes);
      };
      return { region, offset, free };
    }
    this.addSlab(bytes);
    return this.allocate(size);
  }

  /** Runs `work`, during which large tensors may go to files in `folder`. */
  spilling<T>(folder: string | undefined, work: () => T): T {
    if (!folder || this.spill) return work();
    const idle: SpillFile[] = [];
    this.spill = { folder, idle };
    try {
      return work();
    } finally {
      this.spill = undefined;
      for (const file of idle) this.addon.unmap(file);
    }
  }

  private newFile(folder: string, bytes: number): SpillFile {
    return { bytes, region: this.addon.mapScratch({ file: path.join(folder, randomUUID()), bytes, memoryBytes }) };
  }

  /** Halves the reservation while the system refuses it, as it does under a limit on address space. */
  private addSlab(least: number, bytes = Math.max(least, SLAB_BYTES)): void {
    try {
      this.slabs.push({ region: this.addon.reserve({ bytes }), gaps: new Gaps(bytes) });
    } catch (error) {
      if (bytes === least) throw error;
      this.addSlab(least, Math.max(least, Math.floor(bytes / 2)));
    }
  }
}
