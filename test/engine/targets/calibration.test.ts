import fc from "fast-check";
import { expect, it } from "vitest";
import { normal, uniform } from "../../../src/engine/random.js";
import { fitCorrection } from "../../../src/engine/targets/calibration.js";
import { scoresOf, targetsOf } from "./columns.js";

const range = (count: number) => [...Array(count).keys()];
const softmax = (row: number[]) => row.map((own) => 1 / row.reduce((sum, other) => sum + Math.exp(other - own), 0));
const sigmoids = (row: number[]) => row.map((own) => 1 / (1 + Math.exp(-own)));

it("recovers the true probabilities from outputs that were stretched and shifted", () => {
  const check = (seed: number, classes: number, stretch: number, exclusive: boolean) => {
    const link = exclusive ? softmax : sigmoids;
    const logits = range(4000).map((row) => range(classes).map((c) => 1.5 * normal(seed, row * classes + c) - c / 2));
    const truth = logits.flatMap((row, i) => {
      if (!exclusive) return link(row).map((p, c) => Number(uniform(seed + 1, i * classes + c) < p));
      let left = uniform(seed + 1, i);
      return link(row).map((p) => {
        left -= p;
        return Number(left < 0 && left + p >= 0);
      });
    });
    const outputs = logits.map((row) => row.map((own, c) => stretch * own + 2 * c));
    const zeros = new Float32Array(classes);
    const sample = { outputs: Float32Array.from(outputs.flat()), truth: Float32Array.from(truth) };
    const { scale, shift } = fitCorrection({ ...sample, exclusive, prior: zeros, leaning: zeros.map((_, c) => 2 * c) });
    const served = outputs.flatMap((row) => link(row.map((own, c) => scale * own + shift[c])));
    const gaps = logits.flatMap(link).map((p, i) => Math.abs(p - served[i]));
    expect(gaps.reduce((sum, gap) => sum + gap) / gaps.length).toBeLessThan(0.02);
  };
  const stretches = fc.constantFrom(0.1, 1, 20);
  fc.assert(fc.property(fc.nat(1e6), fc.integer({ min: 2, max: 6 }), stretches, fc.boolean(), check), {
    seed: 1,
    numRuns: 12,
  });
});

it("gives a separable sample of n a class about (n + 1) / (n + 2), and not 1", () => {
  const rows = range(40).map((row) => (row % 2 ? [0, 1] : [1, 0]));
  const zeros = new Float32Array(2);
  const truth = Float32Array.from(rows.flat());
  const { scale, shift } = fitCorrection({
    exclusive: true,
    outputs: truth.map((own) => 30 * own),
    truth,
    prior: zeros,
    leaning: zeros,
  });
  expect(softmax([30 * scale + shift[0], shift[1]])[0]).toBeCloseTo(21 / 22, 3);
});

it("only takes the class weights out where there is no validation row", () => {
  const none = new Float32Array();
  const sample = { exclusive: true, outputs: none, truth: none, prior: Float32Array.of(-1, -2) };
  expect(fitCorrection({ ...sample, leaning: Float32Array.of(0.5, 3) })).toEqual({ scale: 1, shift: [-0.5, -3] });
});

it("scores ece and brier by their definitions", () => {
  const odds = (p: number) => [0, Math.log(p / (1 - p))];
  const binary = targetsOf("node-classification", { y: ["no", "no", "no", "yes"] }, [0, 1, 2, 3]);
  // The bin of 0.25 holds three rows and no "yes", and that of 0.85 one "yes".
  expect(scoresOf(binary, { 0: odds(0.25), 1: odds(0.25), 2: odds(0.25), 3: odds(0.85) })).toMatchObject({
    ece: expect.closeTo(0.75 * 0.25 + 0.25 * 0.15, 6),
    brier: expect.closeTo((3 * 0.25 ** 2 + 0.15 ** 2) / 4, 6),
  });
  const three = targetsOf("node-classification", { y: ["a", "b", "c"] });
  const stated = [0.55, 0.25, 0.2].map(Math.log);
  expect(scoresOf(three, { 0: stated, 1: stated })).toMatchObject({
    ece: expect.closeTo(0.05, 6),
    brier: expect.closeTo((0.45 ** 2 + 0.25 ** 2 + 0.55 ** 2 + 0.75 ** 2) / 2 + 0.2 ** 2, 6),
  });
});
