// A node model loaded on a dataset, answering by the user's ids.

import type { Explanation } from "../../../spec/explanation.js";
import type { AnswerOptions, Prediction, Question } from "../../../spec/prediction.js";
import { nodeSet } from "../../graph/whole.js";
import { explainEach, explainedOutput, type Inquiry } from "../explanation.js";
import type { PredictorSource, ServedDataset } from "../predictor.js";
import {
  type AnswerLayout,
  answerByIds,
  checkCount,
  checkNodeType,
  datasetOf,
  headLayout,
  type LoadedModel,
} from "../predictor.js";
import { type NodePredictions, predictNodes } from "./predictions.js";

export class NodePredictor implements LoadedModel {
  private readonly predictions: NodePredictions;
  private readonly dataset: ServedDataset;
  private readonly nodeType: string;

  constructor(source: PredictorSource) {
    this.dataset = datasetOf(source);
    this.predictions = predictNodes({ ...source, data: this.dataset.graph });
    this.nodeType = this.predictions.description.spec.task.nodeType;
  }

  get bytes(): number {
    return this.predictions.bytes;
  }

  layout({ nodeType, embeddings = false }: AnswerOptions): AnswerLayout {
    checkNodeType(this.nodeType, nodeType);
    const { description, valuesEach } = this.predictions;
    const embeddingWidth = valuesEach(embeddings) - valuesEach(false);
    const { dataset } = this;
    return {
      ids: dataset.ids(this.nodeType),
      count: nodeSet(dataset.graph, this.nodeType).count,
      ...headLayout(description.head, embeddingWidth),
    };
  }

  predict(question: Question): Prediction[] {
    const { nodes = [], embeddings = false } = question;
    const { nodeType } = this;
    checkCount(nodes.length, this.layout(question).most, "nodes");
    const graph = this.dataset.asked(question, { nodeType });
    return answerByIds(nodes, graph.ids(nodeType), "node", (rows) =>
      this.predictions.read(rows, embeddings, graph.growth, graph.ids(nodeType)),
    );
  }

  async explain(question: Question, inquiry: Inquiry): Promise<Explanation[]> {
    const { nodeType, predictions } = this;
    const { head } = predictions.description;
    const graph = this.dataset.asked(question, { nodeType });
    return explainEach(this.predict(question), (prediction, item) => {
      const row = graph.ids(nodeType).rowOf(prediction.id ?? "");
      const output = explainedOutput(head, prediction, inquiry, item);
      const causes = predictions.causes(row, output, graph, inquiry.top, inquiry.guides?.[item].causes);
      return { explained: head.names[output], ...causes };
    });
  }

  dispose(): void {
    this.predictions.dispose();
  }
}
