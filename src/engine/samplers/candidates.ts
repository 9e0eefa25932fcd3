import type { InEdges } from "../native/sampling-binding.js";
import { loops, totalDegree } from "./in-edges.js";

/** A value for each source of a layer's in-edges, held by global id so that the edges need no renumbering. */
export class Candidates {
  /** Zero for every node outside `ids`. */
  readonly values: Float64Array;
  ids: Int32Array;
  private readonly list: Int32Array;

  constructor(size: number) {
    this.values = new Float64Array(size);
    this.list = new Int32Array(size);
    this.ids = this.list.subarray(0, 0);
  }

  /** Forgets the last layer's values, and gathers this one's as the loop `spread` says. */
  collect(edges: InEdges, scales: Float64Array, how: "largest" | "squares"): void {
    const { values, ids, list } = this;
    if (ids.length * 8 > values.length) values.fill(0);
    else for (let i = 0; i < ids.length; i++) values[ids[i]] = 0;
    // Where the edges are many beside the nodes, it is faster to look for the candidates afterwards.
    const dense = totalDegree(edges) * 4 > values.length;
    let count = loops().spread({ ...edges, scales, squares: how === "squares", values, ids: dense ? undefined : list });
    if (dense) for (let node = 0; node < values.length; node++) if (values[node] > 0) list[count++] = node;
    this.ids = list.subarray(0, count);
  }
}
