// The samplers' inner loops, as the addon exports them. samplers/loops.ts has their reference forms.

/** The in-edges of destinations[i] are the degrees[i] entries of `stored` from firsts[i] on. */
export interface InEdges {
  destinations: Int32Array;
  firsts: Int32Array;
  degrees: Int32Array;
  stored: Int32Array;
  /** Positive, and laid out as `stored` is. Without them every edge weighs 1. */
  weights?: Float32Array;
}

/** Node t's variate r, as the unsigned word r·2^32: words[t], or without a table hash(key, t). */
export interface Variates {
  key: number;
  words?: Int32Array;
}

/** The native loops store whole vectors, so `sources` needs room for every in-edge and this many more. */
export const SLACK = 8;

interface Kept {
  offsets: Int32Array;
  sources: Int32Array;
  /** If given, it is as long as `sources`, and gets each of those edges' position in `stored`. */
  positions?: Int32Array;
}

/** An edge t→s has probability min(1, scales[s]·π), where π is importance[t] or, without that, the edge's weight. */
export interface Odds {
  scales: Float64Array;
  importance?: Float64Array;
}

export interface LayerLoops {
  /** Keeps the edges whose source's word is at most ⌊fanout·2^32 / degree⌋. Weights are not read. */
  keepUniformly(args: InEdges & Variates & Kept & { fanout: number }): void;
  /** Keeps the edges whose source's variate is below their probability, with their Hájek weights in `shares`. */
  keepByOdds(args: InEdges & Variates & Kept & Odds & { shares: Float32Array }): void;
  /**
   * Sets values[t], which starts at zero, to the largest weight·scales[s] over the edges t→s, or with `squares` to
   * the sum of weight²/scales[s]. Given `ids`, it lists there the nodes so set and returns their number.
   */
  spread(args: InEdges & { scales: Float64Array; squares: boolean; values: Float64Array; ids?: Int32Array }): number;
  /**
   * Sets each scale so that Σ weight²/probability over the destination's edges is its target. One that has no more
   * edges than `fanout` is only raised, until all are certain.
   */
  solveScales(args: InEdges & Odds & { targets: Float64Array; fanout: number }): void;
}

export interface SamplingLoops extends LayerLoops {
  /**
   * Fills each destination's run of `sources` with distinct in-edges' sources. They are drawn uniformly, or by weight
   * when `peaks` gives every node's heaviest in-edge.
   */
  pickNeighbors(args: InEdges & Kept & { key: number; peaks?: Float32Array }): void;
  /**
   * Writes each node's number to `into`. `numbers` holds a known node's number plus one, and `ids` lists the `count`
   * known nodes; new ones are added to both. Returns the new count.
   */
  renumber(args: { nodes: Int32Array; into: Int32Array; numbers: Int32Array; ids: Int32Array; count: number }): number;
}
