// How often each edge is drawn, and with what weight, on graphs small enough to work out on paper.
import { expect, it } from "vitest";
import { normalCdf, normalQuantile } from "../../../src/engine/samplers/gaussian.js";
import { Importance } from "../../../src/engine/samplers/importance.js";
import { inEdges } from "../../../src/engine/samplers/in-edges.js";
import type { SamplerRequest } from "../../../src/spec/requests/sampler.js";
import { expectWithin } from "../closeness.js";
import { range } from "../draws.js";
import { batchesOf, dataOf, edgesInto, graphOf } from "./graphs.js";

const ROWS = [
  [2, 3],
  [2, 3, 4, 5],
];
const PAIR = graphOf(ROWS, 6);
const WEIGHTS = [1, 3, 1, 1, 0, 8];
const DRAWS = 3000;

it.each([
  [1, [1 / 2, 1 / 2, 1 / 4, 1 / 4], [1, 3 / 4]],
  [2, [1 / 2, 1 / 2, 3 / 16, 3 / 16], [1, 11 / 12]],
])("has the worked example's importance and scales after %i iterations", (iterations, importance, scales) => {
  const odds = new Importance(6).fit(inEdges(PAIR.relations[0], Int32Array.of(0, 1)), 1, iterations);
  expectWithin(odds.importance?.subarray(2), importance, 0);
  expectWithin(odds.scales, scales, 0);
});

const LABOR_0 = [1 / 2, 1 / 2, 1 / 4, 1 / 4, 1 / 4, 1 / 4];
const LABOR_1 = [1 / 2, 1 / 2, 3 / 8, 3 / 8, 3 / 16, 3 / 16];
/** The scores are 5/16, 5/16, 1/16 and 1/16. */
const BY_SCORE = [5, 5, 5, 5, 1, 1].map((score) => score / 12);

it.each<[SamplerRequest, number[]]>([
  [{ kind: "labor", fanouts: [1] }, LABOR_0],
  [{ fanouts: [1], batchDependency: 2 }, LABOR_0],
  [{ fanouts: [1], importanceSampling: 1 }, LABOR_1],
  [{ fanouts: [1], importanceSampling: 1, batchDependency: 2 }, LABOR_1],
  [{ kind: "labor", fanouts: [1], mask: "w" }, [1 / 2, 1 / 2, 1 / 3, 1 / 3, 0, 1 / 3]],
  // Scales of 4/18 and, with the heavy edge's 8c still below 1, 10/(100·2/3 + 66).
  [{ kind: "labor", fanouts: [1], prob: "w" }, [2 / 9, 2 / 3, 15 / 199, 15 / 199, 0, 120 / 199]],
  // Node 0 keeps both its edges, and node 1 has 10/c = 100/6 + 66.
  [{ kind: "labor", fanouts: [2], prob: "w" }, [1, 1, 15 / 124, 15 / 124, 0, 30 / 31]],
  [{ kind: "neighbor", fanouts: [1], prob: "w" }, [1 / 4, 3 / 4, 0.1, 0.1, 0, 0.8]],
  [{ kind: "neighbor", fanouts: [2], prob: "w" }, [1, 1, 23 / 45, 23 / 45, 0, 44 / 45]],
  [{ kind: "neighbor", fanouts: [2], mask: "w" }, [1, 1, 2 / 3, 2 / 3, 0, 2 / 3]],
  [{ kind: "ladies", budgets: [1] }, BY_SCORE],
  [{ kind: "poisson-ladies", budgets: [1] }, BY_SCORE],
  [{ kind: "poisson-ladies", budgets: [3] }, [1, 1, 1, 1, 1 / 2, 1 / 2]],
  [{ kind: "poisson-ladies", budgets: [4] }, [1, 1, 1, 1, 1, 1]],
])("includes each edge with its probability under %j", (request, expected) => {
  const sample = batchesOf(dataOf(PAIR, WEIGHTS), request, [0, 1]);
  // Under a batch dependency of 2, these batches lie midway between two draws of the variates and share none.
  const blocks = Array.from(range(DRAWS), (i) => sample(4 * i + 1)[0]);
  const shares = ROWS.flatMap((row, v) => {
    const drawn = blocks.flatMap((block) => edgesInto(block, v));
    return row.map((u) => drawn.filter(({ source }) => source === u).length / DRAWS);
  });
  expected.forEach((p, e) => {
    expectWithin([shares[e]], [p], 4 * Math.sqrt((p * (1 - p)) / DRAWS), `edge ${e}`);
  });
});

it.each<[SamplerRequest, number[]]>([
  [{ fanouts: [1], importanceSampling: 1 }, [2 / 3, 2 / 3, 4 / 3, 4 / 3]],
  [{ kind: "poisson-ladies", budgets: [3] }, [2 / 3, 2 / 3, 4 / 3, 4 / 3]],
  [{ kind: "ladies", budgets: [4] }, [1 / 3, 1 / 3, 5 / 3, 5 / 3]],
  [{ kind: "ladies", budgets: [-1] }, [1, 1, 1, 1]],
  [{ kind: "labor", fanouts: [3], prob: "w" }, [0.3, 0.3, 2.4]],
  [{ kind: "labor", fanouts: [-1], prob: "w" }, [0.3, 0.3, 2.4]],
])("weighs edges by weight over probability, to a mean of 1, under %j", (request, expected) => {
  const sample = batchesOf(dataOf(PAIR, WEIGHTS), request, [0, 1]);
  const complete = Array.from(range(400), (i) => edgesInto(sample(i)[0], 1)).find(
    (all) => all.length === expected.length,
  );
  expectWithin(
    complete?.map(({ weight }) => weight ?? Number.NaN),
    expected,
    1e-6,
  );
});

it("has the normal distribution's CDF and quantiles", () => {
  expectWithin([-6, -1.959964, 0, 1].map(normalCdf), [9.8659e-10, 0.025, 0.5, 0.8413447], 0);
  for (const p of [2 ** -33, 0.3, 1 - 2 ** -33]) expect(normalCdf(normalQuantile(p)) / p).toBeCloseTo(1, 9);
});
