// Explanations by occlusion (Zeiler and Fergus, 2014): a cause's effect is how much the explained quantity falls when
// that cause alone is taken away. What every task's explanations have in common is here.

import { setImmediate } from "node:timers/promises";
import { quoted } from "../../spec/defaults/options.js";
import { CAUSE_KINDS, type CauseKind, type Causes, type Explanation } from "../../spec/explanation.js";
import { LIMITS } from "../../spec/limits.js";
import type { Prediction } from "../../spec/prediction.js";
import { Problem, unworkable } from "../../spec/problem.js";
import { type Head, inOwnUnit, logitsOf } from "../targets/head.js";

/** What an ensemble tells its members about one item, so that all their effects are about the same thing. */
export interface Guide {
  /** The class, label or target that the ensemble explains. */
  explained?: string;
  /** In a second round: causes that only other members measured. A member that screens measures these, and need no others. */
  causes?: Causes;
}

export interface Inquiry {
  /** How many causes of each kind will be shown. A screen keeps at least as many. */
  top: number;
  target?: string;
  /** A molecule's explanation is to have a drawing. */
  drawing?: boolean;
  /** One for each asked item, those with errors included. */
  guides?: Guide[];
}

export type Cause = NonNullable<Causes[CauseKind]>[number];

const NAMING_FIELDS = ["column", "index", "nodeType", "src", "dst", "relation", "srcType", "dstType", "time"];

/** The same for the same cause, whichever model names it. */
export const causeKey = (cause: Omit<Cause, "effect">): string => JSON.stringify(cause, NAMING_FIELDS);

/** The place among the head's outputs of what is explained about the asked item `item`, whose `prediction` this is. */
export function explainedOutput({ names }: Head, prediction: Prediction, inquiry: Inquiry, item: number): number {
  const name = inquiry.guides?.[item]?.explained ?? inquiry.target ?? prediction.label;
  if (name === undefined) {
    const odds = names.map((label) => prediction.probabilities?.[label] ?? 0);
    return odds.reduce((best, value, place) => (value > odds[best] ? place : best), 0);
  }
  if (names.includes(name)) return names.indexOf(name);
  const some = `${quoted(names.slice(0, 20), ", ")}${names.length > 20 ? " and others" : ""}`;
  throw unworkable("unknown-target", "/target", `The model does not predict "${name}". It predicts ${some}.`);
}

/** From one item's outputs: the log-odds of a class or a label, or a value in its target's unit. */
export function explainedQuantity(head: Head, outputs: Float32Array, output: number): number {
  if (head.kind === "values") return inOwnUnit(head, output, outputs[output]);
  if (head.kind === "labels") return outputs[output];
  const logits = logitsOf(head, outputs);
  let largest = Number.NEGATIVE_INFINITY;
  for (let c = 0; c < logits.length; c++) if (c !== output) largest = Math.max(largest, logits[c]);
  let others = 0;
  for (let c = 0; c < logits.length; c++) if (c !== output) others += Math.exp(logits[c] - largest);
  return logits[output] - largest - Math.log(others);
}

/** An effect is a difference of float32 outputs, so further digits would be noise. */
const EFFECT_DIGITS = 5;

/** The `top` largest absolute effects first. Ties keep their order, and a cause without any effect is left out. */
export function largestEffects<Measured extends { effect: number }>(causes: Measured[], top: number): Measured[] {
  return causes
    .filter(({ effect }) => Number.isFinite(effect) && effect !== 0)
    .map((cause) => ({ ...cause, effect: Number(cause.effect.toPrecision(EFFECT_DIGITS)) }))
    .sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect))
    .slice(0, top);
}

/** What a model measured, as a reply shows it. */
export function ranked(explanation: Explanation, top: number): Explanation {
  const lists = CAUSE_KINDS.flatMap((kind) => {
    const causes: Cause[] | undefined = explanation[kind];
    return causes ? [[kind, largestEffects(causes, top)]] : [];
  });
  return { ...explanation, ...Object.fromEntries(lists) };
}

/** Adds their causes to the predictions that have no error. Other requests are answered between two of them. */
export async function explainEach(
  predictions: Prediction[],
  causesOf: (prediction: Prediction, item: number) => Causes & Pick<Explanation, "explained" | "drawing" | "error">,
): Promise<Explanation[]> {
  const explanations: Explanation[] = [];
  for (const [item, prediction] of predictions.entries()) {
    if (item > 0) await setImmediate();
    explanations.push(prediction.error ? prediction : { ...prediction, ...causesOf(prediction, item) });
  }
  return explanations;
}

/** `items` is what they are, such as "molecules". */
export function checkExplainCount(asked: number, items: string): void {
  if (asked <= LIMITS.explainItems) return;
  const detail = `A call may explain ${LIMITS.explainItems} ${items}. Send them in several calls, or use an inference job with "explain".`;
  throw new Problem(413, "too-many-items", detail);
}
