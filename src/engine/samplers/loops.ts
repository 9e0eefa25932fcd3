// The samplers' inner loops. The addon repeats them bit for bit, with prefetching, and is used where it is built.
import { below, hash } from "../random.js";
import { type LayerLoops, referenceLayerLoops } from "./layer-loops.js";

/** The in-edges of destinations[i] are the degrees[i] entries of `stored` from firsts[i] on. */
export interface InEdges {
  destinations: Int32Array;
  firsts: Int32Array;
  degrees: Int32Array;
  stored: Int32Array;
  /** Positive, and laid out as `stored` is. Without them every edge weighs 1. */
  weights?: Float32Array;
}

export interface SamplingLoops extends LayerLoops {
  /** Fills each destination's run of `sources` with distinct in-edges' sources, drawn uniformly. */
  pickNeighbors(args: InEdges & { offsets: Int32Array; sources: Int32Array; key: number }): void;
  /**
   * Writes each node's number to `into`. `numbers` holds a known node's number plus one, and `ids` lists the `count`
   * known nodes; new ones are added to both. Returns the new count.
   */
  renumber(args: { nodes: Int32Array; into: Int32Array; numbers: Int32Array; ids: Int32Array; count: number }): number;
}

export const referenceLoops: SamplingLoops = {
  ...referenceLayerLoops,

  pickNeighbors({ destinations, firsts, degrees, stored, offsets, sources, key }) {
    const taken = new Set<number>();
    destinations.forEach((v, i) => {
      const count = offsets[i + 1] - offsets[i];
      taken.clear();
      // Floyd's algorithm: a repeated pick gives way to the newest edge, which no earlier pick could reach.
      for (let j = 0; j < count; j++) {
        const newest = degrees[i] - count + j;
        const pick = count < degrees[i] ? below(hash(key, v), j, newest + 1) : newest;
        const edge = taken.has(pick) ? newest : pick;
        taken.add(edge);
        sources[offsets[i] + j] = stored[firsts[i] + edge];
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
