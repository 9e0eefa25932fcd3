import fc from "fast-check";
import { expect, it } from "vitest";
import { loadAddon } from "../../../src/engine/native/addon.js";
import { referenceLoops, type SamplingLoops } from "../../../src/engine/samplers/loops.js";
import { Draws } from "../draws.js";

const addon = loadAddon();

function drawn(loops: SamplingLoops, seed: number, degreeList: number[], fanout: number) {
  const draws = new Draws(seed);
  const [stored, degrees] = [draws.integers(1000, 300), Int32Array.from(degreeList)];
  const offsets = new Int32Array(degrees.length + 1);
  for (const [i, degree] of degrees.entries()) offsets[i + 1] = offsets[i] + Math.min(degree, fanout);
  const [destinations, firsts] = [draws.integers(degrees.length, 300), draws.integers(degrees.length, 800)];
  const sources = new Int32Array(offsets[degrees.length]);
  loops.pickNeighbors({ destinations, firsts, degrees, stored, offsets, sources, key: seed });
  const numbering = { into: new Int32Array(sources.length), numbers: new Int32Array(300), ids: new Int32Array(301) };
  const count = loops.renumber({ nodes: sources, ...numbering, count: 0 });
  return { sources, into: numbering.into, ids: numbering.ids.slice(0, count) };
}

it.skipIf(!addon)("draws and renumbers natively as the reference loops do", () => {
  const property = fc.property(fc.integer(), fc.array(fc.nat(200), { maxLength: 40 }), fc.nat(120), (...args) => {
    expect(drawn(addon as SamplingLoops, ...args)).toEqual(drawn(referenceLoops, ...args));
  });
  fc.assert(property, { seed: 1 });
});
