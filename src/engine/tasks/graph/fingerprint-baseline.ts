// The `fingerprint` baseline: kernel ridge regression on what a chemist would try first. Its work is bounded.

import type { SplitName } from "../../../spec/defaults/split.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { lowerIsBetter } from "../../../spec/metrics.js";
import { sum } from "../../../spec/sums.js";
import { similarityTo } from "../../chemistry/similarity.js";
import type { StandardMolecule } from "../../chemistry/standard-molecule.js";
import { keyOf, shuffled } from "../../random.js";
import { fitCorrection } from "../../targets/calibration.js";
import { fitRidge, type KernelSample, type Ridge, ridgeOutput } from "../../targets/kernel-ridge.js";
import type { Scoreboard } from "../../targets/scoreboard.js";
import { type Baselines, Lead } from "../../targets/skill.js";
import type { NodeTargets } from "../../targets/targets.js";

export type StandardsOf = (rows: Int32Array) => Promise<StandardMolecule[]>;

const MOST_ROWS = { train: 4000, val: 500, scored: 5000 };
/** Of the squares of the targets' counts of training values, which is what a step of all their solves costs. */
const MOST_WORK = 4e7;
/** The slope of the logit at a probability of a half. */
const LOGIT_SLOPE = 4;
/** Of those that `errors` gives: the absolute error, or the cross-entropy. */
const COMPARED_ERROR = 1;

const sampleOf = (rows: Int32Array, most: number): Int32Array =>
  rows.length <= most ? rows : shuffled(rows, keyOf(0, "fingerprint")).subarray(0, most).sort();

/** [rows, outputs]: standardised values, or 1 and 0 for classes and labels. */
function truthOf({ head, loss }: NodeTargets, rows: Int32Array): { values: Float32Array; sides?: Int8Array } {
  const wanted = loss(rows);
  if (wanted.kind !== "cross-entropy") return wanted;
  const width = head.names.length;
  return {
    values: new Float32Array(rows.length * width).map((_, i) =>
      Number(wanted.classes[Math.floor(i / width)] === i % width),
    ),
  };
}

/** Fewer where there are many targets, and each is filled in. */
function trainingRows(targets: NodeTargets, train: Int32Array): Int32Array {
  const width = targets.head.names.length;
  const rows = sampleOf(train, Math.min(MOST_ROWS.train, Math.ceil(MOST_WORK / 10 / width)));
  const counts = new Float64Array(width);
  for (const [i, value] of truthOf(targets, rows).values.entries()) counts[i % width] += Number(!Number.isNaN(value));
  return sampleOf(rows, Math.ceil(rows.length * Math.sqrt(MOST_WORK / sum(counts.map((count) => count ** 2)))));
}

/** From a row of the kernel to the outputs that the job's own head would give. */
function fitOutputs(
  targets: NodeTargets,
  rows: Record<"train" | "val", Int32Array>,
  kernels: Record<"train" | "val", Float32Array[]>,
): (kernel: Float32Array) => Float32Array {
  const { kind, names } = targets.head;
  const width = names.length;
  const truths = { train: truthOf(targets, rows.train), val: truthOf(targets, rows.val) };
  const sample = (part: "train" | "val", t: number): KernelSample => ({
    kernel: kernels[part],
    values: Array.from(rows[part], (_, i) => truths[part].values[i * width + t]),
    sides: Array.from(rows[part], (_, i) => truths[part].sides?.[i * width + t] ?? 0),
  });
  const fits: Ridge[] = names.map((_, t) => fitRidge(sample("train", t), sample("val", t)));
  if (kind === "values") return (kernel) => Float32Array.from(fits, (fit) => ridgeOutput(fit, kernel));

  // The fits are rough probabilities. They move the log-odds in proportion, by as much as validation finds.
  const [, prior] = targets.constantScorer();
  const logits = (kernel: Float32Array): Float32Array =>
    prior.map((odds, t) => odds + LOGIT_SLOPE * (ridgeOutput(fits[t], kernel) - fits[t].mean));
  const outputs = new Float32Array(rows.val.length * width);
  for (const [i, kernel] of kernels.val.entries()) outputs.set(logits(kernel), i * width);
  const leaning = new Float32Array(width);
  const { scale, shift } = fitCorrection({
    exclusive: kind === "classes",
    outputs,
    truth: truths.val.values,
    prior,
    leaning,
  });
  return (kernel) => logits(kernel).map((logit, t) => scale * logit + shift[t]);
}

const behindWarning = (part: SplitName): string =>
  `On the "${part}" part, the model is behind the "fingerprint" baseline by more than chance would make it. Train for longer, or try "ensemble" or "search". On few molecules, fingerprints often stay ahead.`;

/** After the model's final scores. It reads the part that they are reported on only to score it. */
async function fingerprintBaseline(board: Scoreboard, metric: string, standardsOf: StandardsOf): Promise<Baselines> {
  const { targets, split, reported } = board;
  const rows = { train: trainingRows(targets, split.train), val: sampleOf(split.val, MOST_ROWS.val) };
  const known = await standardsOf(rows.train);
  const kernelOf = similarityTo(known);
  const outputsOf = fitOutputs(targets, rows, {
    train: known.map(kernelOf),
    val: (await standardsOf(rows.val)).map(kernelOf),
  });

  const scored = sampleOf(split[reported], MOST_ROWS.scored);
  const scorer = targets.scorer();
  const lead = new Lead();
  for (const [i, molecule] of (await standardsOf(scored)).entries()) {
    const row = scored[i];
    const outputs = outputsOf(kernelOf(molecule));
    scorer.add(row, outputs);
    lead.add(board.finalErrors?.get(row) ?? [], targets.errors(row, outputs));
  }
  const scores = scorer.scores();
  const gain = (lowerIsBetter(metric) ? -1 : 1) * (board.finalScores()[metric] - scores[metric]);
  return {
    scores: { fingerprint: { ...scores, ...(scored.length < split[reported].length && { sampled: scored.length }) } },
    warnings: gain < 0 && lead.isBehindIn(COMPARED_ERROR) ? [behindWarning(reported)] : [],
  };
}

/** With the constant baseline. The model is trained, and must not be lost over a baseline. */
export async function moleculeBaselines(
  board: Scoreboard,
  { task, preset }: TrainSpec,
  standardsOf: StandardsOf,
): Promise<Baselines> {
  const constant = board.constantBaseline();
  // A preset runs without the toolkit.
  if (preset) return constant;
  const { scores, warnings } = await fingerprintBaseline(board, task.metric, standardsOf).catch((error: Error) => ({
    scores: {},
    warnings: [`There is no "fingerprint" baseline: ${error.message}`],
  }));
  return { scores: { ...constant.scores, ...scores }, warnings: [...constant.warnings, ...warnings] };
}
