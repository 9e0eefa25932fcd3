// The device's copies of host arrays, and what has been derived from arrays. Nothing tells us when a host array dies, so
// the least recently used make way, and are made again if need be.
import { sameTraits } from "../operands.js";
import type { DeviceArray } from "./device-array.js";

interface Entry {
  /** What it was made from, besides its key. */
  traits: unknown[];
  /** Empty once freed. */
  arrays: readonly DeviceArray[];
}

const MOST_ENTRIES = 512;
/** These stay whatever their size: a kernel may be about to read them. */
const FEWEST_ENTRIES = 32;

const bytesOf = ({ arrays }: Entry): number => arrays.reduce((sum, { bytes }) => sum + bytes, 0);

export class Copies {
  private readonly byKey = new WeakMap<object, Entry[]>();
  /** Least recently used first. */
  private readonly recent = new Set<Entry>();
  private readonly kept = new Set<Entry>();
  private recentBytes = 0;

  constructor(private readonly budgetBytes: number) {}

  /** With `keep`, it stays until its key is forgotten. */
  get<A extends readonly DeviceArray[]>(key: object, traits: unknown[], make: () => A, keep = false): A {
    const live = this.byKey.get(key)?.filter(({ arrays }) => arrays.length > 0) ?? [];
    let entry = live.find((own) => sameTraits(own.traits, traits));
    if (!entry) {
      entry = { traits, arrays: make() };
      // Making it may have added to the same key.
      this.byKey.set(key, [...(this.byKey.get(key) ?? []).filter(({ arrays }) => arrays.length > 0), entry]);
    }
    if (this.recent.delete(entry)) this.recentBytes -= bytesOf(entry);
    if (keep) this.kept.add(entry);
    if (!this.kept.has(entry)) {
      this.recent.add(entry);
      this.recentBytes += bytesOf(entry);
      this.trim();
    }
    return entry.arrays as A;
  }

  /** Frees what was made from `key`. */
  forget(key: object): void {
    for (const entry of this.byKey.get(key) ?? []) this.free(entry);
  }

  clear(): void {
    for (const entry of [...this.recent, ...this.kept]) this.free(entry);
  }

  private trim(): void {
    for (const entry of this.recent) {
      const { size } = this.recent;
      if (size <= FEWEST_ENTRIES || (size <= MOST_ENTRIES && this.recentBytes <= this.budgetBytes)) return;
      this.free(entry);
    }
  }

  private free(entry: Entry): void {
    if (this.recent.delete(entry)) this.recentBytes -= bytesOf(entry);
    this.kept.delete(entry);
    for (const array of entry.arrays) {
      this.forget(array);
      array.free();
    }
    entry.arrays = [];
  }
}
