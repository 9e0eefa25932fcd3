// The baseline that answers for each example with its node's previous target.

import type { SplitName } from "../../spec/defaults/split.js";
import type { Scores } from "../../spec/job-result.js";
import type { ColumnTask } from "../../spec/requests/task.js";
import type { NodeSet } from "../graph/data.js";
import { orderByTime } from "../graph/sort-entries.js";
import type { Split } from "../splits/nodes.js";
import { targetNames } from "./defaults.js";
import { errorScorer } from "./error-scorer.js";
import { readTargets } from "./read.js";
import { fitHead } from "./regression.js";
import { readMatrix, rowOf } from "./target-matrix.js";
import type { NodeTargets } from "./targets.js";

/** Example i's previous target is in row rows[i] of a table with the target columns. −1 or a blank means none. */
export interface PreviousTargets {
  table: NodeSet;
  rows: Int32Array;
}

interface Subject {
  table: NodeSet;
  task: ColumnTask;
  targets: NodeTargets;
  split: Split;
}

/** These judge probabilities, and the others the answer. */
const PROBABILITY_SCORES = ["auc", "ap", "loss", "ece", "brier"];

/** Of a table of labels: each row's node's last row that has a target and is strictly earlier, or −1. */
export function previousLabels(
  table: NodeSet,
  task: ColumnTask,
  nodes: Int32Array,
  times: Float64Array,
): PreviousTargets {
  const { strata } = readTargets(table, task);
  const rows = new Int32Array(nodes.length).fill(-1);
  const latest = new Map<number, number>();
  for (const row of orderByTime(times, nodes)) {
    if (strata[row] < 0 || Number.isNaN(times[row])) continue;
    const before = latest.get(nodes[row]) ?? -1;
    rows[row] = times[before] === times[row] ? rows[before] : before;
    latest.set(nodes[row], row);
  }
  return { table, rows };
}

/** An example without a previous value gets the training mean. */
function valueScores({ table, task, split }: Subject, previous: PreviousTargets, part: SplitName): Scores {
  const read = (from: NodeSet): ReturnType<typeof readMatrix> => readMatrix(from, targetNames(task), task.unlabelled);
  const matrix = read(table);
  const earlier = read(previous.table);
  const head = fitHead(matrix, split.train);
  // With outputs of zero the answer is the mean, and the offset moves it to the previous value with all its digits.
  const offset = (row: number, t: number): number =>
    previous.rows[row] < 0 ? 0 : rowOf(earlier, previous.rows[row])[t] - head.mean[t] || 0;
  const scorer = errorScorer(matrix, head, "squared", offset);
  const zeros = new Float32Array(head.names.length);
  for (const row of split[part]) scorer.add(row, zeros);
  // Its loss would not be the job's, which may have no value at an answer of 0.
  const { loss: _, ...scores } = scorer.scores();
  return scores;
}

/**
 * The answer is the previous class, or without one the commonest. Its probabilities are how often each class followed
 * that one in training, since a certainty would have no finite loss.
 */
function classScores({ table, task, targets, split }: Subject, previous: PreviousTargets, part: SplitName): Scores {
  const classesIn = (from: NodeSet): Int32Array => readTargets(from, task, targets.head).strata;
  const classes = classesIn(table);
  const earlier = classesIn(previous.table);
  const previousOf = (row: number): number => earlier[previous.rows[row]] ?? -1;
  const followers = new Map<number, { total: number; counts: Map<number, number> }>();
  for (const row of split.train) {
    const seen = followers.get(previousOf(row)) ?? { total: 0, counts: new Map<number, number>() };
    followers.set(previousOf(row), seen);
    seen.total++;
    seen.counts.set(classes[row], (seen.counts.get(classes[row]) ?? 0) + 1);
  }
  const [answers, prior] = targets.constantScorer();
  const [chances] = targets.constantScorer();
  for (const row of split[part]) {
    const last = previousOf(row);
    const { total = 0, counts } = followers.get(last) ?? {};
    answers.add(row, last < 0 ? prior : prior.map((_, c) => Number(c === last)));
    chances.add(
      row,
      prior.map((log, c) => Math.log(((counts?.get(c) ?? 0) + Math.exp(log)) / (total + 1))),
    );
  }
  const judged = Object.entries(chances.scores()).filter(([name]) => PROBABILITY_SCORES.includes(name));
  return { ...answers.scores(), ...Object.fromEntries(judged) };
}

/** On the last part that has examples. Nothing for sets of labels, or where no example there has a previous one. */
export function lastBaseline(subject: Subject, previous: PreviousTargets | undefined): Record<string, Scores> {
  const { split, targets } = subject;
  const part = split.test.length > 0 ? "test" : split.val.length > 0 ? "val" : "train";
  if (!previous || targets.head.kind === "labels" || split[part].every((row) => previous.rows[row] < 0)) return {};
  return { last: (targets.head.kind === "values" ? valueScores : classScores)(subject, previous, part) };
}
