// LABOR's importance sampling: favours the sources that several destinations share, and then scales each
// destination's probabilities so that its estimate is as good as neighbour sampling's.
import type { InEdges, Odds } from "../native/sampling-binding.js";
import { Candidates } from "./candidates.js";
import { loops, weightSums } from "./in-edges.js";

/** Iterations stop once the expected number of nodes falls by less than this share. */
const TOLERANCE = 1e-4;
/** The importance of a node that is certain anyway grows with each iteration, and must stay finite. */
const CEILING = 1e100;

export class Importance {
  private readonly peaks: Candidates;
  private readonly values: Float64Array;

  /** `size` is the number of nodes that can be a source. */
  constructor(size: number) {
    this.peaks = new Candidates(size);
    this.values = new Float64Array(size);
  }

  /** The odds after `iterations`, or with −1 at convergence. They hold until the next call. */
  fit(edges: InEdges, fanout: number, iterations: number): Odds {
    const { sums, squares } = weightSums(edges);
    const scales = sums.map((sum) => fanout / sum);
    const targets = sums.map((sum, i) => sum * sum * (1 / fanout - 1 / edges.degrees[i]) + squares[i]);
    const odds: Odds = { scales };
    const solve = (): void => loops().solveScales({ ...edges, ...odds, targets, fanout });
    if (edges.weights) solve();

    for (let done = 0, before = Infinity; done !== iterations; done++) {
      this.peaks.collect(done === 0 ? edges : { ...edges, weights: undefined }, scales, "largest");
      const expected = this.absorbPeaks(done === 0);
      odds.importance = this.values;
      solve();
      if (!(expected < before * (1 - TOLERANCE))) break;
      before = expected;
    }
    return odds;
  }

  /** Makes each node's importance its largest probability, uncapped. Returns the expected number of nodes. */
  private absorbPeaks(first: boolean): number {
    const { values } = this;
    const { ids, values: peaks } = this.peaks;
    let expected = 0;
    for (let i = 0; i < ids.length; i++) {
      const node = ids[i];
      values[node] = first ? peaks[node] : Math.min(CEILING, values[node] * peaks[node]);
      expected += Math.min(1, values[node]);
    }
    return expected;
  }
}
