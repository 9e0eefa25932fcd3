import { growthRules } from "../datasets/base/growth-rules.js";
import type { ModelRow } from "../db/entities.js";
import { memberSpecs } from "../jobs/submission/member-specs.js";
import { datasetRequired, readyDataset } from "../jobs/submission/ready-dataset.js";
import { machineMemory } from "../jobs/worker/registration.js";
import { servingBytes } from "../planning/estimate.js";
import { checkModelFits } from "../planning/inference.js";
import { checkListWhere, resolveQuestion } from "../planning/question.js";
import type { Question } from "../spec/prediction.js";
import { Problem } from "../spec/problem.js";
import { blameDeletion } from "./deleted.js";
import type { Services } from "./services.js";

const MACHINE_BYTES = machineMemory();

/** One model may exceed the predictor's budget, but not the memory that this process gives to jobs. */
export function checkMemory({ worker }: Services, { name, version, bytes }: ModelRow): void {
  const needed = servingBytes(bytes);
  const most = worker.registration?.capacity.memoryBytes ?? MACHINE_BYTES;
  if (needed <= most) return;
  const detail = `${name}@${version} needs about ${Math.ceil(needed / 2 ** 20)} MB of memory to predict, and this server has ${Math.floor(most / 2 ** 20)} MB. Raise NODEWISE_MEMORY_MB, or run an inference job on a larger worker.`;
  throw new Problem(422, "not-enough-memory", detail);
}

/** The one way from a question to the predictor, whatever the route. Each piece is a JSON list that is not empty. */
export async function* predict(
  services: Services,
  model: ModelRow,
  asked: Question,
  signal: AbortSignal,
): AsyncGenerator<string, void> {
  const question = resolveQuestion(model.spec.task, asked);
  checkMemory(services, model);
  const other = question.dataset && (await readyDataset(services.database, model.project, question.dataset));
  if (other) for (const member of await memberSpecs(services.database.models, model)) checkModelFits(member, other);
  const datasetId: string | null = other ? other.id : model.datasetId;
  if (!datasetId && !question.molecules && !question.smiles && !question.file) throw datasetRequired(model);
  if ((question.add || question.edges || question.where) && datasetId) {
    const { source, report } = other || (await readyDataset(services.database, model.project, datasetId));
    checkListWhere(model.spec.task, question, report);
    question.rules = growthRules(source, report);
  }
  try {
    yield* services.predictor.pieces(model, datasetId, question, { signal });
  } catch (error) {
    await blameDeletion(services.database, { model: model.id, dataset: datasetId }, error);
  }
}
