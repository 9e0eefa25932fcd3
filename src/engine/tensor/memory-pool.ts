// Memory handed out from a few large slabs. Each step reuses the addresses of the one before, and asks the system for nothing.
import type { Place, Region } from "../native/binding.js";

export interface Allocation extends Place {
  free(): void;
}

export interface Slab {
  region: Region;
  bytes: number;
}

interface Gap {
  offset: number;
  bytes: number;
}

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

export class MemoryPool {
  liveBytes = 0;
  peakBytes = 0;
  private slabs: (Slab & { gaps: Gaps; users: number })[] = [];

  constructor(
    private readonly alignment: number,
    private readonly grow: (leastBytes: number) => Slab,
  ) {}

  allocate(size: number): Allocation {
    const bytes = Math.max(1, Math.ceil(size / this.alignment)) * this.alignment;
    for (let i = 0; ; i++) {
      const slab = this.slabs[i] ?? this.addSlab(bytes);
      const offset = slab.gaps.take(bytes);
      if (offset === undefined) continue;
      slab.users++;
      this.liveBytes += bytes;
      this.peakBytes = Math.max(this.peakBytes, this.liveBytes);
      const free = (): void => {
        slab.users--;
        this.liveBytes -= bytes;
        slab.gaps.give(offset, bytes);
      };
      return { region: slab.region, offset, free };
    }
  }

  /** Gives up the slabs that hold nothing. */
  takeIdle(): Slab[] {
    const idle = this.slabs.filter(({ users }) => users === 0);
    this.slabs = this.slabs.filter(({ users }) => users > 0);
    return idle;
  }

  private addSlab(leastBytes: number): Slab & { gaps: Gaps; users: number } {
    const grown = this.grow(leastBytes);
    const slab = { ...grown, gaps: new Gaps(grown.bytes), users: 0 };
    this.slabs.push(slab);
    return slab;
  }
}
