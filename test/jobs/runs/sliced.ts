// Answers that a predictor gives bit by bit, gathered.
import { explainInTime } from "../../../src/engine/serving/explain.js";
import type { LoadedModel } from "../../../src/engine/tasks/predictor.js";
import { Cursor, type LongQuestion } from "../../../src/jobs/predictor/cursor.js";
import { readMoleculesOnce } from "../../../src/jobs/runs/predict.js";
import type { Explanation } from "../../../src/spec/explanation.js";
import type { Prediction, Question } from "../../../src/spec/prediction.js";

export async function explainedInTime(
  model: LoadedModel,
  question: Question,
  seconds?: number,
): Promise<Explanation[]> {
  const explanations: Explanation[] = [];
  for await (const explanation of explainInTime(model, question, { seconds })) explanations.push(explanation);
  return explanations;
}

export async function predictedInSlices(model: LoadedModel, asked: LongQuestion): Promise<Prediction[]> {
  const cursor = new Cursor(model, asked, readMoleculesOnce);
  const predictions: Prediction[] = [];
  for (;;) {
    const { json, isLast } = await cursor.next();
    predictions.push(...JSON.parse(json));
    if (isLast) return predictions;
  }
}
