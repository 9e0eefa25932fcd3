// A link model loaded on a dataset, answering by the user's ids.

import { rounded } from "../../engine/targets/head.js";
import { type LinkEnd, LinkPredictions } from "../../engine/tasks/link/predictions.js";
import type { AnswerOptions, Prediction, Question } from "../../spec/prediction.js";
import { embeddingHeaders, topHeaders } from "./output-columns.js";
import { type AskedGraph, type GraphFiles, PredictedGraph } from "./predicted-graph.js";
import { type AnswerLayout, answerByIds, checkCount, type LoadedModel, mostAnswers, unknownId } from "./predictor.js";

/** A listed partner, with its id, takes as much of a reply as this many numbers. */
const PARTNER_VALUES = 10;
/** A call that scores more pairs would hold up the others for many seconds. */
const MOST_RANKED = 2 ** 31;

const NOT_FINITE = {
  code: "not-finite",
  detail: "The model's outputs overflow here. Look for extreme values in the features of the node and its neighbours.",
};

/** Its questions have passed spec/defaults/question.ts. */
export class LinkPredictor implements LoadedModel {
  private readonly graph: PredictedGraph<LinkPredictions>;
  private readonly links: LinkPredictions;
  private readonly ends: LinkEnd[];

  constructor(files: GraphFiles) {
    this.graph = new PredictedGraph(files, (model) => new LinkPredictions(model));
    this.links = this.graph.predictions;
    this.ends = this.links.ends;
  }

  get bytes(): number {
    return this.links.bytes;
  }

  layout({ nodeType, topK = 0, embeddings }: AnswerOptions): AnswerLayout {
    const [{ type, count, partnerCount }, { embeddingWidth }] = [this.endOf(nodeType), this.links];
    const [k, width] = [Math.min(topK, partnerCount), embeddings ? embeddingWidth : 0];
    return {
      ids: this.graph.dataset.ids(type),
      count,
      most: Math.min(
        mostAnswers(PARTNER_VALUES * k + width),
        k > 0 ? Math.floor(MOST_RANKED / partnerCount) : Infinity,
      ),
      headers: () => [...topHeaders(k), ...embeddingHeaders(width)],
    };
  }

  predict(question: Question): Prediction[] {
    const [{ pairs, nodes = [] }, end] = [question, this.endOf(question.nodeType)];
    checkCount(nodes.length, this.layout(question).most, "nodes");
    const graph = this.graph.asked(question, { nodeType: end.type, relation: this.links.relation });
    if (pairs) return this.answerPairs(graph, pairs);
    return answerByIds(nodes, graph.ids(end.type), this.kindOf(end.type), (rows) =>
      this.answerNodes(graph, end, rows, question),
    );
  }

  dispose(): void {
    this.links.dispose();
    this.graph.removeFolder();
  }

  private endOf(nodeType?: string): LinkEnd {
    return this.ends.find(({ type }) => type === nodeType) ?? this.ends[0];
  }

  private kindOf(type: string): string {
    return this.ends.length > 1 ? `node of type "${type}"` : "node";
  }

  private answerNodes(
    graph: AskedGraph,
    end: LinkEnd,
    rows: Int32Array,
    { topK, embeddings }: AnswerOptions,
  ): Prediction[] {
    const partnerIds = graph.ids(end.partnerType);
    const answers = this.links.nodes(end, rows, topK, graph.growth);
    return answers.embeddings.map((own, i) => {
      if (!own.every(Number.isFinite)) return { error: NOT_FINITE };
      const list = answers.top?.[i];
      const top =
        list && Array.from(list.rows, (row, at) => ({ id: partnerIds.idOf(row), score: rounded(list.scores[at]) }));
      return { ...(top && { top }), ...(embeddings && { embedding: Array.from(own, rounded) }) };
    });
  }

  private answerPairs(graph: AskedGraph, pairs: string[][]): Prediction[] {
    const types = [this.ends[0].type, this.ends[0].partnerType];
    const rows = types.map((type, side) => Int32Array.from(pairs, (pair) => graph.ids(type).rowOf(pair[side])));
    const unknownSide = (i: number): number => rows.findIndex((own) => own[i] < 0);
    const [sources, destinations] = rows.map((own) => own.filter((_, i) => unknownSide(i) < 0));
    const scores = this.links.scores({ sources, destinations }, graph.growth);
    let next = 0;
    return pairs.map(([src, dst], i) => {
      const side = unknownSide(i);
      if (side >= 0)
        return { id: pairs[i][side], src, dst, error: unknownId(graph.ids(types[side]), this.kindOf(types[side])) };
      const score = scores[next++];
      return Number.isFinite(score) ? { src, dst, score: rounded(score) } : { src, dst, error: NOT_FINITE };
    });
  }
}
