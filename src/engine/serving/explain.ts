// The one way from a loaded model to the explanations of a reply.

import { DEFAULT_TOP } from "../../spec/causes.js";
import type { ExplainOptions, Explanation } from "../../spec/explanation.js";
import { LIMITS } from "../../spec/limits.js";
import type { Question } from "../../spec/prediction.js";
import { unworkable } from "../../spec/problem.js";
import { ranked } from "../tasks/explanation.js";
import type { AnswerLayout, LoadedModel } from "../tasks/predictor.js";
import { sliceOf } from "./items.js";

export function unexplainable(): never {
  throw unworkable("task-mismatch", "/model", "This kind of model cannot explain its answers. Ask for predictions.");
}

export async function explain(
  model: LoadedModel,
  question: Question,
  { top = DEFAULT_TOP, target, drawing }: ExplainOptions = {},
): Promise<Explanation[]> {
  const measured = await (model.explain?.(question, { top, target, drawing }) ?? unexplainable());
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

/** For a call, item by item. One that has not been begun after `seconds` keeps its prediction, and gets an error. */
export async function* explainInTime(
  model: LoadedModel,
  question: Question,
  { from = 0, seconds = LIMITS.explainSeconds }: { from?: number; seconds?: number } = {},
): AsyncGenerator<Explanation, void> {
  // This refuses what is wrong with the question as a whole, by the items' own places in it.
  const predictions = await model.predict(question);
  const deadline = performance.now() + 1000 * seconds;
  const detail = `A call explains for ${seconds} seconds, and those were up before this item. Ask for it again, or use an inference job with "explain".`;
  for (let place = from; place < predictions.length; place++) {
    if (place > from && performance.now() >= deadline)
      yield { error: { code: "out-of-time", detail }, ...predictions[place] };
    else yield* await explain(model, sliceOf(question, place, place + 1), question.explain);
  }
}
