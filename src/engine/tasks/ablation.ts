// Scoring a trained model without some of its inputs, which is how their importance is measured.

import type { Importance, Scores } from "../../spec/job-result.js";

/** Of a job's work. The rest of a tenth is for setting up. */
export const IMPORTANCE_SHARE = 0.06;
/** In forward passes over its batch. */
export const STEP_COST = 3;

/** What a job did, over all its members. Importance gets a share of this, and never of a time. */
export interface Work {
  steps: number;
  /** Each ended with a validation. */
  epochs: number;
  /** A step's mean sizes, input layer first. */
  sampled?: { nodes: number[]; edges: number[] };
}

export type InputName = Omit<Importance, "drop">;

export interface Ablation {
  inputs: InputName[];
  /** Whether the likeliest to matter come first. Otherwise, where there are too many, groups of them are halved. */
  isScreened?: boolean;
  /** The calls of `scores` that the work pays for, besides the one with nothing taken away. */
  passes: number;
  /** Of a fixed sample of the validation part, without the inputs at these places. It changes no later score. */
  scores(without: number[]): Scores | Promise<Scores>;
  dispose?(): void;
}
