// The one way from a loaded model to the explanations of a reply.

import { setImmediate } from "node:timers/promises";
import { DEFAULT_TOP } from "../../spec/causes.js";
import type { ExplainOptions, Explanation } from "../../spec/explanation.js";
import { LIMITS } from "../../spec/limits.js";
import type { Question } from "../../spec/prediction.js";
import { unworkable } from "../../spec/problem.js";
import { ranked } from "../tasks/explanation.js";
import type { AnswerLayout, LoadedModel } from "../tasks/predictor.js";

export function unexplainable(): never {
  throw unworkable("task-mismatch", "/model", "This kind of model cannot explain its answers. Ask for predictions.");
}

export async function explain(
  model: LoadedModel,
  question: Question,
  { top = DEFAULT_TOP, target }: ExplainOptions = {},
): Promise<Explanation[]> {
  const measured = await (model.explain?.(question, { top, target }) ?? unexplainable());
  return measured.map((explanation) => ranked(explanation, top));
}

/** The same for some of a dataset's items that have no ids. */
export async function explainStored(
  stored: NonNullable<AnswerLayout["stored"]>,
  from: number,
  to: number,
  { top = DEFAULT_TOP, target }: ExplainOptions,
): Promise<Explanation[]> {
  const measured = await (stored.explain?.(from, to, { top, target }) ?? unexplainable());
  return measured.map((explanation) => ranked(explanation, top));
}

/** For a call: an item that has not been begun after `seconds` keeps its prediction, and gets an error. */
export async function explainInTime(
  model: LoadedModel,
  question: Question,
  seconds: number = LIMITS.explainSeconds,
): Promise<Explanation[]> {
  const field = (["nodes", "pairs", "edges", "smiles"] as const).find((name) => question[name]);
  const itemAt = (place: number): Question =>
    field ? { ...question, [field]: question[field]?.slice(place, place + 1) } : { ...question, onlyMolecule: place };
  // This refuses what is wrong with the question as a whole, by the items' own places in it.
  const predictions = await model.predict(question);
  const deadline = performance.now() + 1000 * seconds;
  const explanations: Explanation[] = [];
  for (const place of predictions.keys()) {
    explanations.push(...(await explain(model, itemAt(place), question.explain)));
    if (performance.now() >= deadline) break;
    await setImmediate();
  }
  const detail = `A call explains for ${seconds} seconds, and those were up before this item. Ask for it again, or use an inference job with "explain".`;
  const late = predictions.slice(explanations.length);
  return [...explanations, ...late.map((prediction) => ({ error: { code: "out-of-time", detail }, ...prediction }))];
}
