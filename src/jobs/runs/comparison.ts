// Scores a job's held-out run beside a stored model, each as it would be served, on examples that are new to both.

import path from "node:path";
import { type TensorFile, writeTensorFile } from "../../engine/storage/safetensors.js";
import type { UnseenExamples } from "../../engine/tasks/comparison/unseen.js";
import { Pacer } from "../../engine/training/pacer.js";
import { type Comparison, FEWEST_COMPARED } from "../../spec/comparison.js";
import { isDiskFull } from "../../spec/disk-full.js";
import type { Scores } from "../../spec/job-result.js";
import { lowerIsBetter } from "../../spec/metrics.js";
import type { RunContext, StoredModelFiles } from "./context.js";
import { openPredictor } from "./predict.js";
import type { TrainingJob } from "./training-job.js";

type Finding = Omit<Comparison, "model">;

/** Where the answers do not give the task's metric, the first of these that they do give stands in. */
const OTHER_METRICS = ["ndcg_20", "loss"];

const unknown = (reason: string): Finding => ({
  verdict: "unknown",
  detail: `The models cannot be compared: ${reason}`,
  examples: 0,
});

const whichExamples = ({ after }: UnseenExamples): string =>
  after === undefined ? "that are new to both models" : `later than ${after.replace("T00:00:00.000Z", "")}`;

function shortage(unseen: UnseenExamples): string | undefined {
  const { count, rarer = Infinity } = unseen;
  const which = whichExamples(unseen);
  if (count < FEWEST_COMPARED.examples)
    return `A comparison takes ${FEWEST_COMPARED.examples} test examples ${which}, and the job has ${count}.`;
  if (rarer >= FEWEST_COMPARED.rarer) return undefined;
  return `A comparison takes ${FEWEST_COMPARED.rarer} examples outside the commonest class, and the ${count} test examples ${which} have ${rarer}.`;
}

async function servedScores(unseen: UnseenExamples, files: StoredModelFiles, context: RunContext): Promise<Scores> {
  const { datasetFolder, nodeTimes, scratchFolder, compared, signal } = context;
  const servedFolder = (unseen.needsEarlierDataset && compared?.trainedFolder) || datasetFolder;
  const model = openPredictor({ ...files, datasetFolder: servedFolder, nodeTimes, scratchFolder });
  const pacer = new Pacer();
  try {
    return await unseen.score(model, async () => {
      await pacer.breathe();
      signal.throwIfAborted();
    });
  } finally {
    model.dispose();
  }
}

async function judge({ spec, context, prepared }: TrainingJob, heldOut: TensorFile): Promise<Finding> {
  if (!context.compared) return unknown("the stored one has been deleted.");
  if (!prepared.seen)
    return unknown(
      "a stored model came without the dataset that it was trained on, so any example may be known to it.",
    );
  const unseen = prepared.examples.unseen(prepared.seen);
  const counted = { examples: unseen.count, after: unseen.after };
  const lack = shortage(unseen);
  if (lack) return { verdict: "too-few", detail: lack, ...counted };
  const modelFile = path.join(context.scratchFolder, "held-out.safetensors");
  writeTensorFile(modelFile, heldOut);
  const scores = await servedScores(unseen, { modelFile, trainedFolder: context.datasetFolder }, context);
  const others = await servedScores(unseen, context.compared, context);
  const metric = [spec.task.metric, ...OTHER_METRICS].find((name) => Number.isFinite(scores[name] + others[name]));
  if (metric === undefined) return unknown(`these examples give no ${spec.task.metric}.`);
  const score = scores[metric];
  const comparedScore = others[metric];
  const isWorse = lowerIsBetter(metric) ? score > comparedScore : score < comparedScore;
  const figures = `its ${metric} is ${score.toPrecision(4)}, against ${comparedScore.toPrecision(4)}`;
  return {
    verdict: isWorse ? "worse" : "no-worse",
    detail: `The new model is ${isWorse ? "worse" : "no worse"} on ${unseen.count} examples ${whichExamples(unseen)}: ${figures}.`,
    ...counted,
    metric,
    score,
    comparedScore,
  };
}

/** `model` is the stored one's id, and `heldOut` the job's model before any refit. */
export async function compareModels(job: TrainingJob, model: string, heldOut: TensorFile): Promise<Comparison> {
  try {
    return { model, ...(await judge(job, heldOut)) };
  } catch (error) {
    // The model is trained, and must not be lost over its comparison.
    if (job.context.signal.aborted || isDiskFull(error)) throw error;
    return { model, ...unknown((error as Error).message) };
  }
}
