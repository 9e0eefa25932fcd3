// An ensemble's answer is the mean of its members' probabilities, or of their values, or of the logarithms that they learned.
// It is turned back into outputs, so that it is scored and described as any model's is.

import { logSumExp, sigmoid } from "../tensor/scalar.js";
import { type Head, logitsOf, onLearnedScale } from "./head.js";

/** Keeps a logarithm finite. */
const TINY = 1e-300;
/** The least distance from 1 that a label's probability is taken to have. */
const NEARLY_SURE = 1e-12;

/** From outputs, [rows, names], to probabilities or values of the same shape. */
export function answersOf(head: Head, outputs: Float32Array): Float64Array {
  const width = head.names.length;
  const answers = new Float64Array(outputs);
  if (head.kind === "values") return answers.map((output, i) => onLearnedScale(head, i % width, output));
  if (head.kind === "labels") return answers.map(sigmoid);
  for (let at = 0; at < outputs.length; at += width) {
    const logits = logitsOf(head, outputs.subarray(at, at + width));
    const total = logSumExp(logits);
    for (let c = 0; c < width; c++) answers[at + c] = Math.exp(logits[c] - total);
  }
  return answers;
}

function outputOf(head: Head, place: number, answer: number): number {
  if (head.kind === "values") {
    const mean = head.mean[place];
    return head.ceilings ? Math.log(Math.max(answer / mean, TINY)) : (answer - mean) / head.deviation[place];
  }
  const logarithm = Math.log(Math.max(answer, TINY));
  return head.kind === "classes" ? logarithm : logarithm - Math.log(Math.max(1 - answer, NEARLY_SURE));
}

/** The outputs under which `head` gives the mean of the members' answers, each [rows, names]. */
export function meanOutputs(head: Head, members: ArrayLike<number>[]): Float32Array {
  const outputs = new Float32Array(members[0].length);
  for (let i = 0; i < outputs.length; i++) {
    let total = 0;
    for (const answers of members) total += answers[i];
    outputs[i] = outputOf(head, i % head.names.length, total / members.length);
  }
  return outputs;
}
