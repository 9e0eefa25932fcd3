// The dataset that a model of nodes or links answers on.
import fs from "node:fs";
import path from "node:path";
import { type OpenDataset, openDataset } from "../../datasets/store/open.js";
import type { Growth } from "../../engine/graph/growth.js";
import { nodeSet } from "../../engine/graph/whole.js";
import type { ModelOnGraph, TrainedRows } from "../../engine/network/stored-network.js";
import { readTensorFile } from "../../engine/storage/safetensors.js";
import type { Question } from "../../spec/prediction.js";
import type { PredictorFiles } from "../processes/messages.js";
import { GrownDataset, type Subject } from "./additions.js";

export type GraphFiles = PredictorFiles & { datasetFolder: string };

/** The graph as one question sees it. */
export interface AskedGraph extends Pick<OpenDataset, "ids"> {
  growth?: Growth;
}

function trainedRows(dataset: OpenDataset, trainedFolder: string): TrainedRows {
  return (type) => {
    const [ids, trained] = [dataset.ids(type), openDataset(trainedFolder).ids(type)];
    return new Int32Array(nodeSet(dataset.graph, type).count).map((_, row) => trained.rowOf(ids.idOf(row)));
  };
}

export class PredictedGraph<Predictions> {
  readonly dataset: OpenDataset;
  readonly predictions: Predictions;
  /** For what the model spills. */
  private readonly folder: string;

  /** `load` runs the model over the whole graph, on the active backend. */
  constructor(files: GraphFiles, load: (model: ModelOnGraph) => Predictions) {
    const { modelFile, datasetFolder, trainedFolder = datasetFolder, growing } = files;
    this.dataset = openDataset(datasetFolder);
    this.folder = fs.mkdtempSync(path.join(files.scratchFolder, "predictor-"));
    try {
      this.predictions = load({
        data: this.dataset.graph,
        file: readTensorFile(modelFile),
        scratchFolder: this.folder,
        trainedRows: trainedFolder === datasetFolder ? undefined : trainedRows(this.dataset, trainedFolder),
        growing,
      });
    } catch (error) {
      this.removeFolder();
      throw error;
    }
  }

  asked({ add, rules }: Question, subject: Subject): AskedGraph {
    if (!add) return this.dataset;
    if (!rules) throw new Error("Additions came without their dataset's rules.");
    return new GrownDataset(this.dataset, add, rules, subject);
  }

  removeFolder(): void {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}
