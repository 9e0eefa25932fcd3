import fc from "fast-check";
import { expect, it } from "vitest";
import type { Addon } from "../../../../src/engine/native/binding.js";
import { Arena } from "../../../../src/engine/tensor/cpu/arena.js";
import { Gaps } from "../../../../src/engine/tensor/memory-pool.js";

const SIZE = 64;

it("takes the lowest run of free bytes that fits, and is whole again once all are given back", () => {
  const action = fc.record({ take: fc.boolean(), number: fc.integer({ min: 1, max: 20 }) });
  const property = fc.property(fc.array(action, { maxLength: 80, size: "max" }), (actions) => {
    const gaps = new Gaps(SIZE);
    const cells = Buffer.alloc(SIZE, ".");
    const held: [offset: number, bytes: number][] = [];
    for (const { take, number } of actions) {
      if (take) {
        const offset = cells.indexOf(".".repeat(number));
        expect(gaps.take(number) ?? -1).toBe(offset);
        if (offset < 0) continue;
        cells.fill("#", offset, offset + number);
        held.push([offset, number]);
      } else if (held.length > 0) {
        const [[offset, bytes]] = held.splice(number % held.length, 1);
        gaps.give(offset, bytes);
        cells.fill(".", offset, offset + bytes);
      }
    }
    for (const [offset, bytes] of held) gaps.give(offset, bytes);
    expect([gaps.take(SIZE), gaps.take(1)]).toEqual([0, undefined]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

function arenaWithin(limit: number): Arena {
  const reserve = ({ bytes }: { bytes: number }) => {
    if (bytes > limit) throw new Error("No address space");
    return { bytes };
  };
  return new Arena({ reserve } as unknown as Addon);
}

it("aligns every tensor, even an empty one, and remembers the peak", () => {
  const arena = arenaWithin(Infinity);
  const held = [0, 65, 4].map((bytes) => arena.allocate(bytes));
  expect(held.map(({ offset }) => offset)).toEqual([0, 64, 192]);
  held[1].free();
  expect([arena.liveBytes, arena.peakBytes, arena.allocate(128).offset]).toEqual([128, 256, 64]);
});

it("settles for smaller slabs under a limit on address space", () => {
  const arena = arenaWithin(5000);
  const [first, second] = [arena.allocate(4000), arena.allocate(4000)];
  expect(first.region).toEqual({ bytes: 4096 });
  expect(second.region).not.toBe(first.region);
  expect(() => arena.allocate(6000)).toThrow("No address space");
});

it("reuses a spilled tensor's file, and unmaps each file once", () => {
  const unmapped: object[] = [];
  const addon = { mapScratch: () => ({}), unmap: ({ region }: { region: object }) => unmapped.push(region) };
  const arena = new Arena(addon as unknown as Addon);
  const [first, second, third] = arena.spilling("scratch", () => {
    const held = [arena.allocate(2 ** 31), arena.allocate(2 ** 31)];
    held[0].free();
    held.push(arena.allocate(2 ** 30));
    held[1].free();
    return held;
  });
  expect(third.region).toBe(first.region);
  expect(unmapped.map((region) => region === second.region)).toEqual([true]);
  third.free();
  expect(unmapped[1]).toBe(first.region);
});
