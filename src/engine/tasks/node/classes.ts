// One class for each node.
import { MAX_CLASSES } from "../../../spec/defaults/task.js";
import type { TaskSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import { sum } from "../../../spec/sums.js";
import { readCells } from "../../features/cells.js";
import type { NodeSet } from "../../graph/data.js";
import { logSumExp } from "../../ops/scalar.js";
import { F1Counts } from "./f1.js";
import { type ClassHead, decide, type Head } from "./head.js";
import { outputsFor } from "./inherited-head.js";
import { meanRanking, needsRanking, Ranking } from "./ranking.js";
import type { NodeTargets, Scorer, TargetColumns } from "./targets.js";

const MOST_CONFUSED = 100;

type Settings = Partial<Pick<TaskSpec, "metric" | "classWeight" | "threshold">>;

/** `balanced` weights give each class the same total, and the training rows a mean of 1. */
function classWeights(
  { classWeight = "none" }: Settings,
  names: string[],
  counts: Float64Array,
): Float32Array | undefined {
  if (classWeight === "none") return undefined;
  const [rows, present] = [sum(counts), counts.filter((count) => count > 0).length];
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
  const [counts, rankings] = [new F1Counts(names.length), ranked.map(() => new Ranking())];
  const confusion = names.length <= MOST_CONFUSED ? new Int32Array(names.length ** 2) : undefined;
  let [loss, rows] = [0, 0];
  return {
    add(row, outputs) {
      const [actual, predicted, total] = [codes[row], decide(head, outputs), logSumExp(outputs)];
      counts.add(actual, predicted === actual, true);
      if (predicted !== actual) counts.add(predicted, true, false);
      if (confusion) confusion[actual * names.length + predicted]++;
      for (let i = 0; i < ranked.length; i++)
        rankings[i].add(
          outputs[ranked[i]] - (names.length === 2 ? outputs[1 - ranked[i]] : total),
          actual === ranked[i],
        );
      loss += total - outputs[actual];
      rows++;
    },
    scores: () => ({ ...counts.scores(), ...(ranked.length > 0 && meanRanking(rankings)), loss: loss / rows }),
    bestMargin: () => rankings[0]?.scores().cut,
    details: () => ({
      classes: counts.byClass(names),
      confusion: confusion && {
        classes: names,
        counts: names.map((_, c) => [...confusion.subarray(c * names.length, (c + 1) * names.length)]),
      },
    }),
  };
}

function readClasses(nodes: NodeSet, column: string, stored?: Head): { names: string[]; codes: Int32Array } {
  const cells = readCells(nodes, column);
  if (!stored) return cells;
  const outputs = outputsFor(stored, cells.names, column);
  return { names: stored.names, codes: cells.codes.map((code) => (code < 0 ? -1 : outputs[code])) };
}

export function classTargets(nodes: NodeSet, column: string, settings: Settings = {}, stored?: Head): TargetColumns {
  const { names, codes } = readClasses(nodes, column, stored);
  if (names.length < 2 || names.length > MAX_CLASSES) {
    const detail = `Column "${column}" has ${names.length} distinct values; classification takes 2 to ${MAX_CLASSES}.`;
    throw unworkable("unusable-target", "/task/target", `${detail} Name another column in task.target.`);
  }

  function fit(trainRows: Int32Array): NodeTargets {
    const counts = new Float64Array(names.length);
    for (const row of trainRows) counts[codes[row]]++;
    const [weights, { threshold, metric = "acc" }] = [classWeights(settings, names, counts), settings];
    const positive = Number(counts[1] <= counts[0]);
    const head: ClassHead = { kind: "classes", names };
    if (typeof threshold === "number") head.threshold = { positive, margin: Math.log(threshold / (1 - threshold)) };
    const ranked = names.length === 2 ? [positive] : needsRanking(metric) ? [...names.keys()] : [];
    const total = trainRows.length + names.length;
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
      // One more of each class keeps the logarithm finite.
      constantScorer: () => [
        classScorer({ kind: "classes", names }, codes, ranked),
        Float32Array.from(counts, (count) => Math.log((count + 1) / total)),
      ],
      ...(threshold === "validation" && {
        calibrate(validation: Scorer): void {
          const margin = validation.bestMargin?.() ?? Number.NaN;
          if (Number.isFinite(margin)) head.threshold = { positive, margin };
        },
      }),
    };
  }
  return { strata: codes, fit };
}
