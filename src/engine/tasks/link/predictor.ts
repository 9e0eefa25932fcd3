// A link model loaded on a dataset, answering by the user's ids.

import type { Explanation } from "../../../spec/explanation.js";
import type { AnswerOptions, Prediction, Question } from "../../../spec/prediction.js";
import { sum } from "../../../spec/sums.js";
import { nodeSet } from "../../graph/whole.js";
import { readsSubgraphs } from "../../network/subgraph/description.js";
import { rounded } from "../../targets/head.js";
import { explainEach, type Inquiry } from "../explanation.js";
import type { AskedGraph, PredictorSource, ServedDataset } from "../predictor.js";
import { type AnswerLayout, answerByIds, checkCount, datasetOf, type LoadedModel, unknownId } from "../predictor.js";
import { popularList } from "../ranking/fallback.js";
import { type ListRules, listLayout, NOT_FINITE } from "../ranking/lists.js";
import { PartnerFilter } from "../ranking/partner-filter.js";
import { askedTime } from "../subgraph/served.js";
import type { AskedLinks, LinkAnswers } from "./predictions.js";
import { LinkPredictions, type LinkSide } from "./predictions.js";
import { TimedLinkPredictions } from "./timed-predictions.js";

/** Its questions have passed planning/question.ts. */
export class LinkPredictor implements LoadedModel {
  private readonly dataset: ServedDataset;
  private readonly links: LinkAnswers;
  private readonly ends: LinkSide[];
  /** By the partners' type. */
  private readonly filters: Record<string, PartnerFilter> = {};
  /** Likewise, their links as of the time that was last asked for. */
  private readonly popular: Record<string, { asOf?: number; links: Float32Array } | undefined> = {};

  constructor(source: PredictorSource) {
    this.dataset = datasetOf(source);
    this.links = readsSubgraphs(source.file)
      ? new TimedLinkPredictions(source)
      : new LinkPredictions({ ...source, data: this.dataset.graph });
    this.ends = this.links.ends;
    for (const { partnerType } of this.ends)
      this.filters[partnerType] = new PartnerFilter(nodeSet(this.dataset.graph, partnerType));
  }

  get bytes(): number {
    const kept = this.ends.map(({ partnerType, partnerCount }) => this.filters[partnerType].bytes + 4 * partnerCount);
    return this.links.bytes + sum(kept);
  }

  layout(options: AnswerOptions): AnswerLayout {
    const { nodeType, embeddings } = options;
    const { type, count, partnerCount } = this.endOf(nodeType);
    const width = embeddings ? this.links.embeddingWidth : 0;
    return { ids: this.dataset.ids(type), count, ...listLayout(partnerCount, options, width) };
  }

  predict(question: Question): Prediction[] {
    const { pairs, nodes = [], topK, known, unknown } = question;
    const end = this.endOf(question.nodeType);
    checkCount(nodes.length, this.layout(question).most, "nodes");
    const graph = this.dataset.asked(question, { nodeType: end.type, relation: this.links.relation });
    const asked = { ids: (type: string) => graph.ids(type), asOf: askedTime(question.asOf, "/asOf") };
    if (pairs) return this.answerPairs(graph, pairs, asked);
    const allowed = this.filters[end.partnerType].allowed(question, graph);
    const rules = topK === undefined ? undefined : { k: topK, includesKnown: known === "include", allowed };
    return answerByIds(
      nodes,
      graph.ids(end.type),
      this.kindOf(end.type),
      (rows) => this.answerNodes(graph, end, rows, rules, question, asked),
      rules && unknown === "popular"
        ? () => popularList(this.popularity(graph, end, asked), rules, graph.ids(end.partnerType))
        : undefined,
    );
  }

  /** Of a list, its first partner. One of the most linked partners owes nothing to the model. */
  async explain(question: Question, { top, guides }: Inquiry): Promise<Explanation[]> {
    const end = this.endOf(question.nodeType);
    const graph = this.dataset.asked(question, { nodeType: end.type, relation: this.links.relation });
    const asked = { ids: (type: string) => graph.ids(type), asOf: askedTime(question.asOf, "/asOf") };
    return explainEach(this.predict(question), ({ id, src, dst, top: list, fallback }, item) => {
      const partner = dst ?? list?.[0]?.id;
      if (partner === undefined || fallback) return { features: [], edges: [] };
      const row = graph.ids(end.type).rowOf(src ?? id ?? "");
      const partnerRow = graph.ids(end.partnerType).rowOf(partner);
      const pair = end.turned ? { source: partnerRow, destination: row } : { source: row, destination: partnerRow };
      return {
        ...(list && { explained: partner }),
        ...this.links.explainPair?.(pair, graph, asked, top, guides?.[item].causes),
      };
    });
  }

  dispose(): void {
    this.links.dispose();
  }

  private endOf(nodeType?: string): LinkSide {
    return this.ends.find(({ type }) => type === nodeType) ?? this.ends[0];
  }

  private kindOf(type: string): string {
    return this.ends.length > 1 ? `node of type "${type}"` : "node";
  }

  private popularity({ growth }: AskedGraph, end: LinkSide, asked: AskedLinks): Float32Array {
    const kept = this.popular[end.partnerType];
    if (!growth && kept && kept.asOf === asked.asOf) return kept.links;
    const links = this.links.popularity(end, growth, asked);
    if (!growth) this.popular[end.partnerType] = { asOf: asked.asOf, links };
    return links;
  }

  private answerNodes(
    graph: AskedGraph,
    end: LinkSide,
    rows: Int32Array,
    rules: ListRules | undefined,
    { embeddings }: AnswerOptions,
    asked: AskedLinks,
  ): Prediction[] {
    const partnerIds = graph.ids(end.partnerType);
    const answers = this.links.nodes(end, rows, rules, graph.growth, asked);
    const isBlank = this.links.isBlank?.(end, graph.growth);
    const fallback =
      rules && isBlank && rows.some(isBlank) && popularList(this.popularity(graph, end, asked), rules, partnerIds);
    return answers.embeddings.map((own, i) => {
      if (!own.every(Number.isFinite)) return { error: NOT_FINITE };
      const list = answers.top?.[i];
      const top =
        list && Array.from(list.rows, (row, at) => ({ id: partnerIds.idOf(row), score: rounded(list.scores[at]) }));
      const listed = fallback && isBlank(rows[i]) ? fallback : top && { top };
      return { ...listed, ...(embeddings && { embedding: Array.from(own, rounded) }) };
    });
  }

  private answerPairs(graph: AskedGraph, pairs: string[][], asked: AskedLinks): Prediction[] {
    const types = [this.ends[0].type, this.ends[0].partnerType];
    const rows = types.map((type, side) => Int32Array.from(pairs, (pair) => graph.ids(type).rowOf(pair[side])));
    const unknownSide = (i: number): number => rows.findIndex((own) => own[i] < 0);
    const [sources, destinations] = rows.map((own) => own.filter((_, i) => unknownSide(i) < 0));
    const scores = this.links.scores({ sources, destinations }, graph.growth, asked);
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
