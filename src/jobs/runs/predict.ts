// A model loaded on a dataset, answering by the user's ids.
import fs from "node:fs";
import path from "node:path";
import { type NodeIds, openDataset } from "../../datasets/store/open.js";
import { useBackend } from "../../engine/backends/active.js";
import { hostBackend } from "../../engine/backends/availability.js";
import { nodeSet } from "../../engine/graph/whole.js";
import { type NodePredictions, predictNodes } from "../../engine/inference/node-predictions.js";
import { readTensorFile } from "../../engine/storage/safetensors.js";
import { isMoleculeModel } from "../../engine/tasks/graph/model-file.js";
import type { Head } from "../../engine/tasks/node/head.js";
import { LIMITS } from "../../spec/limits.js";
import type { Prediction, PredictRequest } from "../../spec/prediction.js";
import { Problem, unworkable } from "../../spec/problem.js";
import { MoleculePredictor } from "./predict-molecules.js";

export interface PredictorFiles {
  modelFile: string;
  datasetFolder: string;
  scratchFolder: string;
}

export class Predictor {
  readonly predictions: NodePredictions;
  readonly ids: NodeIds;
  readonly nodeCount: number;
  private readonly folder: string;

  /** Runs the model over the whole graph, on the active backend. */
  constructor({ modelFile, datasetFolder, scratchFolder }: PredictorFiles) {
    const dataset = openDataset(datasetFolder);
    this.folder = fs.mkdtempSync(path.join(scratchFolder, "predictor-"));
    try {
      this.predictions = predictNodes(dataset.graph, readTensorFile(modelFile), this.folder);
    } catch (error) {
      fs.rmSync(this.folder, { recursive: true, force: true });
      throw error;
    }
    const { nodeType } = this.predictions.description.spec.task;
    this.ids = dataset.ids(nodeType);
    this.nodeCount = nodeSet(dataset.graph, nodeType).count;
  }

  get bytes(): number {
    return this.predictions.bytes;
  }

  get head(): Head {
    return this.predictions.description.head;
  }

  get embeddingWidth(): number {
    return this.predictions.valuesEach(true) - this.predictions.valuesEach(false);
  }

  /** That one call may ask about. */
  mostNodes(embeddings: boolean): number {
    return Math.floor(LIMITS.predictValues / this.predictions.valuesEach(embeddings));
  }

  predict({ nodes = [], nodeType, embeddings = false }: PredictRequest): Prediction[] {
    const own = this.predictions.description.spec.task.nodeType;
    if (nodeType !== undefined && nodeType !== own) {
      throw unworkable(
        "unknown-node-type",
        "/nodeType",
        `The model predicts nodes of type "${own}", not "${nodeType}".`,
      );
    }
    const most = this.mostNodes(embeddings);
    if (nodes.length > most) {
      const detail = `A reply holds ${LIMITS.predictValues} values, which is ${most} of this model's answers.`;
      throw new Problem(413, "too-many-items", `${detail} Ask about fewer nodes, or use an inference job.`);
    }
    const rows = Int32Array.from(nodes, (id) => this.ids.rowOf(id));
    const answers = this.predictions.read(
      rows.filter((row) => row >= 0),
      embeddings,
    );
    let next = 0;
    return nodes.map((id, i) => {
      if (rows[i] >= 0) return { id, ...answers[next++] };
      const detail = `The dataset has no node with this id. Ids are compared exactly, as typed; one of them is "${this.ids.idOf(0)}".`;
      return { id, error: { code: "unknown-node", detail } };
    });
  }

  dispose(): void {
    this.predictions.dispose();
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}

/** On the active backend. */
export function openPredictor(files: PredictorFiles): Predictor | MoleculePredictor {
  return isMoleculeModel(readTensorFile(files.modelFile, { metadataOnly: true }))
    ? new MoleculePredictor(files)
    : new Predictor(files);
}

export async function loadPredictor(files: PredictorFiles): Promise<Predictor | MoleculePredictor> {
  await useBackend(hostBackend(), { scratchFolder: files.scratchFolder });
  return openPredictor(files);
}
