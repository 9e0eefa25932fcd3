// The one way from a loaded model to the explanations of a reply.

import { DEFAULT_TOP, type ExplainOptions, type Explanation } from "../../spec/explanation.js";
import type { Question } from "../../spec/prediction.js";
import { unworkable } from "../../spec/problem.js";
import { ranked } from "../tasks/explanation.js";
import type { LoadedModel } from "../tasks/predictor.js";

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
