import { createHash } from "node:crypto";

export const SEED = Number(process.env.FUZZ_SEED ?? 1);
export const RUNS = Number(process.env.FUZZ_RUNS ?? 100);

/** Draws that depend on the seed and a name alone, so a filter or fewer runs change no input. */
export class Chance {
  private drawn = 0;

  constructor(private readonly name: string) {}

  below(end: number): number {
    return (
      createHash("sha256")
        .update(`${SEED} ${this.name} ${this.drawn++}`)
        .digest()
        .readUInt32LE() % (end || 1)
    );
  }

  of<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }
}
