import * as tf from "@tensorflow/tfjs-core";
import fc from "fast-check";
import { expect, it } from "vitest";
import { below } from "../../../../src/engine/random.js";
import { topOfPatched } from "../../../../src/engine/tasks/ranking/patched-catalogue.js";
import { onEveryBackend, tidily } from "../../backends.js";
import { asPairs, range } from "./examples.js";

const SOURCES = 3;
const KEPT = 20;
const ITEMS = 23;

onEveryBackend(() => {
  it("ranks a patched catalogue as a full sort of the grown one does, bonuses included", () => {
    const check = (seed: number, k: number): void => {
      const draw = (what: number, i: number, limit: number): number => below(seed + what, i, limit);
      const changed = range(ITEMS).filter((v) => v >= KEPT || draw(0, v, 4) === 0);
      const stored = (v: number): number => draw(1, v, 9) - 4;
      const grown = (v: number): number => (changed.includes(v) ? draw(2, v, 9) - 4 : stored(v));
      const bonus = (u: number, v: number): number => Math.max(0, draw(3, u * ITEMS + v, 9) - 4);
      const isWithheld = (u: number, v: number): boolean => draw(4, u * ITEMS + v, 5) === 0;
      const allowed = Uint8Array.from(range(ITEMS), (v) => Number(draw(5, v, 4) > 0));
      const column = (values: number[]): tf.Tensor => tf.tensor(values, [values.length, 1]);
      const pairs = range(SOURCES).flatMap((u) => range(ITEMS).map((v) => [u, v]));
      const closeTo = (u: number) => {
        const items = Int32Array.from(range(ITEMS).filter((v) => bonus(u, v) > 0));
        return { items, bonuses: Float32Array.from(items, (v) => bonus(u, v)) };
      };
      const lists = topOfPatched(
        { queries: column(range(SOURCES).map((u) => u + 1)), catalogue: column(range(KEPT).map(stored)) },
        { rows: Int32Array.from(changed), table: column(changed.map(grown)) },
        { k, allowed, withheld: asPairs(pairs.filter(([u, v]) => isWithheld(u, v))), closeTo },
      );
      for (const u of range(SOURCES)) {
        const score = (v: number): number => (u + 1) * grown(v) + bonus(u, v);
        const offered = range(ITEMS).filter((v) => allowed[v] && !isWithheld(u, v));
        const best = offered.sort((a, b) => score(b) - score(a) || a - b).slice(0, k);
        expect([[...lists[u].rows], [...lists[u].scores]]).toEqual([best, best.map(score)]);
      }
    };
    fc.assert(fc.property(fc.nat(), fc.integer({ min: 1, max: ITEMS }), tidily(check)), { seed: 1, numRuns: 20 });
  });
});
