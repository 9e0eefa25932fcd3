// What the training loop needs from a task.
import type { Tensor } from "@tensorflow/tfjs-core";
import type { Scores, SplitScores } from "../../spec/job-result.js";
import type { LossTargets } from "../backends/kernels.js";
import type { Block } from "../graph/block.js";

/** Items `from` to `to` of an epoch's shuffled order, as the run's `index`th batch. Epochs count from 1. */
export interface BatchRequest {
  epoch: number;
  from: number;
  to: number;
  index: number;
}

export interface Batch {
  items: Int32Array;
  blocks: Block[];
}

export interface Task {
  /** Training items in an epoch. */
  itemCount: number;
  /** A pure function of the request. */
  sample(request: BatchRequest): Batch;
  targets(batch: Batch): LossTargets;
  outputs(batch: Batch, dropoutKey: number): Tensor;
  /** Exact scores of the current weights; nothing when there are no validation items. */
  validate(): Scores | undefined;
  finalScores(): SplitScores;
}
