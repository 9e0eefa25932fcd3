// The samplers' inner loops. The addon repeats them bit for bit, with prefetching, and is used where it is built.
import type { SamplingLoops } from "../native/sampling-binding.js";
import { below, hash, uniform } from "../random.js";
import { referenceLayerLoops } from "./layer-loops.js";
import { Race } from "./race.js";

const TRIES_PER_EDGE = 2;

/** Floyd's algorithm: a repeated pick gives way to the newest edge, which no earlier pick could reach. */
function pickUniformly(degree: number, count: number, key: number): Set<number> {
  const taken = new Set<number>();
  for (let j = 0; j < count; j++) {
    const newest = degree - count + j;
    const pick = count < degree ? below(key, j, newest + 1) : newest;
    taken.add(taken.has(pick) ? newest : pick);
  }
  return taken;
}

/**
 * A uniform edge is accepted with probability weight / peak, so a hub costs no more than any other node. Where weights
 * are so uneven that the tries run out, the edges that are left race for the places that are left. Either way each
 * pick is in proportion to weight among the edges not yet taken.
 */
function pickByWeight(weights: Float32Array, peak: number, count: number, key: number): Set<number> {
  const placeKey = hash(key, 0);
  const trialKey = hash(key, 1);
  const raceKey = hash(key, 2);
  const taken = new Set<number>();
  for (let t = 0; taken.size < count && t < TRIES_PER_EDGE * weights.length; t++) {
    const edge = below(placeKey, t, weights.length);
    if (uniform(trialKey, t) * peak < weights[edge]) taken.add(edge);
  }
  if (taken.size === count) return taken;
  const race = new Race(count - taken.size);
  for (let edge = 0; edge < weights.length; edge++)
    if (!taken.has(edge)) race.enter(edge, weights[edge], uniform(raceKey, edge));
  return new Set([...taken, ...race.finish()]);
}

export const referenceLoops: SamplingLoops = {
  ...referenceLayerLoops,

  pickNeighbors({ destinations, firsts, degrees, stored, weights, peaks, offsets, sources, positions, key }) {
    destinations.forEach((v, i) => {
      const first = firsts[i];
      const degree = degrees[i];
      const count = offsets[i + 1] - offsets[i];
      const picks =
        weights && peaks && count < degree
          ? pickByWeight(weights.subarray(first, first + degree), peaks[v], count, hash(key, v))
          : pickUniformly(degree, count, hash(key, v));
      let at = offsets[i];
      for (const edge of picks) {
        if (positions) positions[at] = first + edge;
        sources[at++] = stored[first + edge];
      }
    });
  },

  renumber({ nodes, into, numbers, ids, count }) {
    let known = count;
    nodes.forEach((id, i) => {
      if (numbers[id] === 0) {
        ids[known++] = id;
        numbers[id] = known;
      }
      into[i] = numbers[id] - 1;
    });
    return known;
  },
};
