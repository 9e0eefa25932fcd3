// A node model loaded on a dataset, answering by the user's ids.
import { nodeSet } from "../../engine/graph/whole.js";
import { type NodePredictions, predictNodes } from "../../engine/tasks/node/predictions.js";
import type { AnswerOptions, Prediction, Question } from "../../spec/prediction.js";
import { unworkable } from "../../spec/problem.js";
import { type GraphFiles, PredictedGraph } from "./predicted-graph.js";
import { type AnswerLayout, answerByIds, checkCount, headLayout, type LoadedModel } from "./predictor.js";

export class NodePredictor implements LoadedModel {
  readonly predictions: NodePredictions;
  private readonly graph: PredictedGraph<NodePredictions>;
  private readonly nodeType: string;

  constructor(files: GraphFiles) {
    this.graph = new PredictedGraph(files, predictNodes);
    this.predictions = this.graph.predictions;
    this.nodeType = this.predictions.description.spec.task.nodeType;
  }

  get bytes(): number {
    return this.predictions.layers.bytes;
  }

  layout({ nodeType, embeddings = false }: AnswerOptions): AnswerLayout {
    const own = this.nodeType;
    if (nodeType !== undefined && nodeType !== own) {
      throw unworkable(
        "unknown-node-type",
        "/nodeType",
        `The model predicts nodes of type "${own}", not "${nodeType}".`,
      );
    }
    const { description, valuesEach } = this.predictions;
    const embeddingWidth = valuesEach(embeddings) - valuesEach(false);
    const { dataset } = this.graph;
    return {
      ids: dataset.ids(own),
      count: nodeSet(dataset.graph, own).count,
      ...headLayout(description.head, embeddingWidth),
    };
  }

  predict(question: Question): Prediction[] {
    const [{ nodes = [], embeddings = false }, { nodeType }] = [question, this];
    checkCount(nodes.length, this.layout(question).most, "nodes");
    const graph = this.graph.asked(question, { nodeType });
    return answerByIds(nodes, graph.ids(nodeType), "node", (rows) =>
      this.predictions.read(rows, embeddings, graph.growth),
    );
  }

  dispose(): void {
    this.predictions.layers.dispose();
    this.graph.removeFolder();
  }
}
