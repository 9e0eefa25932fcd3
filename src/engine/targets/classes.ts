// One class for each node.

import type { ColumnTask } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import { sum } from "../../spec/sums.js";
import { ambiguousCode, isUnlabelled, loneNegative } from "../../spec/unlabelled.js";
import { readCells } from "../graph/columns/cells.js";
import type { NodeSet } from "../graph/data.js";
import { argMax, logSumExp } from "../tensor/scalar.js";
import { MAX_CLASSES } from "./defaults.js";
import { F1Counts } from "./f1.js";
import { type ClassHead, decide, type Head, logitsOf } from "./head.js";
import { outputsFor } from "./inherited-head.js";
import { meanRanking, needsRanking, Ranking } from "./ranking.js";
import { Reliability } from "./reliability.js";
import type { NodeTargets, Scorer, TargetColumns } from "./targets.js";
import { frontier, nearestCut } from "./uncertainty/cuts.js";

const MOST_CONFUSED = 100;

type Settings = Partial<Pick<ColumnTask, "metric" | "classWeight" | "threshold" | "calibrate" | "unlabelled">>;

/** `balanced` weights give each class the same total, and the training rows a mean of 1. */
function classWeights(
  { classWeight = "none" }: Settings,
  names: string[],
  counts: Float64Array,
): Float32Array | undefined {
  if (classWeight === "none") return undefined;
  const rows = sum(counts);
  const present = counts.filter((count) => count > 0).length;
  if (classWeight === "balanced")
    return Float32Array.from(counts, (count) => (count > 0 ? rows / (present * count) : 1));
  const given = new Map(Object.entries(classWeight));
  const stray = [...given.keys()].find((name) => !names.includes(name));
  if (stray === undefined) return Float32Array.from(names, (name) => given.get(name) ?? 1);
  const detail = `task.classWeight names "${stray}", which is no class. Write classes as the column does, such as "${names[0]}".`;
  throw unworkable("unknown-class", "/task/classWeight", detail);
}

/** `ranked` are the classes that `auc` and `ap` are a mean over. */
function classScorer(head: ClassHead, codes: Int32Array, ranked: number[]): Scorer {
  const { names } = head;
  const counts = new F1Counts(names.length);
  const rankings = ranked.map(() => new Ranking());
  const confusion = names.length <= MOST_CONFUSED ? new Int32Array(names.length ** 2) : undefined;
  const reliability = new Reliability();
  let loss = 0;
  let squares = 0;
  let rows = 0;
  return {
    add(row, raw) {
      const outputs = logitsOf(head, raw);
      const actual = codes[row];
      const predicted = decide(head, outputs);
      // One exponential for each class serves the loss and Brier's score.
      const likeliest = argMax(outputs);
      let odds = 0;
      let squaredOdds = 0;
      for (let c = 0; c < names.length; c++) {
        const ratio = c === likeliest ? 0 : Math.exp(outputs[c] - outputs[likeliest]);
        odds += ratio;
        squaredOdds += ratio * ratio;
      }
      const total = outputs[likeliest] + Math.log1p(odds);
      counts.add(actual, predicted === actual, true);
      if (predicted !== actual) counts.add(predicted, true, false);
      if (confusion) confusion[actual * names.length + predicted]++;
      for (let i = 0; i < ranked.length; i++)
        rankings[i].add(
          outputs[ranked[i]] - (names.length === 2 ? outputs[1 - ranked[i]] : total),
          actual === ranked[i],
        );
      // Of two classes, these are about the rarer one; of more, `ece` is about the likeliest.
      const stated = names.length === 2 ? ranked[0] : likeliest;
      reliability.add(Math.exp(outputs[stated] - total), stated === actual);
      squares +=
        actual === likeliest
          ? (squaredOdds + odds ** 2) / (1 + odds) ** 2
          : (1 + squaredOdds) / (1 + odds) ** 2 - 2 * Math.exp(outputs[actual] - total) + 1;
      loss += total - outputs[actual];
      rows++;
    },
    scores: () => ({
      ...counts.scores(),
      ...(ranked.length > 0 && meanRanking(rankings)),
      loss: loss / rows,
      ece: reliability.ece,
      brier: squares / rows / (names.length === 2 ? 2 : 1),
    }),
    ranksWell: () => names.length === 2 && rankings[0].beatsChance(),
    ranking: names.length === 2 ? rankings[0] : undefined,
    reliability,
    details: () => ({
      classes: counts.byClass(names),
      confusion: confusion && {
        classes: names,
        counts: names.map((_, c) => [...confusion.subarray(c * names.length, (c + 1) * names.length)]),
      },
    }),
  };
}

type Classes = { names: string[]; codes: Int32Array };

function withoutCodes({ names, codes }: Classes, unlabelled?: string[]): Classes {
  if (!unlabelled?.length) return { names, codes };
  const kept: string[] = [];
  const places = names.map((name) => (isUnlabelled(name, unlabelled) ? -1 : kept.push(name) - 1));
  return { names: kept, codes: codes.map((code) => places[code] ?? -1) };
}

function readClasses(nodes: NodeSet, column: string, { unlabelled }: Settings, stored?: Head): Classes {
  const cells = withoutCodes(readCells(nodes, column), unlabelled);
  if (!stored) return cells;
  const outputs = outputsFor(stored, cells.names, column);
  return { names: stored.names, codes: cells.codes.map((code) => (code < 0 ? -1 : outputs[code])) };
}

export function classTargets(nodes: NodeSet, column: string, settings: Settings = {}, stored?: Head): TargetColumns {
  const { names, codes } = readClasses(nodes, column, settings, stored);
  if (names.length < 2 || names.length > MAX_CLASSES) {
    const detail = `Column "${column}" has ${names.length} distinct values; classification takes 2 to ${MAX_CLASSES}.`;
    throw unworkable("unusable-target", "/task/target", `${detail} Name another column in task.target.`);
  }

  function fit(trainRows: Int32Array): NodeTargets {
    const counts = new Float64Array(names.length);
    for (const row of trainRows) counts[codes[row]]++;
    const weights = classWeights(settings, names, counts);
    const { threshold, metric = "acc" } = settings;
    const positive = Number(counts[1] <= counts[0]);
    const head: ClassHead = { kind: "classes", names };
    if (typeof threshold === "number") head.threshold = { positive, margin: Math.log(threshold / (1 - threshold)) };
    const goal = typeof threshold === "object" ? threshold : undefined;
    const ranked = names.length === 2 ? [positive] : needsRanking(metric) ? [...names.keys()] : [];
    // One more of each class keeps the logarithm finite.
    const prior = Float32Array.from(counts, (count) => Math.log((count + 1) / (trainRows.length + names.length)));
    const majority = argMax(prior);
    const leaning = weights?.map(Math.log) ?? new Float32Array(names.length);
    if (weights && settings.calibrate !== false) Object.assign(head, { leaning: [...leaning], isWeighted: true });
    return {
      head,
      loss(rows) {
        const classes = new Int32Array(rows.length);
        let counted = 0;
        for (let i = 0; i < rows.length; i++) {
          classes[i] = rows[i] < 0 ? -1 : codes[rows[i]];
          if (classes[i] >= 0) counted++;
        }
        return { kind: "cross-entropy", classes, weights, share: 1 / Math.max(counted, 1) };
      },
      scorer: () => classScorer(head, codes, ranked),
      constantScorer: () => [classScorer({ kind: "classes", names }, codes, ranked), prior],
      errors: (row, outputs) =>
        outputs
          ? [Number(argMax(outputs) !== codes[row]), logSumExp(outputs) - outputs[codes[row]]]
          : [Number(majority !== codes[row]), -prior[codes[row]]],
      truth: (row) => new Float32Array(names.length).fill(1, codes[row], codes[row] + 1),
      ...(names.length === 2 && { positive, goal }),
      ...(settings.calibrate !== false && {
        calibration: {
          exclusive: true,
          prior,
          leaning,
          truth: (row, into) => into.fill(0).fill(1, codes[row], codes[row] + 1),
        },
      }),
      ...((goal || threshold === "validation") && {
        chooseThreshold({ ranking }: Scorer): void {
          const margin = goal ? nearestCut(frontier(ranking?.cuts() ?? []), goal)?.margin : ranking?.scores().cut;
          if (margin !== undefined && Number.isFinite(margin)) head.threshold = { positive, margin };
        },
      }),
    };
  }

  function checkCodes(): void {
    const code = loneNegative(names.map(Number));
    if (code !== undefined) throw ambiguousCode(column, code);
  }
  return { strata: codes, fit, checkCodes };
}
