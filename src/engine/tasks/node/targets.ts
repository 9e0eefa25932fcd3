import type { Scores } from "../../../spec/job-result.js";
import type { TaskSpec } from "../../../spec/job-spec.js";
import type { LossTargets } from "../../backends/kernels.js";
import type { NodeSet } from "../../graph/data.js";
import { classTargets } from "./classes.js";
import type { Head } from "./head.js";

export interface Scorer {
  add(row: number, outputs: Float32Array): void;
  scores(): Scores;
}

/** A target column, read for one kind of task. */
export interface NodeTargets {
  head: Head;
  /** For each node, the group that a random split spreads evenly, or −1 where the target is blank. */
  strata: Int32Array;
  /** The mean loss over the given nodes, one for each output row. */
  loss(rows: Int32Array): LossTargets;
  scorer(): Scorer;
}

export function readTargets(nodes: NodeSet, task: TaskSpec): NodeTargets {
  return classTargets(nodes, task.target);
}
