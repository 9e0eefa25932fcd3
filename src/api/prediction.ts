import { growthRules } from "../datasets/base/growth-rules.js";
import type { ModelRow } from "../db/entities.js";
import { readyDataset } from "../jobs/plan.js";
import { checkModelFits } from "../spec/defaults/inference.js";
import { resolveQuestion } from "../spec/defaults/question.js";
import type { Prediction, Question } from "../spec/prediction.js";
import { unworkable } from "../spec/problem.js";
import type { Services } from "./services.js";

/** The one way from a question to the predictor, whatever the route. */
export async function predict(services: Services, model: ModelRow, asked: Question): Promise<Prediction[]> {
  const question = resolveQuestion(model.spec.task, asked);
  const other = question.dataset && (await readyDataset(services.database, model.project, question.dataset));
  if (other) checkModelFits(model.spec, other);
  const datasetId: string | null = other ? other.id : model.datasetId;
  if (!datasetId && !question.molecules && !question.file) {
    const detail = `${model.name}@${model.version} was imported without a dataset. Name one in "dataset".`;
    throw unworkable("dataset-required", "/dataset", detail);
  }
  if (question.add && datasetId) {
    const { source, report } = other || (await readyDataset(services.database, model.project, datasetId));
    question.rules = growthRules(source, report);
  }
  return services.predictor.predict(model, datasetId, question);
}
