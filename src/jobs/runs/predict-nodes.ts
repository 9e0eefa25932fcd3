// A node model loaded on a dataset, answering by the user's ids.
import fs from "node:fs";
import { type NodeIds, openDataset } from "../../datasets/store/open.js";
import { nodeSet } from "../../engine/graph/whole.js";
import { type NodePredictions, predictNodes } from "../../engine/inference/node-predictions.js";
import { readTensorFile } from "../../engine/storage/safetensors.js";
import type { AnswerOptions, Prediction, PredictRequest } from "../../spec/prediction.js";
import { unworkable } from "../../spec/problem.js";
import type { PredictorFiles } from "../processes/messages.js";
import { type AnswerLayout, answerByIds, checkCount, headLayout, type LoadedModel, loadInFolder } from "./predictor.js";

export class NodePredictor implements LoadedModel {
  readonly predictions: NodePredictions;
  private readonly ids: NodeIds;
  private readonly nodeCount: number;
  private readonly folder: string;

  /** Runs the model over the whole graph, on the active backend. */
  constructor({ modelFile, datasetFolder, scratchFolder }: Required<PredictorFiles>) {
    const dataset = openDataset(datasetFolder);
    [this.predictions, this.folder] = loadInFolder(scratchFolder, (folder) =>
      predictNodes(dataset.graph, readTensorFile(modelFile), folder),
    );
    const { nodeType } = this.predictions.description.spec.task;
    this.ids = dataset.ids(nodeType);
    this.nodeCount = nodeSet(dataset.graph, nodeType).count;
  }

  get bytes(): number {
    return this.predictions.bytes;
  }

  layout({ nodeType, embeddings = false }: AnswerOptions): AnswerLayout {
    const own = this.predictions.description.spec.task.nodeType;
    if (nodeType !== undefined && nodeType !== own) {
      throw unworkable(
        "unknown-node-type",
        "/nodeType",
        `The model predicts nodes of type "${own}", not "${nodeType}".`,
      );
    }
    const { description, valuesEach } = this.predictions;
    const embeddingWidth = valuesEach(embeddings) - valuesEach(false);
    return { ids: this.ids, count: this.nodeCount, ...headLayout(description.head, embeddingWidth) };
  }

  predict({ nodes = [], nodeType, embeddings = false }: PredictRequest): Prediction[] {
    const { ids, most } = this.layout({ nodeType, embeddings });
    checkCount(nodes.length, most, "nodes");
    return answerByIds(nodes, ids, "node", (rows) => this.predictions.read(rows, embeddings));
  }

  dispose(): void {
    this.predictions.dispose();
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}
