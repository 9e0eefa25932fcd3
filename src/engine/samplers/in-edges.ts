import type { StoredRelation } from "../graph/whole.js";
import { loadAddon } from "../native/addon.js";
import { type InEdges, referenceLoops, type SamplingLoops } from "./loops.js";

export const loops = (): SamplingLoops => loadAddon() ?? referenceLoops;

export function inEdges({ offsets, sources }: StoredRelation, destinations: Int32Array): InEdges {
  const [firsts, degrees] = [new Int32Array(destinations.length), new Int32Array(destinations.length)];
  for (let i = 0; i < destinations.length; i++) {
    firsts[i] = offsets[destinations[i]];
    degrees[i] = offsets[destinations[i] + 1] - firsts[i];
  }
  return { destinations, firsts, degrees, stored: sources };
}
