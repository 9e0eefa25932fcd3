// A held-out part as the final model scored it.

import { type ClassHead, decide, logitsOf, onLearnedScale, type ValuesHead } from "../head.js";
import { answersOf } from "../mean-answer.js";
import type { NodeTargets, Scorer } from "../targets.js";
import { type Measured, tellsError } from "./intervals.js";

export interface HeldPart {
  /** It has had all of the part's rows. */
  scorer: Scorer;
  /** A fixed sample of them, rising. */
  rows: Int32Array;
  /** [rows, outputs] */
  outputs: Float32Array;
}

export interface Classified {
  probabilities: Float64Array;
  /** 1, 0 or NaN for each output. */
  truth: ArrayLike<number>;
  isAnswer(output: number): boolean;
}

function finiteRows({ rows, outputs }: HeldPart): { row: number; outputs: Float32Array }[] {
  const width = outputs.length / rows.length;
  return Array.from(rows, (row, i) => ({ row, outputs: outputs.subarray(i * width, (i + 1) * width) })).filter((one) =>
    one.outputs.every(Number.isFinite),
  );
}

/** For each target, the examples that tell the size of its error. */
export function measuredIn(part: HeldPart, targets: NodeTargets, head: ValuesHead): Measured[][] {
  const byTarget = head.names.map((): Measured[] => []);
  for (const { row, outputs } of finiteRows(part)) {
    const truth = targets.truth(row);
    for (const [t, examples] of byTarget.entries()) {
      if (Number.isNaN(truth[t])) continue;
      const predicted = onLearnedScale(head, t, outputs[t]) + (targets.offset?.(row, t) ?? 0);
      const example = { predicted, actual: truth[t], side: targets.side?.(row, t) ?? 0 };
      if (tellsError(example)) examples.push(example);
    }
  }
  return byTarget;
}

export function classifiedIn(part: HeldPart, targets: NodeTargets, head: ClassHead): Classified[] {
  return finiteRows(part).map(({ row, outputs }) => {
    const chosen = head.kind === "classes" ? decide(head, logitsOf(head, outputs)) : undefined;
    return {
      probabilities: answersOf(head, outputs),
      truth: targets.truth(row),
      isAnswer: (c) => (chosen === undefined ? outputs[c] > (head.margin ?? 0) : c === chosen),
    };
  });
}
