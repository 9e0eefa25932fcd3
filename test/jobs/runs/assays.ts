import { openPredictor } from "../../../src/jobs/runs/predict.js";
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
