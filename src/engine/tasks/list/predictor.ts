// A list forecast loaded on a dataset, answering by the user's ids.

import { tripleOf } from "../../../spec/defaults/look-up.js";
import type { Explanation } from "../../../spec/explanation.js";
import type { AnswerOptions, Prediction, Question } from "../../../spec/prediction.js";
import { forecastRows, forecastTable, isEdges } from "../../forecast/rows.js";
import type { Relation } from "../../graph/data.js";
import { nodeSet } from "../../graph/whole.js";
import { rounded } from "../../targets/head.js";
import type { Inquiry } from "../explanation.js";
import { explainEach } from "../explanation.js";
import { ServedForecast, WINDOW_HEADERS } from "../forecast/served.js";
import type { AnswerLayout, AskedGraph, LoadedModel, PredictorSource, Subject } from "../predictor.js";
import { answerByIds, checkCount } from "../predictor.js";
import { popularList } from "../ranking/fallback.js";
import { listLayout, NOT_FINITE } from "../ranking/lists.js";
import { PartnerFilter } from "../ranking/partner-filter.js";
import { catalogueOf } from "../ranking/timed-nodes.js";
import { causesOf } from "../subgraph/causes.js";
import { askedTime, ServedSubgraphs } from "../subgraph/served.js";
import { AddedRows } from "./added-rows.js";
import { itemBirths, listData } from "./data.js";
import { explainedItem } from "./explanation.js";
import { createListHead } from "./head.js";
import type { ListSpec } from "./options.js";
import { listTask } from "./options.js";
import type { ListNetwork } from "./ranker.js";
import { Ranker } from "./ranker.js";
import { RowLinks } from "./row-links.js";
import type { ListData } from "./snapshot.js";
import { Snapshot } from "./snapshot.js";

/** The stored data's rankers that are kept: that of its end, and that of one other time, as an inference job asks for. */
const KEPT = 2;

/** Its questions have passed planning/question.ts. */
export class ListPredictor implements LoadedModel {
  private readonly served: ServedSubgraphs;
  private readonly task: ListSpec;
  private readonly subject: Subject;
  private readonly forecast: ServedForecast;
  private readonly added: AddedRows;
  private readonly links: RowLinks;
  private readonly data: ListData;
  private readonly network: ListNetwork;
  private readonly rankers: { usual?: Ranker; other?: Ranker } = {};
  private readonly filter: PartnerFilter;
  /** The items' rows as of the time that was last asked for. */
  private popular?: { time: number; rows: Float32Array };

  constructor(source: PredictorSource) {
    const served = new ServedSubgraphs(source);
    const { dataset, description, built, params, graph } = served;
    const task = listTask(description.spec);
    const table = forecastTable(dataset.graph, task);
    this.served = served;
    this.task = task;
    this.subject = { nodeType: task.nodeType, relation: isEdges<Relation>(table) ? tripleOf(table) : undefined };
    this.forecast = new ServedForecast(dataset.graph, task, graph);
    this.added = new AddedRows(dataset.graph, task, graph);
    this.links = new RowLinks(graph, task);
    this.data = listData(dataset, task, forecastRows(dataset.graph, task));
    this.filter = new PartnerFilter(nodeSet(dataset.graph, task.itemType));
    this.network = {
      ends: [task.nodeType, task.itemType],
      head: createListHead(description.spec, built.outputs, params),
      infer: (query, read, shown) => served.infer(query, read, shown),
    };
    // The catalogue is part of a predictor's load, so that no short request has to compute it.
    if (source.growing) this.keptRanker(this.forecast.end());
  }

  get bytes(): number {
    const { history, catalogue } = this.data;
    const ofItem = 20 + KEPT * 4 * this.vectorWidth;
    return this.served.bytes + history.bytes + this.added.bytes + this.filter.bytes + ofItem * catalogue.nodes.length;
  }

  private get vectorWidth(): number {
    return this.network.head.outputWidths[1] + 1;
  }

  layout(options: AnswerOptions): AnswerLayout {
    const { dataset } = this.served;
    const { nodeType } = this.task;
    const width = options.embeddings ? this.vectorWidth : 0;
    const { most, headers } = listLayout(this.data.catalogue.nodes.length, options, width);
    const { count } = nodeSet(dataset.graph, nodeType);
    return { ids: dataset.ids(nodeType), count, most, headers: () => [...headers(), ...WINDOW_HEADERS] };
  }

  predict(question: Question): Prediction[] {
    const { nodes = [], topK, known, unknown, embeddings } = question;
    const { nodeType, itemType } = this.task;
    checkCount(nodes.length, this.layout(question).most, "nodes");
    const asOf = askedTime(question.asOf, "/asOf");
    return this.served.asked(question, this.subject, (graph) => {
      const time = asOf ?? this.forecast.end(graph.growth);
      const window = this.forecast.windowFrom(time);
      const itemIds = graph.ids(itemType);
      const rules = { k: topK ?? 0, includesKnown: known === "include", allowed: this.filter.allowed(question, graph) };
      const fallback = (): Prediction => ({ ...popularList(this.popularity(graph, time), rules, itemIds), window });
      const read = (entities: Int32Array): Prediction[] => {
        if (entities.length === 0) return [];
        const lists = this.withRanker(graph, time, (ranker) => ranker.lists(entities, rules));
        return Array.from(entities, (_, i): Prediction => {
          const { top = [], query } = lists?.[i] ?? {};
          if (query && !query.every(Number.isFinite)) return { error: NOT_FINITE };
          return {
            ...(topK && { top: top.map(({ item, score }) => ({ id: itemIds.idOf(item), score: rounded(score) })) }),
            window,
            ...(embeddings && query && { embedding: Array.from(query, rounded) }),
          };
        });
      };
      const kind = `node of type "${nodeType}"`;
      return answerByIds(nodes, graph.ids(nodeType), kind, read, unknown === "popular" ? fallback : undefined);
    });
  }

  /** Of the first item of each list. A list by popularity alone has no causes. */
  explain(question: Question, inquiry: Inquiry): Promise<Explanation[]> {
    const { served, task } = this;
    const { nodes = [] } = question;
    return explainEach(this.predict(question), ({ top }, place) =>
      served.asked(question, this.subject, (asked) => {
        const guide = inquiry.guides?.[place];
        const explained = guide?.explained ?? top?.[0]?.id;
        const entity = asked.ids(task.nodeType).rowOf(nodes[place]);
        if (explained === undefined || entity < 0) return { features: [], edges: [] };
        const time = askedTime(question.asOf, "/asOf") ?? this.forecast.end(asked.growth);
        return this.withData(asked, (data) => {
          const score = explainedItem(this.network, {
            entity,
            item: asked.ids(task.itemType).rowOf(explained),
            snapshot: new Snapshot(data, time),
            cutBy: (edges) => this.links.cutBy(edges, asked.growth),
          });
          return { explained, ...causesOf(served, asked, score, { top: inquiry.top, only: guide?.causes }) };
        });
      }),
    );
  }

  dispose(): void {
    for (const ranker of Object.values(this.rankers)) ranker?.dispose();
    this.served.dispose();
  }

  /** The stored data, with the question's rows while `use` runs. */
  private withData<T>(asked: AskedGraph, use: (data: ListData) => T): T {
    const { task, served } = this;
    const { growth } = asked;
    if (!growth) return use(this.data);
    const { history } = this.data;
    const counts = { entities: growth.counts[task.nodeType], items: growth.counts[task.itemType] };
    return history.withRows(this.added.of(growth), counts, () => {
      const births = itemBirths(served.dataset.graph, task, history, counts.items, served.graph.timeOf(task.itemType));
      return use({ ...this.data, catalogue: catalogueOf(births, (item) => asked.ids(task.itemType).idOf(item)) });
    });
  }

  /** Each item's rows up to `time`; −∞ for one that does not exist yet. */
  private popularity(asked: AskedGraph, time: number): Float32Array {
    if (!asked.growth && this.popular?.time === time) return this.popular.rows;
    return this.withData(asked, (data) => {
      const rows = new Float32Array(data.catalogue.nodes.length).fill(-Infinity);
      for (const item of new Snapshot(data, time).items) rows[item] = data.history.countOf(item, -Infinity, time);
      if (!asked.growth) this.popular = { time, rows };
      return rows;
    });
  }

  /** Nothing where no item exists yet. */
  private withRanker<T>(asked: AskedGraph, time: number, use: (ranker: Ranker) => T): T | undefined {
    if (!asked.growth) {
      const ranker = this.keptRanker(time);
      return ranker && use(ranker);
    }
    return this.withData(asked, (data) => {
      const ranker = this.rankerOf(data, time);
      try {
        return ranker && use(ranker);
      } finally {
        ranker?.dispose();
      }
    });
  }

  private keptRanker(time: number): Ranker | undefined {
    const slot = time === this.forecast.end() ? "usual" : "other";
    const kept = this.rankers[slot];
    if (kept?.snapshot.time === time) return kept;
    this.rankers[slot] = this.rankerOf(this.data, time);
    kept?.dispose();
    return this.rankers[slot];
  }

  private rankerOf(data: ListData, time: number): Ranker | undefined {
    const snapshot = new Snapshot(data, time);
    return snapshot.items.length > 0 ? new Ranker(this.network, snapshot) : undefined;
  }
}
