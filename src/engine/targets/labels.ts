// Any number of labels for each node: a yes-or-no decision for each output.

import { labelsIn } from "../../spec/cells.js";
import { naturalOrder } from "../../spec/natural-order.js";
import { unworkable } from "../../spec/problem.js";
import type { ColumnTask } from "../../spec/requests/task.js";
import { sum } from "../../spec/sums.js";
import { isUnlabelled } from "../../spec/unlabelled.js";
import type { CategoryColumn, NodeSet } from "../graph/data.js";
import { viewArray } from "../storage/arrays.js";
import { sigmoid, softPlus } from "../tensor/scalar.js";
import { F1Counts } from "./f1.js";
import type { ClassHead, Head } from "./head.js";
import { outputsFor } from "./inherited-head.js";
import { meanRanking, needsRanking, Ranking } from "./ranking.js";
import { Reliability } from "./reliability.js";
import { batchValues, readMatrix, rowOf, type TargetMatrix } from "./target-matrix.js";
import { type NodeTargets, type Scorer, scoresByTarget, type TargetColumns } from "./targets.js";

type Settings = Partial<Pick<ColumnTask, "metric" | "calibrate" | "unlabelled">>;

interface LabelSets {
  names: string[];
  count: number;
  /** The labels that a node has, or nothing if all is blank for it. */
  labelsOf(row: number): number[] | undefined;
  /** Writes 1, 0 or NaN for each label of a node that is not all blank. */
  write(row: number, into: Float32Array): void;
}

/** A node goes by its rarest label, so that a random split shares out the scarce ones. Those with none are a group. */
function rarestLabels({ names, count, labelsOf }: LabelSets): Int32Array {
  const none = names.length;
  const sizes = new Float64Array(none + 1).with(none, Infinity);
  for (let row = 0; row < count; row++) for (const label of labelsOf(row) ?? []) sizes[label]++;
  const rarer = (a: number, b: number): number => (sizes[b] < sizes[a] ? b : a);
  return new Int32Array(count).map((_, row) => labelsOf(row)?.reduce(rarer, none) ?? -1);
}

/** This many decisions are enough to choose one threshold from. */
const POOLED_DECISIONS = 1 << 19;

/** A label is predicted where its output is above `margin`. */
function labelScorer({ names, write }: LabelSets, metric: string, margin = 0): Scorer {
  const pooled = new Ranking();
  const counts = new F1Counts(names.length);
  const actual = new Float32Array(names.length);
  const rankings = needsRanking(metric) ? names.map(() => new Ranking()) : undefined;
  const reliability = new Reliability();
  let loss = 0;
  let squares = 0;
  let decisions = 0;
  return {
    add(row, outputs) {
      write(row, actual);
      for (let label = 0; label < actual.length; label++) {
        if (Number.isNaN(actual[label])) continue;
        counts.add(label, outputs[label] > margin, actual[label] === 1);
        if (decisions < POOLED_DECISIONS) pooled.add(outputs[label], actual[label] === 1);
        rankings?.[label].add(outputs[label], actual[label] === 1);
        loss += softPlus(outputs[label]) - outputs[label] * actual[label];
        const probability = sigmoid(outputs[label]);
        reliability.add(probability, actual[label] === 1);
        squares += (probability - actual[label]) ** 2;
        decisions++;
      }
    },
    scores: () => ({
      ...counts.scores(),
      ...(rankings && meanRanking(rankings)),
      loss: loss / decisions,
      ece: reliability.ece,
      brier: squares / decisions,
    }),
    details: () => ({
      classes: counts.byClass(names),
      ...(rankings &&
        scoresByTarget(names, (label) => ({ count: rankings[label].count, ...meanRanking([rankings[label]]) }))),
    }),
    ranking: pooled,
    reliability,
  };
}

/** Each label's log-odds among `rows`, with one more on either side. */
function labelOdds({ names, write }: LabelSets, rows: Int32Array): Float32Array {
  const [actual, yes, no] = [0, 1, 1].map((start) => new Float32Array(names.length).fill(start));
  for (const row of rows) {
    write(row, actual);
    for (let label = 0; label < actual.length; label++)
      if (!Number.isNaN(actual[label])) (actual[label] ? yes : no)[label]++;
  }
  return yes.map((count, label) => Math.log(count / no[label]));
}

/** The margin at which a model that knows only these log-odds can expect its best micro-F1. */
function constantMargin(prior: Float32Array): number {
  const falling = prior.toSorted().reverse();
  const expected = sum(Array.from(falling, sigmoid));
  let hits = 0;
  let best = { f1: 0, margin: 0 };
  for (const [i, odds] of falling.entries()) {
    hits += sigmoid(odds);
    const f1 = (2 * hits) / (i + 1 + expected);
    if (f1 > best.f1) best = { f1, margin: falling[i + 1] ?? -Infinity };
  }
  return best.margin;
}

function labelTargets(sets: LabelSets, { metric = "acc", calibrate }: Settings): TargetColumns {
  const { names, write } = sets;
  const actual = new Float32Array(names.length);
  function fit(trainRows: Int32Array): NodeTargets {
    const prior = labelOdds(sets, trainRows);
    const head: ClassHead = { kind: "labels", names };
    return {
      head,
      loss: (rows) => ({ kind: "binary-cross-entropy", ...batchValues(rows, names.length, write) }),
      scorer: () => labelScorer(sets, metric, head.margin),
      constantScorer: () => [labelScorer(sets, metric, head.margin === undefined ? 0 : constantMargin(prior)), prior],
      errors(row, outputs = prior) {
        write(row, actual);
        const errors = [0, 0];
        for (const [label, truth] of actual.entries()) {
          if (Number.isNaN(truth)) continue;
          errors[0] += Number(outputs[label] > 0 !== (truth === 1));
          errors[1] += softPlus(outputs[label]) - outputs[label] * truth;
        }
        return errors;
      },
      truth(row) {
        write(row, actual);
        return actual.slice();
      },
      ...(calibrate !== false && {
        calibration: { exclusive: false, prior, leaning: new Float32Array(names.length), truth: write },
        // True probabilities of rare labels seldom pass a half, so that cut would predict too few.
        chooseThreshold(validation) {
          const margin = validation.ranking?.scores().cut ?? Number.NaN;
          if (Number.isFinite(margin)) head.margin = margin;
        },
      }),
    };
  }
  return { strata: rarestLabels(sets), fit };
}

/** From cells such as "a|b". */
export function labelCellTargets(column: CategoryColumn, settings: Settings = {}, stored?: Head): TargetColumns {
  const isBlank = column.values.map((cell) => isUnlabelled(cell, settings.unlabelled));
  const cells = column.values.map((cell, code) => (isBlank[code] ? [] : labelsIn(cell)));
  const distinct = [...new Set(cells.flat())];
  const names = stored?.names ?? Array.from(naturalOrder(distinct), (i) => distinct[i]);
  const outputs = stored && outputsFor(stored, distinct, column.name);
  const places = new Map(outputs ? distinct.map((name, i) => [name, outputs[i]]) : names.map((name, i) => [name, i]));
  const sets = cells.map((cell) => [...new Set(cell.flatMap((name) => places.get(name) ?? []))]);
  const codes = viewArray(column.codes, Int32Array);
  return labelTargets(
    {
      names,
      count: codes.length,
      labelsOf: (row) => (codes[row] < 0 || isBlank[codes[row]] ? undefined : sets[codes[row]]),
      write(row, into) {
        into.fill(0);
        for (const label of sets[codes[row]]) into[label] = 1;
      },
    },
    settings,
  );
}

/** From a matrix of 0 and 1. The labels of a lone vector column are named by their places, as classes would be. */
export function labelMatrixTargets(nodes: NodeSet, columns: string[], settings: Settings = {}): TargetColumns {
  const matrix = readMatrix(nodes, columns, settings.unlabelled);
  return flagTargets(matrix, settings, columns.length === 1 ? matrix.names.map((_, t) => String(t)) : matrix.names);
}

export function flagTargets(matrix: TargetMatrix, settings: Settings, labelNames = matrix.names): TargetColumns {
  const { names, values } = matrix;
  const stray = values.findIndex((value) => value !== 0 && value !== 1 && !Number.isNaN(value));
  if (stray >= 0) {
    const detail = `"${names[stray % names.length]}" holds ${values[stray]}, and a label is 0, 1 or blank.`;
    throw unworkable(
      "unusable-target",
      "/task/target",
      `${detail} Correct it, list it in task.unlabelled if it means unknown, or set task.kind to "node-regression".`,
    );
  }
  const labels = names.map((_, label) => label);
  return labelTargets(
    {
      names: labelNames,
      count: values.length / names.length,
      labelsOf(row) {
        const own = rowOf(matrix, row);
        return own.every(Number.isNaN) ? undefined : labels.filter((label) => own[label] === 1);
      },
      write: (row, into) => into.set(rowOf(matrix, row)),
    },
    settings,
  );
}
