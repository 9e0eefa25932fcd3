import { expect, it } from "vitest";
import { partsOfGroups } from "../../../src/engine/splits/balanced-groups.js";
import { Draws } from "../draws.js";

const spec = (seed: number) =>
  ({ kind: "scaffold", seed, train: { fraction: 0.6 }, val: { fraction: 0.2 }, test: { fraction: 0.2 } }) as const;
const itemsOf = (sizes: number[]): Int32Array =>
  Int32Array.from(sizes.flatMap((size, group) => Array(size).fill(group)));
const counts = (parts: Uint8Array): number[] => [1, 2, 3].map((code) => parts.filter((part) => part === code).length);
const deal = (sizes: number[], seed = 0): Uint8Array => {
  const groups = itemsOf(sizes);
  return partsOfGroups(groups, new Int32Array(groups.length), spec(seed));
};

it("keeps groups whole, comes near the sizes, shares a rare class out, and follows its seed", () => {
  for (let seed = 0; seed < 30; seed++) {
    const sizes = Array.from(new Draws(seed).integers(120, 100), (draw) => Math.ceil(60 / (1 + draw)));
    const groups = itemsOf(sizes);
    const classes = groups.map((group) => Number(group < 3));
    const parts = partsOfGroups(groups, classes, spec(seed));
    expect(new Set(Array.from(groups, (group, i) => `${group} ${parts[i]}`)).size).toBe(sizes.length);
    expect(new Set(Array.from(classes, (label, i) => `${label} ${parts[i]}`)).size).toBe(6);
    expect(partsOfGroups(groups, classes, spec(seed + 1))).not.toEqual(parts);
    const [train, val] = counts(deal(sizes, seed));
    expect([train, val]).toEqual([Math.ceil(0.6 * groups.length), expect.closeTo(0.2 * groups.length, -0.5)]);
  }
});

it("trains on a huge group, and leaves no part empty", () => {
  expect(counts(deal([...Array(10).fill(1), 90]))).toEqual([90, 5, 5]);
  expect(counts(deal([2, 96, 2]))).toEqual([96, 2, 2]);
  expect(counts(deal([30, 30, 30]))).toEqual([30, 30, 30]);
});

it("holds out no group of which an item was trained on earlier", () => {
  const groups = itemsOf(Array(10).fill(2));
  const earlier = Uint8Array.from(groups, (group, i) => Number(group < 9 && i % 2 === 0));
  expect([...partsOfGroups(groups, new Int32Array(20), spec(0), earlier)]).toEqual([...Array(18).fill(1), 2, 2]);
});
