import type { JobResult, Scores } from "../../spec/job-result.js";
import type { ThresholdGoal } from "../../spec/requests/threshold.js";
import type { LossTargets } from "../tensor/kernels.js";
import type { CalibrationSample } from "./calibration.js";
import type { Head } from "./head.js";
import type { Ranking } from "./ranking.js";
import type { Reliability } from "./reliability.js";

export interface Scorer {
  add(row: number, outputs: Float32Array): void;
  scores(): Scores;
  details?(): Pick<JobResult, "classes" | "confusion" | "scatter" | "targets">;
  /** By log-odds: of the rarer of two classes, or of all labels together. */
  ranking?: Ranking;
  reliability?: Reliability;
  /** Of two classes: whether these rows are ranked better than by chance. */
  ranksWell?(): boolean;
}

export const MOST_LISTED = 2000;

/** Nothing for one target, or for very many. */
export const scoresByTarget = (names: string[], scoresOf: (target: number) => Scores): Pick<JobResult, "targets"> =>
  names.length === 1 || names.length > MOST_LISTED
    ? {}
    : { targets: Object.fromEntries(names.map((name, t) => [name, scoresOf(t)])) };

/** What a model is trained on and scored against. */
export interface NodeTargets {
  head: Head;
  /** The mean loss over the given nodes, one for each output row. An output row given −1 is ignored. */
  loss(rows: Int32Array): LossTargets;
  scorer(): Scorer;
  /** For a model that knows only the training targets: its scorer, and the outputs that it gives every row. */
  constantScorer(): [Scorer, Float32Array];
  /** A few measures of one row's error, in terms that the constant model shares. Its own outputs are left out. */
  errors(row: number, outputs?: Float32Array): number[];
  /** For each output: the row's value on the scale that is learned, or 1 or 0 for a class or a label. A blank is NaN. */
  truth(row: number): ArrayLike<number>;
  /** Of a regression: 1 or −1 where that value is a bound, and the part of it that the outputs leave out. */
  side?(row: number, target: number): number;
  offset?(row: number, target: number): number;
  /** Of two classes: the rarer, and what its threshold is to reach. */
  positive?: number;
  goal?: ThresholdGoal;
  /** Of a classification that is to be calibrated. */
  calibration?: Pick<CalibrationSample, "exclusive" | "prior" | "leaning"> & {
    /** Writes 1, 0 or NaN for each output. */
    truth(row: number, into: Float32Array): void;
  };
  /** Sets the head's threshold, if the job takes it from validation. */
  chooseThreshold?(validation: Scorer): void;
}

/** The target columns, read for one kind of task, before the nodes are split. */
export interface TargetColumns {
  /** For each node, the group that a random split spreads evenly, or −1 where the target is blank. */
  strata: Int32Array;
  /** Refuses a code among the targets that may as well mean "unlabelled". */
  checkCodes?(): void;
  /** Any statistics come from these rows alone. */
  fit(trainRows: Int32Array): NodeTargets;
}
