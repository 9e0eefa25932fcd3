import { expect, it } from "vitest";
import { below, hash, keyOf, mix, normal, shuffled, uniform } from "../../src/engine/random.js";
import { expectUniform } from "./uniformity.js";

const draws = <T>(count: number, draw: (i: number) => T): T[] => Array.from({ length: count }, (_, i) => draw(i));
const mean = (values: number[]): number => values.reduce((sum, value) => sum + value) / values.length;

it("mixes distinct words to distinct words", () => {
  expect(new Set(draws(2 ** 18, (i) => mix(i * 8191))).size).toBe(2 ** 18);
});

it.each([
  ["key", (word: number) => hash(word, 5)],
  ["index", (word: number) => hash(5, word)],
])("flips each output bit half the time when one bit of the %s changes", (_, f) => {
  for (let bit = 0; bit < 32; bit++) {
    const changes = draws(2000, (word) => f(word) ^ f(word ^ (1 << bit)));
    const shares = draws(32, (out) => mean(changes.map((change) => (change >>> out) & 1)));
    expect(Math.max(...shares.map((share) => Math.abs(share - 0.5)))).toBeLessThan(0.08);
  }
});

it("gives each seed, purpose and step its own key, up to 2^53", () => {
  const numbers = [0, 1, 2, 2 ** 31, 2 ** 32, 2 ** 32 + 1, 2 ** 53 - 1];
  const keys = numbers.flatMap((seed) =>
    ["order", "dropout"].flatMap((purpose) => numbers.map((step) => keyOf(seed, purpose, step))),
  );
  expect(new Set(keys).size).toBe(98);
});

it("draws integers and fractions evenly, along a stream and across keys", () => {
  expectUniform(
    draws(20_000, (i) => below(7, i, 13)),
    13,
  );
  expectUniform(
    draws(20_000, (i) => below(i, 0, 13)),
    13,
  );
  expectUniform(
    draws(20_000, (i) => `${Math.floor(5 * uniform(1, i))} ${Math.floor(5 * uniform(2, i))}`),
    25,
  );
});

it("draws standard normals", () => {
  const values = draws(40_000, (i) => normal(3, i));
  const moment = (power: number) => mean(values.map((value) => value ** power));
  expect(Math.abs(moment(1))).toBeLessThan(0.02);
  expect(Math.abs(moment(2) - 1)).toBeLessThan(0.03);
  expect(Math.abs(moment(4) - 3)).toBeLessThan(0.2);
});

it("shuffles a copy into every order equally often", () => {
  const items = Int32Array.of(1, 2, 3, 4);
  expectUniform(
    draws(12_000, (key) => shuffled(items, key).join()),
    24,
  );
  expect([...items]).toEqual([1, 2, 3, 4]);
});
