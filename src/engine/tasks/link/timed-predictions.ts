// A timed link model's answers on one graph. The vectors of the usual time, just after the last row, are kept.

import { isRelation } from "../../../spec/defaults/look-up.js";
import type { Causes } from "../../../spec/explanation.js";
import { sum } from "../../../spec/sums.js";
import { givenTime } from "../../features/given-cells.js";
import { mapTypes, relationKey, rowsUpTo } from "../../graph/block.js";
import type { GivenNode, Growth } from "../../graph/growth.js";
import type { Pairs } from "../../graph/pairs.js";
import { bySource, lowerBound, pairsOf } from "../../graph/pairs.js";
import { justAfter } from "../../graph/timeline.js";
import { nodeSet, wholeGraph } from "../../graph/whole.js";
import { cellOf } from "../../network/given-input.js";
import type { EmbeddingRow } from "../../network/subgraph/network.js";
import { relationPlaces } from "../../network/subgraph/source.js";
import { readRows, rowWidth } from "../../ops/rows.js";
import { pick } from "../../ranks/share.js";
import type { AskedGraph, PredictorSource } from "../predictor.js";
import type { ItemRows } from "../ranking/history.js";
import { ItemHistory } from "../ranking/history.js";
import type { ListRules } from "../ranking/lists.js";
import type { NodeTimes } from "../ranking/timed-nodes.js";
import { edgeTimesOf, firstEdgeTimes, isMadeFromEdges } from "../ranking/timed-nodes.js";
import type { NodeVectors } from "../ranking/timed-vectors.js";
import { embeddingsAt } from "../ranking/timed-vectors.js";
import { allowedAmong } from "../ranking/top-k.js";
import { causesOf } from "../subgraph/causes.js";
import { ServedSubgraphs } from "../subgraph/served.js";
import { linkTask } from "./options.js";
import type { PairStatistics } from "./pair-statistics.js";
import type { AskedLinks, LinkAnswers, LinkSide, NodeAnswers } from "./predictions.js";
import { explainedPair } from "./timed-explanation.js";
import type { TimedLinkNetwork } from "./timed-head.js";
import { createTimedHead, vectorsAt } from "./timed-head.js";
import type { LinkPast } from "./timed-past.js";
import { partnersIn, statisticsBytes, windowOf } from "./timed-past.js";
import { timedScorers } from "./timed-scorer.js";

/** The graph as one question reads it. Without `asOf`, every node exists and every link is known. */
interface Moment {
  past: LinkPast;
  statistics: PairStatistics;
  shown: EmbeddingRow;
  /** The vectors of these nodes, which are at `places` among them. */
  vectorsOf(type: string, nodes: Int32Array): { vectors: NodeVectors; places: Int32Array };
  birthsOf(type: string): (node: number) => number;
  /** The rising nodes of a type that exist by then, if any do, and their vectors. */
  catalogueOf(type: string): { vectors: NodeVectors; nodes: Int32Array } | undefined;
}

function distinct(listed: Int32Array): { nodes: Int32Array; placeOf(node: number): number } {
  const nodes = Int32Array.from(new Set(listed)).sort();
  return { nodes, placeOf: rowsAmong(nodes) };
}

/** A node's place among some rising nodes, or −1. */
function rowsAmong(nodes: Int32Array): (node: number) => number {
  if (nodes.at(-1) === nodes.length - 1) return (node) => (node < nodes.length ? node : -1);
  return (node) => {
    const place = lowerBound(nodes, node);
    return nodes[place] === node ? place : -1;
  };
}

/** What `rows` are not offered, by places among them and by `rowOf`. */
function withheldLinks(
  past: LinkPast,
  { turned }: LinkSide,
  rows: Int32Array,
  rowOf: (node: number) => number,
  { includesKnown }: ListRules,
): Pairs {
  const lists = Array.from(rows, (node) =>
    [...(includesKnown ? [] : partnersIn(past, node, turned)), ...(past.sizes.sameType ? [node] : [])]
      .map(rowOf)
      .filter((row) => row >= 0),
  );
  return {
    sources: Int32Array.from(lists.flatMap((list, i) => list.map(() => i))),
    destinations: Int32Array.from(lists.flat()),
  };
}

export class TimedLinkPredictions implements LinkAnswers {
  readonly relation: string[];
  readonly ends: LinkSide[];
  readonly embeddingWidth: number;

  private readonly served: ServedSubgraphs;
  private readonly network: Omit<TimedLinkNetwork, "infer">;
  private readonly place: number;
  /** For each of the dataset's relations, its column of times. */
  private readonly timeColumns: (string | undefined)[];
  private readonly firstEdges: NodeTimes;
  private readonly history: ItemHistory;
  private readonly linkCount: number;
  /** Of the usual time. */
  private readonly statistics: PairStatistics;
  private readonly usual: Record<string, NodeVectors>;
  /** The last catalogue of another time, which an inference job asks for again and again. */
  private latest?: { type: string; asOf: number; vectors: NodeVectors; nodes: Int32Array };

  constructor(source: PredictorSource) {
    this.served = new ServedSubgraphs(source);
    const { description, built, params, dataset } = this.served;
    const { history } = description;
    const data = dataset.graph;
    const task = linkTask(description.spec);
    const [src, , dst] = task.relation;
    const places = relationPlaces(data, history.relations);
    this.place = places[history.relations.findIndex((relation) => isRelation(relation, task.relation))];
    this.relation = [src, data.relations[this.place].name, dst];
    this.timeColumns = data.relations.map((_, r) => history.times[relationKey(history.relations[places.indexOf(r)])]);
    this.embeddingWidth = built.outputs;
    this.network = {
      ends: [src, dst],
      width: built.outputs,
      head: createTimedHead(description.spec, built.outputs, params),
    };

    const edgeTimes = edgeTimesOf(data, history, places);
    this.firstEdges = firstEdgeTimes(data, edgeTimes);
    this.ends = (src === dst ? [false] : [false, true]).map((turned) => {
      const [type, partnerType] = turned ? [dst, src] : [src, dst];
      return {
        type,
        count: nodeSet(data, type).count,
        partnerType,
        partnerCount: nodeSet(data, partnerType).count,
        turned,
      };
    });
    const links = pairsOf(wholeGraph(data).relations[this.place]);
    const times = (edgeTimes[this.place] ?? new Float64Array()).map((time) => this.readableAfter(time));
    const past = { entities: links.sources, items: links.destinations, times };
    this.history = new ItemHistory(past, { entities: this.ends[0].count, items: this.ends[0].partnerCount });
    this.linkCount = times.length;
    const now = this.pastAt();
    this.statistics = this.network.head.statisticsAt(now);
    this.usual = Object.fromEntries(
      this.ends.map(({ type, count }) => [type, this.compute(type, rowsUpTo(count), this.firstEdges, now)]),
    );
  }

  /** With room for the catalogue of another time. */
  get bytes(): number {
    const vectors = Object.values(this.usual).map(({ bytes }) => bytes);
    const indexes = [
      this.history.bytes,
      this.network.head.neighbors?.chosen.weight ? statisticsBytes(this.pastAt().sizes, this.linkCount) : 0,
      ...Object.values(this.firstEdges).map(({ byteLength }) => byteLength),
    ];
    return this.served.bytes + sum(vectors) + Math.max(...vectors) + sum(indexes);
  }

  scores({ sources, destinations }: Pairs, growth: Growth | undefined, asked: AskedLinks): Float32Array {
    if (sources.length === 0) return new Float32Array();
    return this.at(growth, asked, ({ vectorsOf, past, statistics }) => {
      const from = distinct(sources);
      const to = distinct(destinations);
      const queries = vectorsOf(this.relation[0], from.nodes);
      const catalogue = vectorsOf(this.relation[2], to.nodes);
      const rowOf = (node: number): number => catalogue.places[to.placeOf(node)] ?? -1;
      const scorer = timedScorers(this.network.head, past, statistics, {
        asked: { nodes: from.nodes, vectors: queries.vectors.queries, rows: queries.places },
        offered: { vectors: catalogue.vectors.catalogue, rowOf },
      })();
      return scorer.scores({ sources: sources.map(from.placeOf), destinations: destinations.map(rowOf) });
    });
  }

  nodes(
    end: LinkSide,
    rows: Int32Array,
    rules: ListRules | undefined,
    growth: Growth | undefined,
    asked: AskedLinks,
  ): NodeAnswers {
    if (rows.length === 0) return { embeddings: [] };
    return this.at(growth, asked, (moment) => {
      const { vectors, places } = moment.vectorsOf(end.type, rows);
      const values = readRows(vectors.catalogue, places);
      // A trend follows the embedding.
      const width = rowWidth(vectors.catalogue);
      const embeddings = Array.from(rows, (_, i) => values.subarray(i * width, i * width + this.embeddingWidth));
      if (!rules) return { embeddings };
      const offered = moment.catalogueOf(end.partnerType);
      if (!offered)
        return { embeddings, top: embeddings.map(() => ({ rows: new Int32Array(), scores: new Float32Array() })) };
      const { turned } = end;
      const rowOf = rowsAmong(offered.nodes);
      const scorer = timedScorers(this.network.head, moment.past, moment.statistics, {
        asked: { nodes: rows, vectors: turned ? vectors.catalogue : vectors.queries, rows: places },
        offered: { vectors: turned ? offered.vectors.queries : offered.vectors.catalogue, rowOf },
        turned,
      })();
      const known = bySource([withheldLinks(moment.past, end, rows, rowOf, rules)], rows.length);
      const allowed = allowedAmong(offered.nodes, rules.allowed);
      const top = scorer.top(rowsUpTo(rows.length), { k: rules.k, known, sameType: false, allowed });
      return { embeddings, top: top.map((list) => ({ ...list, rows: pick(offered.nodes, list.rows) })) };
    });
  }

  explainPair(
    pair: { source: number; destination: number },
    graph: AskedGraph,
    asked: AskedLinks,
    top: number,
    only?: Causes,
  ): Causes {
    const { served, network } = this;
    const table = served.graph.keyOfRelation(served.dataset.graph.relations[this.place]);
    return this.at(graph.growth, asked, (moment) =>
      causesOf(served, graph, explainedPair(served, network, { ...pair, ...moment, table }), { top, only }),
    );
  }

  popularity(end: LinkSide, growth: Growth | undefined, asked: AskedLinks): Float32Array {
    const { asOf = Infinity } = asked;
    return this.at(growth, asked, ({ past, birthsOf }) => {
      const birthOf = asked.asOf === undefined ? undefined : birthsOf(end.partnerType);
      return new Float32Array(growth?.counts[end.partnerType] ?? end.partnerCount).map((_, node) =>
        !birthOf || birthOf(node) <= asOf ? partnersIn(past, node, !end.turned).length : -Infinity,
      );
    });
  }

  dispose(): void {
    for (const vectors of [...Object.values(this.usual), this.latest?.vectors]) vectors?.dispose();
    this.served.dispose();
  }

  /** Call it while the graph holds the `growth`. */
  private pastAt(growth?: Growth, asOf?: number): LinkPast {
    const [{ type, count, partnerType, partnerCount }] = this.ends;
    return {
      history: this.history,
      time: this.served.timesOf(Number.NaN, asOf)[0],
      window: windowOf(this.served.description.history.clock),
      sizes: {
        sources: growth?.counts[type] ?? count,
        destinations: growth?.counts[partnerType] ?? partnerCount,
        sameType: type === partnerType,
      },
    };
  }

  private compute(type: string, nodes: Int32Array, firstEdges: NodeTimes, past: LinkPast): NodeVectors {
    const rowOf = embeddingsAt(firstEdges, past.time);
    const infer: TimedLinkNetwork["infer"] = (query, read) => this.served.infer(query, read, rowOf);
    return vectorsAt({ ...this.network, infer }, past, type, nodes);
  }

  private at<T>(growth: Growth | undefined, { ids, asOf }: AskedLinks, use: (moment: Moment) => T): T {
    const made: NodeVectors[] = [];
    const isUsual = !growth && asOf === undefined;
    const answer = (past: LinkPast): T => {
      const firstEdges = growth ? this.grownFirstEdges(growth) : this.firstEdges;
      const compute = (type: string, nodes: Int32Array): NodeVectors => this.compute(type, nodes, firstEdges, past);
      const forNow = (vectors: NodeVectors): NodeVectors => made[made.push(vectors) - 1];
      return use({
        past,
        statistics: isUsual ? this.statistics : this.network.head.statisticsAt(past),
        shown: embeddingsAt(firstEdges, past.time),
        birthsOf: (type) => this.birthsOf(type, firstEdges),
        vectorsOf: (type, nodes) =>
          isUsual
            ? { vectors: this.usual[type], places: nodes }
            : { vectors: forNow(compute(type, nodes)), places: rowsUpTo(nodes.length) },
        catalogueOf: (type) => {
          const all = rowsUpTo(firstEdges[type].length);
          if (isUsual) return { vectors: this.usual[type], nodes: all };
          if (!growth && this.latest?.type === type && this.latest.asOf === asOf) return this.latest;
          const birthOf = this.birthsOf(type, firstEdges);
          const nodes = asOf === undefined ? all : all.filter((node) => birthOf(node) <= asOf);
          if (nodes.length === 0) return undefined;
          const vectors = compute(type, nodes);
          if (growth || asOf === undefined) return { vectors: forNow(vectors), nodes };
          this.latest?.vectors.dispose();
          this.latest = { type, asOf, vectors, nodes };
          return this.latest;
        },
      });
    };
    const withAddedLinks = (): T => {
      const past = this.pastAt(growth, asOf);
      if (!growth) return answer(past);
      const counts = { entities: past.sizes.sources, items: past.sizes.destinations };
      return this.history.withRows(this.addedLinks(growth), counts, () => answer(past));
    };
    try {
      return this.served.graph.withGrowth(growth, (type, node) => ids(type).idOf(node), withAddedLinks);
    } finally {
      for (const vectors of made) vectors.dispose();
    }
  }

  private birthsOf(type: string, firstEdges: NodeTimes): (node: number) => number {
    const isBare = isMadeFromEdges(nodeSet(this.served.dataset.graph, type));
    return isBare ? (node) => firstEdges[type][node] : this.served.graph.timeOf(type);
  }

  /** From when a row of this time may be read. One whose time is blank, or NaN, is as late as the last row. */
  private readableAfter(time: number): number {
    return Number.isNaN(time) ? this.served.timesOf(time)[0] : justAfter(time);
  }

  /** The same of an added edge of relation `r`. */
  private readableFrom(r: number, cells: GivenNode): number {
    const column = this.timeColumns[r];
    return column === undefined ? -Infinity : this.readableAfter(givenTime(cellOf(cells, column)) ?? Number.NaN);
  }

  private addedLinks({ edges }: Growth): ItemRows {
    const added = [...edges[this.place]].flatMap(([item, list]) => list.map((edge) => ({ item, ...edge })));
    return {
      entities: Int32Array.from(added, ({ source }) => source),
      items: Int32Array.from(added, ({ item }) => item),
      times: Float64Array.from(added, ({ given }) => this.readableFrom(this.place, given)),
      rows: Int32Array.from(added, (_, i) => this.linkCount + i),
    };
  }

  private grownFirstEdges({ counts, edges }: Growth): NodeTimes {
    const firsts = mapTypes(this.firstEdges, (stored, type) => {
      const times = new Float64Array(counts[type]).fill(Infinity, stored.length);
      times.set(stored);
      return times;
    });
    for (const [r, { src, dst }] of this.served.dataset.graph.relations.entries())
      for (const [destination, added] of edges[r])
        for (const { source, given } of added) {
          const time = this.readableFrom(r, given);
          firsts[src][source] = Math.min(firsts[src][source], time);
          firsts[dst][destination] = Math.min(firsts[dst][destination], time);
        }
    return firsts;
  }
}
