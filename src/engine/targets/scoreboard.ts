// Keeps each part's latest scorer, for what a result tells beside the scores.

import type { SplitName } from "../../spec/defaults/split.js";
import type { JobResult, Scores } from "../../spec/job-result.js";
import { lowerBound } from "../graph/pairs.js";
import type { Readout } from "../ops/readout.js";
import { keyOf, shuffled } from "../random.js";
import type { Split } from "../splits/nodes.js";
import { type Correction, fitCorrection } from "./calibration.js";
import { describeThreshold } from "./head.js";
import type { Baselines } from "./skill.js";
import { Lead, trivialBaselineWarning } from "./skill.js";
import type { NodeTargets, Scorer } from "./targets.js";
import { type Assessment, assess, type HeldParts } from "./uncertainty/assess.js";

const CALIBRATION_VALUES = 1 << 19;
const FEWEST_CALIBRATION_ROWS = 200;
/** Of each part, for intervals and sets: the rows that `CALIBRATION_VALUES` allows, within these. */
const FEWEST_HELD_ROWS = 500;
const MOST_HELD_ROWS = 20_000;

/** For each part, [rows, outputs] in the order of its rows. A row that was not scored holds NaN. */
export type PartOutputs = Partial<Record<SplitName, Float32Array>>;

/** Of some rows, which rise. */
export interface RowOutputs {
  rows: Int32Array;
  outputs: Float32Array;
}

export class Scoreboard {
  /** [rows, outputs], added to the model's outputs before anything reads them. Calibration scales them with the rest. */
  offsets?: Float32Array;
  private readonly latest: Partial<Record<SplitName, Scorer>> = {};
  /** The last part that has items. */
  readonly reported: SplitName;
  /** While it is set, it is shown the scored rows' outputs. */
  private listener?: (row: number, outputs: Float32Array) => void;
  /** Over the constant model, on the reported part, once the model is final. */
  private readonly lead = new Lead();
  private isFinal = false;
  /** Once `keepOutputs` is called: the final outputs of each part that is scored. */
  private kept?: PartOutputs;
  /** Each held-out part's first final scoring. */
  private readonly held: HeldParts = {};
  /** What calibration multiplies the outputs by: one over the temperature. Without a validation part, it may be given. */
  scale?: number;

  constructor(
    readonly targets: NodeTargets,
    readonly split: Split,
    /** If it is given, it gets each reported row's `errors` under the final model, for a baseline that comes later. */
    readonly finalErrors?: Map<number, number[]>,
  ) {
    this.reported = split.test.length > 0 ? "test" : split.val.length > 0 ? "val" : "train";
  }

  scorer(part: SplitName): Scorer {
    const { targets } = this;
    const scorer = targets.scorer();
    this.latest[part] = scorer;
    const compares = this.isFinal && part === this.reported;
    const keep = this.keeper(part);
    const hold = this.holder(part, scorer);
    const { offsets } = this;
    if (!compares && !keep && !hold && !this.listener && !offsets) return scorer;
    return {
      ...scorer,
      add: (row, given) => {
        const outputs = offsets ? given.map((output, c) => output + offsets[row * given.length + c]) : given;
        scorer.add(row, outputs);
        this.listener?.(row, outputs);
        keep?.(row, outputs);
        hold?.(row, outputs);
        if (!compares) return;
        const errors = targets.errors(row, outputs);
        this.lead.add(errors, targets.errors(row));
        this.finalErrors?.set(row, errors);
      },
    };
  }

  /** What calibration would do to these outputs of validation rows. */
  correctionFor({ rows, outputs }: RowOutputs, gains?: Float32Array): Correction {
    const { calibration, head } = this.targets;
    const width = head.names.length;
    if (!calibration) return { scale: 1, shift: head.names.map(() => 0) };
    const truth = new Float32Array(outputs.length);
    for (const [i, row] of rows.entries()) calibration.truth(row, truth.subarray(i * width, (i + 1) * width));
    return fitCorrection({ ...calibration, outputs, truth, gains }, this.scale);
  }

  /** Corrects the output layer, and then chooses the threshold. It is called once, with the weights that are kept. */
  calibrate(validate: () => Scores | undefined, readout: Readout): void {
    const { calibration, head } = this.targets;
    if (calibration && head.kind !== "values") {
      const width = head.names.length;
      const { rows, outputs } = this.validationOutputs(validate);
      let gains: Float32Array | undefined;
      if (readout.isUneven) {
        const raised = readout.withShift(1, () => this.validationOutputs(validate).outputs);
        gains = Float32Array.from(rows, (_, i) => raised[i * width] - outputs[i * width]);
      }
      if (outputs.every(Number.isFinite)) {
        const correction = this.correctionFor({ rows, outputs }, gains);
        readout.correct(correction);
        this.scale = correction.scale;
        this.offsets = this.offsets?.map((offset) => correction.scale * offset);
        delete head.isWeighted;
      }
    }
    this.settle(validate);
  }

  /** Chooses the threshold, for outputs that are calibrated. What is scored from here on is final. */
  settle(validate: () => Scores | undefined): void {
    const { chooseThreshold } = this.targets;
    if (chooseThreshold && validate() && this.latest.val) chooseThreshold(this.latest.val);
    this.isFinal = true;
  }

  /** The result is filled in as the parts get their final scores. */
  keepOutputs(): PartOutputs {
    this.kept = {};
    return this.kept;
  }

  /** After the final scores. */
  details(): Pick<JobResult, "classes" | "confusion" | "scatter" | "targets" | "threshold"> {
    return { ...this.latest[this.reported]?.details?.(), ...describeThreshold(this.targets.head) };
  }

  /** After the final scores. */
  assess(): Assessment {
    return assess(this.targets, this.held, this.heldRows("train"));
  }

  /** Of the reported part. */
  finalScores(): Scores {
    return this.latest[this.reported]?.scores() ?? {};
  }

  /** After the final scores. */
  constantBaseline(): Baselines {
    const [scorer, outputs] = this.targets.constantScorer();
    for (const row of this.split[this.reported]) scorer.add(row, outputs);
    const name = this.targets.head.kind === "values" ? "mean" : "majority";
    const isBeaten = this.lead.isSignificant || this.latest[this.reported]?.ranksWell?.();
    return {
      scores: { [name]: scorer.scores() },
      warnings: isBeaten ? [] : [trivialBaselineWarning(name, this.reported)],
    };
  }

  /** A fixed sample of a part, in rising order. */
  private heldRows(part: SplitName): Int32Array {
    const rows = this.split[part];
    const fitting = Math.floor(CALIBRATION_VALUES / this.targets.head.names.length);
    const most = Math.max(FEWEST_HELD_ROWS, Math.min(fitting, MOST_HELD_ROWS));
    return rows.length <= most ? rows : shuffled(rows, keyOf(0, "held")).slice(0, most).sort();
  }

  private holder(part: SplitName, scorer: Scorer): Scorer["add"] | undefined {
    if (!this.isFinal || part === "train" || this.held[part]) return undefined;
    const rows = this.heldRows(part);
    const width = this.targets.head.names.length;
    const outputs = new Float32Array(rows.length * width).fill(Number.NaN);
    this.held[part] = { scorer, rows, outputs };
    return (row, given) => {
      const place = lowerBound(rows, row);
      if (rows[place] === row) outputs.set(given, place * width);
    };
  }

  private keeper(part: SplitName): Scorer["add"] | undefined {
    if (!this.kept || !this.isFinal) return undefined;
    const rows = this.split[part];
    const width = this.targets.head.names.length;
    const values = new Float32Array(rows.length * width).fill(Number.NaN);
    this.kept[part] = values;
    return (row, outputs) => values.set(outputs, lowerBound(rows, row) * width);
  }

  /** Of a fixed sample of the validation rows, in rising order however the rows are shared out. */
  validationOutputs(validate: () => Scores | undefined): RowOutputs {
    const width = this.targets.head.names.length;
    const most = Math.max(FEWEST_CALIBRATION_ROWS, Math.floor(CALIBRATION_VALUES / width));
    const rows = shuffled(this.split.val, keyOf(0, "calibration")).subarray(0, most).sort();
    return { rows, outputs: this.outputsOf(rows, validate) };
  }

  /** [rows, outputs] of these rising rows, as the scorers get them during `score`. */
  outputsOf(rows: Int32Array, score: () => void): Float32Array {
    const width = this.targets.head.names.length;
    const outputs = new Float32Array(rows.length * width);
    this.listener = (row, own) => {
      const place = lowerBound(rows, row);
      if (rows[place] === row) outputs.set(own, place * width);
    };
    if (rows.length > 0) score();
    this.listener = undefined;
    return outputs;
  }
}
