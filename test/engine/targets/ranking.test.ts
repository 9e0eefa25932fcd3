import fc from "fast-check";
import { expect, it } from "vitest";
import { Ranking } from "../../../src/engine/targets/ranking.js";

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

it("gives AUC, average precision and the best threshold by their definitions, ties included", () => {
  const scores = fc.array(fc.integer({ min: -3, max: 3 }), { minLength: 1, maxLength: 12 });
  const property = fc.property(scores, scores, (high, low) => {
    const ranking = new Ranking();
    for (const score of high) ranking.add(score, true);
    for (const score of low) ranking.add(score, false);
    const from = (list: number[], cut: number) => list.filter((score) => score >= cut).length;
    const f1 = (cut: number) => (2 * from(high, cut)) / (from(high, cut) + from(low, cut) + high.length);
    const { auc, ap, cut } = ranking.scores();
    expect(auc).toBeCloseTo(mean(high.flatMap((a) => low.map((b) => (Math.sign(a - b) + 1) / 2))), 12);
    expect(ap).toBeCloseTo(mean(high.map((own) => from(high, own) / (from(high, own) + from(low, own)))), 12);
    expect(f1(cut)).toBe(Math.max(...high.map(f1)));
  });
  fc.assert(property, { seed: 2 });
});
