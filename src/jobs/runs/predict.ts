// Loads a model of any kind on a dataset.

import { readAskedMolecules } from "../../datasets/molecules/asked.js";
import { verifyDataset } from "../../datasets/store/checksums.js";
import { openDataset } from "../../datasets/store/open.js";
import { loadModel } from "../../engine/serving/ensemble.js";
import { checkModelFile } from "../../engine/serving/model-check.js";
import { monitor } from "../../engine/serving/monitor.js";
import { heedingUncertainty } from "../../engine/serving/uncertainty.js";
import { readTensorFile } from "../../engine/storage/safetensors.js";
import { matchRows } from "../../engine/tasks/dataset.js";
import type { FileMolecule, LoadedModel, PredictorSource, ServedDataset } from "../../engine/tasks/predictor.js";
import { hostBackend } from "../../engine/tensor/availability.js";
import { useBackend } from "../../engine/tensor/use-backend.js";
import type { PredictorFiles } from "../processes/messages.js";
import { GrownDataset } from "./additions.js";

const filesRead = new WeakMap<object, Promise<FileMolecule[]>>();

/** Every slice of a question, and every member of an ensemble, comes with the same `file`. */
export const readMoleculesOnce: PredictorSource["readMolecules"] = (file, most) => {
  const molecules = filesRead.get(file) ?? readAskedMolecules(file, most);
  filesRead.set(file, molecules);
  return molecules;
};

function servedDataset(folder: string, { nodeTimes, scratchFolder }: PredictorFiles): ServedDataset {
  const dataset = openDataset(folder, nodeTimes, scratchFolder);
  return {
    ...dataset,
    asked({ add, rules }, subject) {
      if (!add) return dataset;
      if (!rules) throw new Error("Additions came without their dataset's rules.");
      return new GrownDataset(dataset, add, rules, subject);
    },
  };
}

/** On the active backend. */
export function openPredictor(files: PredictorFiles): LoadedModel {
  const { modelFile, datasetFolder, trainedFolder = datasetFolder, scratchFolder, growing } = files;
  const file = readTensorFile(modelFile);
  const dataset = datasetFolder ? servedDataset(datasetFolder, files) : undefined;
  const trainedRows =
    dataset && trainedFolder && trainedFolder !== datasetFolder
      ? (type: string): Int32Array => matchRows(dataset, openDataset(trainedFolder, {}, scratchFolder), type)
      : undefined;
  const source: PredictorSource = {
    file,
    dataset,
    trainedRows,
    scratchFolder,
    growing,
    readMolecules: readMoleculesOnce,
  };
  return monitor(heedingUncertainty(loadModel(source), file), source);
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
