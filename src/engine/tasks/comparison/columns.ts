// Scores served classes, labels or values. They are turned back into the outputs of one head, whichever model gave them,
// so that both models meet the same scorer, and each keeps its own calibration and threshold.

import type { Prediction } from "../../../spec/prediction.js";
import { respelled } from "../../graph/columns/vocabulary.js";
import { type ClassHead, toLearnedScale, type ValuesHead } from "../../targets/head.js";
import { meanOutputs } from "../../targets/mean-answer.js";
import type { NodeTargets } from "../../targets/targets.js";
import type { AskRows } from "./questions.js";
import type { UnseenExamples, UnseenRows } from "./unseen.js";

/** What a class counts for when a model has no output for it. */
const LEAST_PROBABILITY = 1e-12;

/** The outputs that say how likely each class is, and those that say which was chosen. */
type Reading = (row: number, answer: Prediction) => { stated: Float32Array; decided?: Float32Array };

function classReading(head: ClassHead): Reading {
  let names: string[] | undefined;
  return (_row, { probabilities = {}, label, labels = [label] }) => {
    const given = new Map(Object.entries(probabilities));
    names ??= respelled(head.names, [...given.keys()]);
    return {
      stated: meanOutputs(head, [names.map((name) => Math.max(given.get(name) ?? 0, LEAST_PROBABILITY))]),
      decided: Float32Array.from(names, (name) => (labels.includes(name) ? 1 : -1)),
    };
  };
}

function valueReading(head: ValuesHead, { offset }: NodeTargets): Reading {
  return (row, { values = {} }) => {
    const learned = head.names.map((name, t) =>
      Object.hasOwn(values, name) ? toLearnedScale(head, t, values[name]) - (offset?.(row, t) ?? 0) : head.mean[t],
    );
    return { stated: meanOutputs(head, [learned]) };
  };
}

function countRarer({ truth }: NodeTargets, rows: Int32Array): number {
  const counts = new Map<string, number>();
  for (const row of rows) {
    const held = Array.from(truth(row)).flatMap((value, output) => (value === 1 ? output : []));
    counts.set(held.join(), (counts.get(held.join()) ?? 0) + 1);
  }
  return rows.length - [...counts.values()].reduce((most, count) => Math.max(most, count), 0);
}

/** `targets` must be freshly fitted, since their head is changed. An item without an answer gets the trivial baseline's. */
export function unseenColumns({ rows, after }: UnseenRows, targets: NodeTargets, ask: AskRows): UnseenExamples {
  const { head } = targets;
  // Served answers have had these applied.
  if (head.kind !== "values") for (const field of ["threshold", "leaning", "isWeighted"] as const) delete head[field];
  const [, trivial] = targets.constantScorer();
  return {
    count: rows.length,
    rarer: head.kind === "values" ? undefined : countRarer(targets, rows),
    after,
    async score(model, pause) {
      const read = head.kind === "values" ? valueReading(head, targets) : classReading(head);
      const statements = targets.scorer();
      const decisions = targets.scorer();
      for await (const answered of ask(model, rows)) {
        for (const [i, answer] of answered.answers.entries()) {
          const row = answered.rows[i];
          const { stated, decided = stated }: ReturnType<Reading> = answer.error
            ? { stated: trivial }
            : read(row, answer);
          statements.add(row, stated);
          decisions.add(row, decided);
        }
        await pause();
      }
      if (head.kind === "values") return statements.scores();
      const { acc, macro_f1 } = decisions.scores();
      return { ...statements.scores(), acc, macro_f1 };
    },
  };
}
