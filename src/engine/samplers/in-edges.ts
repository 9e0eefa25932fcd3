import type { StoredRelation } from "../graph/whole.js";
import { loadAddon } from "../native/addon.js";
import type { InEdges, SamplingLoops } from "../native/sampling-binding.js";
import { referenceLoops } from "./loops.js";

export const loops = (): SamplingLoops => loadAddon() ?? referenceLoops;

export function inEdges({ offsets, sources, weights }: StoredRelation, destinations: Int32Array): InEdges {
  const firsts = new Int32Array(destinations.length);
  const degrees = new Int32Array(destinations.length);
  for (let i = 0; i < destinations.length; i++) {
    firsts[i] = offsets[destinations[i]];
    degrees[i] = offsets[destinations[i] + 1] - firsts[i];
  }
  return { destinations, firsts, degrees, stored: sources, weights };
}

export function totalDegree({ degrees }: InEdges): number {
  let total = 0;
  for (let i = 0; i < degrees.length; i++) total += degrees[i];
  return total;
}

/** For each destination, the sum of its edges' weights and of their squares. */
export function weightSums({ firsts, degrees, weights }: InEdges): { sums: Float64Array; squares: Float64Array } {
  const sums = new Float64Array(degrees);
  const squares = new Float64Array(degrees);
  for (let i = 0; weights && i < degrees.length; i++) {
    let sum = 0;
    let square = 0;
    for (let e = firsts[i], end = e + degrees[i]; e < end; e++) {
      sum += weights[e];
      square += weights[e] * weights[e];
    }
    sums[i] = sum;
    squares[i] = square;
  }
  return { sums, squares };
}
