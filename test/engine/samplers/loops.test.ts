import fc from "fast-check";
import { expect, it } from "vitest";
import { loadAddon } from "../../../src/engine/native/addon.js";
import type { SamplingLoops } from "../../../src/engine/native/sampling-binding.js";
import { SLACK } from "../../../src/engine/native/sampling-binding.js";
import { totalDegree, weightSums } from "../../../src/engine/samplers/in-edges.js";
import { referenceLoops } from "../../../src/engine/samplers/loops.js";
import { Draws } from "../draws.js";

const addon = loadAddon();

function drawn(loops: SamplingLoops, seed: number, degreeList: number[], fanout: number, spread?: number) {
  const draws = new Draws(seed);
  const [stored, degrees] = [draws.integers(1000, 300), Int32Array.from(degreeList)];
  const offsets = new Int32Array(degrees.length + 1);
  for (const [i, degree] of degrees.entries()) offsets[i + 1] = offsets[i] + Math.min(degree, fanout);
  const [destinations, firsts] = [draws.integers(degrees.length, 300), draws.integers(degrees.length, 800)];
  const sources = new Int32Array(offsets[degrees.length]);
  const weights = spread ? draws.floats(1000).map((value) => spread ** value) : undefined;
  const peaks = weights && new Float32Array(300).fill(Math.max(...weights));
  const positions = new Int32Array(sources.length);
  loops.pickNeighbors({
    destinations,
    firsts,
    degrees,
    stored,
    weights,
    peaks,
    offsets,
    sources,
    positions,
    key: seed,
  });
  const numbering = { into: new Int32Array(sources.length), numbers: new Int32Array(300), ids: new Int32Array(301) };
  const count = loops.renumber({ nodes: sources, ...numbering, count: 0 });
  return { sources, positions, into: numbering.into, ids: numbering.ids.slice(0, count) };
}

it.skipIf(!addon)("draws and renumbers natively as the reference loops do", () => {
  const [degrees, spread] = [fc.array(fc.nat(200), { maxLength: 40 }), fc.constantFrom(undefined, 2, 1e6)];
  const property = fc.property(fc.integer(), degrees, fc.integer({ min: 1, max: 120 }), spread, (...args) => {
    expect(drawn(addon as SamplingLoops, ...args)).toEqual(drawn(referenceLoops, ...args));
  });
  fc.assert(property, { seed: 1 });
});

function sifted(loops: SamplingLoops, seed: number, degreeList: number[], fanout: number, style: boolean[]) {
  const [weighted, tabled, important] = style;
  const draws = new Draws(seed);
  const positive = (count: number) => draws.floats(count).map((value) => 30 ** value);
  const [degrees, count] = [Int32Array.from(degreeList), degreeList.length];
  const rows = { destinations: draws.integers(count, 300), firsts: draws.integers(count, 800), degrees };
  const edges = { ...rows, stored: draws.integers(1000, 300), weights: weighted ? positive(1000) : undefined };
  const variates = { key: seed, words: tabled ? draws.integers(300, 2 ** 32) : undefined };
  const { sums, squares } = weightSums(edges);
  const targets = sums.map((sum, i) => sum * sum * (1 / fanout - 1 / degrees[i]) + squares[i]);
  const odds = {
    scales: sums.map((sum) => fanout / sum),
    importance: important ? new Float64Array(positive(300)) : undefined,
  };
  loops.solveScales({ ...edges, ...odds, targets, fanout });

  const room = totalDegree(edges) + SLACK;
  const [uniform, byOdds] = [0, 1].map(() => ({
    offsets: new Int32Array(count + 1),
    sources: new Int32Array(room),
    positions: new Int32Array(room),
  }));
  const shares = new Float32Array(room);
  loops.keepUniformly({ ...edges, ...variates, ...uniform, fanout });
  loops.keepByOdds({ ...edges, ...variates, ...byOdds, ...odds, shares });
  const kept = [uniform, byOdds].map(({ offsets, sources, positions }) => [
    offsets,
    sources.slice(0, offsets[count]),
    positions.slice(0, offsets[count]),
  ]);
  const spread = [false, true].map((squares) => {
    const [values, ids] = [new Float64Array(300), new Int32Array(301)];
    return [values, ids.slice(0, loops.spread({ ...edges, scales: odds.scales, squares, values, ids }))];
  });
  return { scales: odds.scales, targets, kept, shares: shares.slice(0, byOdds.offsets[count]), spread, edges, odds };
}

const LAYERS = [
  fc.integer(),
  fc.array(fc.nat(200), { maxLength: 25 }),
  fc.integer({ min: 1, max: 120 }),
  fc.tuple(fc.boolean(), fc.boolean(), fc.boolean()),
] as const;

it.skipIf(!addon)("runs the loops of LABOR and LADIES natively as the reference loops do", () => {
  const property = fc.property(...LAYERS, (...args) => {
    expect(sifted(addon as SamplingLoops, ...args)).toEqual(sifted(referenceLoops, ...args));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

it("solves for scales that meet their targets, where some edges are certain too", () => {
  const property = fc.property(...LAYERS, (...args) => {
    const { edges, odds, targets } = sifted(referenceLoops, ...args);
    edges.degrees.forEach((degree, i) => {
      let sum = 0;
      for (let e = edges.firsts[i]; e < edges.firsts[i] + degree; e++) {
        const weight = edges.weights?.[e] ?? 1;
        const chance = Math.min(1, odds.scales[i] * (odds.importance?.[edges.stored[e]] ?? weight));
        if (degree <= args[2]) expect(chance).toBeCloseTo(1, 12);
        sum += weight ** 2 / chance;
      }
      if (degree > args[2]) expect(sum / targets[i]).toBeCloseTo(1, 9);
    });
  });
  fc.assert(property, { seed: 2, numRuns: 30 });
});
