// A model of timed nodes loaded on a dataset. Each answer reads the graph as it was at one time.

import type { Explanation } from "../../../spec/explanation.js";
import type { AnswerOptions, Prediction, Question } from "../../../spec/prediction.js";
import { nodeSet } from "../../graph/whole.js";
import type { Head } from "../../targets/head.js";
import type { Inquiry } from "../explanation.js";
import { explainEach } from "../explanation.js";
import { ServedForecast, WINDOW_HEADERS } from "../forecast/served.js";
import type { AnswerLayout, AskedGraph, LoadedModel, PredictorSource } from "../predictor.js";
import { answerByIds, checkCount, checkNodeType, headLayout } from "../predictor.js";
import { timeLists } from "../subgraph/examples.js";
import { explainExample } from "../subgraph/explain-example.js";
import { askedTime, ServedSubgraphs } from "../subgraph/served.js";
import type { ExampleHead } from "../subgraph/task.js";
import { nodeHead } from "./timed.js";
export class TimedNodePredictor implements LoadedModel {
  private readonly served: ServedSubgraphs;
  private readonly head: ExampleHead;
  private readonly nodeType: string;
  private readonly forecast?: ServedForecast;
  private embeddingWidth?: number;

  constructor(source: PredictorSource) {
    this.served = new ServedSubgraphs(source);
    const { built, description, params } = this.served;
    this.head = nodeHead(built, description, params);
    const { task } = description.spec;
    this.nodeType = task.nodeType;
    if (task.forecast) this.forecast = new ServedForecast(this.served.dataset.graph, task, this.served.graph);
  }

  get bytes(): number {
    return this.served.bytes;
  }

  layout({ nodeType, embeddings = false }: AnswerOptions): AnswerLayout {
    checkNodeType(this.nodeType, nodeType);
    const { dataset, description } = this.served;
    if (embeddings) this.embeddingWidth ??= this.served.embeddingWidth(this.head);
    const { most, headers } = headLayout(description.head as Head, (embeddings && this.embeddingWidth) || 0);
    return {
      ids: dataset.ids(this.nodeType),
      count: nodeSet(dataset.graph, this.nodeType).count,
      most,
      headers: () => [...(this.forecast ? WINDOW_HEADERS : []), ...headers()],
    };
  }

  predict(question: Question): Prediction[] {
    const { nodes = [], embeddings = false } = question;
    const { served, nodeType, forecast } = this;
    checkCount(nodes.length, this.layout(question).most, "nodes");
    const asOf = askedTime(question.asOf, "/asOf");
    return served.asked(question, { nodeType }, (graph) =>
      answerByIds(nodes, graph.ids(nodeType), "node", (rows) => {
        const timeOf = served.graph.timeOf(nodeType);
        const timesOf = this.readingTimes(graph, asOf);
        const exists = (row: number): boolean => !(timeOf(row) > timesOf(row)[0]);
        const existing = rows.filter(exists);
        const answers = served.answer(
          this.head,
          { ends: [existing], ...timeLists(Array.from(existing, timesOf)) },
          embeddings,
        );
        const error = {
          code: "not-yet",
          detail: "The node's time is later than asOf. Ask as of a later time, or leave asOf out.",
        };
        let next = 0;
        const windowOf = (row: number): Prediction =>
          forecast ? { window: forecast.windowFrom(timesOf(row)[0]) } : {};
        return Array.from(rows, (row) => (exists(row) ? { ...answers[next++], ...windowOf(row) } : { error }));
      }),
    );
  }

  explain(question: Question, inquiry: Inquiry): Promise<Explanation[]> {
    const { served, nodeType } = this;
    const { nodes = [] } = question;
    return explainEach(this.predict(question), (prediction, item) =>
      served.asked(question, { nodeType }, (asked) => {
        const row = asked.ids(nodeType).rowOf(nodes[item]);
        const times = this.readingTimes(asked, askedTime(question.asOf, "/asOf"))(row);
        const query = { ends: [Int32Array.of(row)], ...timeLists([times]) };
        return explainExample(served, this.head, inquiry, { item, prediction, asked, query });
      }),
    );
  }

  dispose(): void {
    this.served.dispose();
  }

  /** When each node reads the graph. Call it while that holds the question's additions. */
  private readingTimes({ growth }: AskedGraph, asOf?: number): (row: number) => [number, number] {
    const { served } = this;
    const timeOf = served.graph.timeOf(this.nodeType);
    // A model of a table of labels was never trained at a node's own time.
    const hasOwnTime = !served.description.history.fromLabels;
    const end = this.forecast?.end(growth);
    // An entity that is newer than the forecast's last row is answered for from its own time.
    const askedAt = (row: number): number | undefined => asOf ?? (timeOf(row) > (end ?? Infinity) ? timeOf(row) : end);
    return (row) => served.timesOf(hasOwnTime && timeOf(row) > -Infinity ? timeOf(row) : Number.NaN, askedAt(row));
  }
}
