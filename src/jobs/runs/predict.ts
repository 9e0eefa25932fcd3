// Loads a model of any kind on a dataset.
import { verifyDataset } from "../../datasets/store/checksums.js";
import { storedSpec } from "../../engine/network/model-file.js";
import { checkModelFile } from "../../engine/serving/model-check.js";
import { readTensorFile } from "../../engine/storage/safetensors.js";
import { isGraphTask, isLinkTask } from "../../engine/targets/defaults.js";
import { hostBackend } from "../../engine/tensor/availability.js";
import { useBackend } from "../../engine/tensor/use-backend.js";
import type { PredictorFiles } from "../processes/messages.js";
import { LinkPredictor } from "./predict-links.js";
import { MoleculePredictor } from "./predict-molecules.js";
import { NodePredictor } from "./predict-nodes.js";
import type { LoadedModel } from "./predictor.js";

/** On the active backend. */
export function openPredictor(files: PredictorFiles): LoadedModel {
  const { task } = storedSpec(readTensorFile(files.modelFile, { metadataOnly: true }));
  if (isGraphTask(task)) return new MoleculePredictor(files);
  const { datasetFolder } = files;
  if (!datasetFolder) throw new Error("A model of nodes or links needs a dataset.");
  return new (isLinkTask(task) ? LinkPredictor : NodePredictor)({ ...files, datasetFolder });
}

export async function inspectModel(file: string): Promise<void> {
  await useBackend(hostBackend());
  checkModelFile(() => readTensorFile(file));
}

export async function loadPredictor(files: PredictorFiles): Promise<LoadedModel> {
  if (files.datasetFolder) await verifyDataset(files.datasetFolder);
  await useBackend(hostBackend(), { scratchFolder: files.scratchFolder });
  return openPredictor({ ...files, growing: true });
}
