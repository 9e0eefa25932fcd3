import { explain } from "../../../src/engine/serving/explain.js";
import { openPredictor } from "../../../src/jobs/runs/predict.js";
import type { Explanation } from "../../../src/spec/explanation.js";
import type { Prediction, Question } from "../../../src/spec/prediction.js";
import { type Imported, newFolder } from "../../datasets/uploads.js";

/** What a model of molecules answers. */
export async function answers(modelFile: string, dataset: Imported, question: Question): Promise<Prediction[]> {
  const model = openPredictor({ modelFile, datasetFolder: dataset.folder, scratchFolder: newFolder() });
  try {
    return await model.predict(question);
  } finally {
    model.dispose();
  }
}

/** With up to 100 causes of each kind. */
export async function explanations(modelFile: string, dataset: Imported, question: Question): Promise<Explanation[]> {
  const model = openPredictor({ modelFile, datasetFolder: dataset.folder, scratchFolder: newFolder() });
  try {
    return await explain(model, question, { top: 100 });
  } finally {
    model.dispose();
  }
}
