import type { Adjacency } from "./adjacency.js";

/** The weight of some nodes' edges into each group (a cluster or a part). Clearing costs only what was touched. */
export class Tally {
  readonly weightTo: Int32Array;
  /** The first `count` are the groups that were reached. */
  readonly groups: Int32Array;
  count = 0;

  constructor(groups: number) {
    this.weightTo = new Int32Array(groups);
    this.groups = new Int32Array(groups);
  }

  add({ offsets, neighbours, edgeWeights }: Adjacency, node: number, groupOf: Int32Array): void {
    const { weightTo, groups } = this;
    let { count } = this;
    for (let edge = offsets[node], end = offsets[node + 1]; edge < end; edge++) {
      const group = groupOf[neighbours[edge]];
      if (weightTo[group] === 0) groups[count++] = group;
      weightTo[group] += edgeWeights ? edgeWeights[edge] : 1;
    }
    this.count = count;
  }

  clear(): void {
    while (this.count > 0) this.weightTo[this.groups[--this.count]] = 0;
  }
}
