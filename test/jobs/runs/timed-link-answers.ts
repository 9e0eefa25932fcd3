// What the tests of links with times share.
import { expect } from "vitest";
import { growthRules } from "../../../src/datasets/base/growth-rules.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import { resolveQuestion } from "../../../src/planning/question.js";
import type { Prediction, Question } from "../../../src/spec/prediction.js";
import { type Imported, imported, newFolder } from "../../datasets/uploads.js";
import type { trained } from "./in-process.js";

export type Row = [src: string, dst: string, time: number];
type Run = Awaited<ReturnType<typeof trained>>;

export const csvOf = (rows: Row[]): string => ["src,dst,time", ...rows].join("\n");
export const shopOf = (rows: Row[]): Promise<Imported> => imported({ "edges.user.buys.item": csvOf(rows) });

export async function answers(
  run: Run,
  dataset: Imported,
  trainedOn: Imported,
  questions: Question[],
): Promise<Prediction[][]> {
  const files = { modelFile: run.modelFile, datasetFolder: dataset.folder, trainedFolder: trainedOn.folder };
  const model = await loadPredictor({ ...files, scratchFolder: newFolder() });
  const rules = growthRules({}, dataset.report);
  try {
    return await Promise.all(
      questions.map((question) => model.predict({ ...resolveQuestion(run.spec.task, question), rules })),
    );
  } finally {
    model.dispose();
  }
}

export const roughly = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value), (_, leaf) => (typeof leaf === "number" ? expect.closeTo(leaf, 3) : leaf));
