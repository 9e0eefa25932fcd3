// A timed link model's answers on one graph. The vectors of the usual time, just after the last row, are kept.

import { isRelation } from "../../../spec/defaults/look-up.js";
import { sum } from "../../../spec/sums.js";
import { givenTime } from "../../features/given-cells.js";
import { mapTypes, relationKey, rowsUpTo } from "../../graph/block.js";
import type { GivenNode, Growth } from "../../graph/growth.js";
import type { Pairs } from "../../graph/pairs.js";
import { bySource, lowerBound, pairsOf, turnedRound } from "../../graph/pairs.js";
import { firstLater, justAfter, Timeline } from "../../graph/timeline.js";
import { nodeSet, wholeGraph } from "../../graph/whole.js";
import { cellOf } from "../../network/given-input.js";
import { relationPlaces } from "../../network/subgraph/source.js";
import { readRows } from "../../ops/rows.js";
import { pick } from "../../ranks/share.js";
import type { PredictorSource } from "../predictor.js";
import type { ListRules } from "../ranking/lists.js";
import { scorePairs } from "../ranking/scorer.js";
import type { NodeTimes } from "../ranking/timed-nodes.js";
import { edgeTimesOf, firstEdgeTimes, isMadeFromEdges } from "../ranking/timed-nodes.js";
import type { NodeVectors, TimedNetwork } from "../ranking/timed-vectors.js";
import { embeddingsAt, nodeVectors } from "../ranking/timed-vectors.js";
import { allowedAmong, topItems } from "../ranking/top-k.js";
import { ServedSubgraphs } from "../subgraph/served.js";
import { createDecoder } from "./decoder.js";
import { linkTask } from "./options.js";
import type { AskedLinks, LinkAnswers, LinkSide, NodeAnswers } from "./predictions.js";

/** The graph as one question reads it. Without `asOf`, every node exists and every link is known. */
interface Moment {
  growth?: Growth;
  asOf?: number;
  /** The vectors of these nodes, which are at `places` among them. */
  vectorsOf(type: string, nodes: Int32Array): { vectors: NodeVectors; places: Int32Array };
  birthsOf(type: string): (node: number) => number;
  /** The rising nodes of a type that exist by then, if any do, and their vectors. */
  catalogueOf(type: string): { vectors: NodeVectors; nodes: Int32Array } | undefined;
}

export class TimedLinkPredictions implements LinkAnswers {
  readonly relation: string[];
  readonly ends: LinkSide[];
  readonly embeddingWidth: number;

  private readonly served: ServedSubgraphs;
  private readonly network: Omit<TimedNetwork, "infer">;
  private readonly place: number;
  /** For each of the dataset's relations, its column of times. */
  private readonly timeColumns: (string | undefined)[];
  private readonly firstEdges: NodeTimes;
  /** For each of `ends`, its nodes' partners by time. */
  private readonly partners: Timeline[];
  private readonly usual: Record<string, NodeVectors>;
  /** The last catalogue of another time, which an inference job asks for again and again. */
  private latest?: { type: string; asOf: number; vectors: NodeVectors; nodes: Int32Array };

  constructor(source: PredictorSource) {
    this.served = new ServedSubgraphs(source);
    const { description, built, params, dataset, graph } = this.served;
    const { history } = description;
    const data = dataset.graph;
    const task = linkTask(description.spec);
    const [src, , dst] = task.relation;
    const places = relationPlaces(data, history.relations);
    this.place = places[history.relations.findIndex((relation) => isRelation(relation, task.relation))];
    this.relation = [src, data.relations[this.place].name, dst];
    this.timeColumns = data.relations.map((_, r) => history.times[relationKey(history.relations[places.indexOf(r)])]);
    this.embeddingWidth = built.outputs;
    this.network = { ends: [src, dst], width: built.outputs, decode: createDecoder(task, built.outputs, params) };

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
    const rows = rowsUpTo(links.sources.length);
    // A link with a blank time is known after the last row.
    const times = (edgeTimes[this.place] ?? new Float64Array()).map((time) =>
      justAfter(Number.isNaN(time) ? graph.lastTime : time),
    );
    this.partners = this.ends.map(
      ({ count, turned }) => new Timeline(count, { ...(turned ? links : turnedRound(links)), rows, times, ties: rows }),
    );
    this.usual = Object.fromEntries(
      this.ends.map(({ type, count }) => [type, this.compute(type, rowsUpTo(count), this.firstEdges)]),
    );
  }

  /** With room for the catalogue of another time. */
  get bytes(): number {
    const vectors = Object.values(this.usual).map(({ bytes }) => bytes);
    const indexes = [
      ...this.partners.map(({ bytes }) => bytes),
      ...Object.values(this.firstEdges).map(({ byteLength }) => byteLength),
    ];
    return this.served.bytes + sum(vectors) + Math.max(...vectors) + sum(indexes);
  }

  scores({ sources, destinations }: Pairs, growth: Growth | undefined, asked: AskedLinks): Float32Array {
    if (sources.length === 0) return new Float32Array();
    return this.at(growth, asked, ({ vectorsOf }) => {
      const from = vectorsOf(this.relation[0], sources);
      const to = vectorsOf(this.relation[2], destinations);
      return scorePairs(
        { queries: from.vectors.queries, catalogue: to.vectors.catalogue },
        { sources: from.places, destinations: to.places },
      );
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
      const width = this.embeddingWidth;
      const embeddings = Array.from(rows, (_, i) => values.subarray(i * width, (i + 1) * width));
      if (!rules) return { embeddings };
      const offered = moment.catalogueOf(end.partnerType);
      if (!offered)
        return { embeddings, top: embeddings.map(() => ({ rows: new Int32Array(), scores: new Float32Array() })) };
      const sides = end.turned
        ? { queries: vectors.catalogue, catalogue: offered.vectors.queries }
        : { queries: vectors.queries, catalogue: offered.vectors.catalogue };
      const known = bySource([this.knownLinks(end, rows, offered.nodes, moment, rules)], rows.length);
      const allowed = allowedAmong(offered.nodes, rules.allowed);
      const top = topItems(sides, rowsUpTo(rows.length), { k: rules.k, known, sameType: false, allowed }, places);
      return { embeddings, top: top.map((list) => ({ ...list, rows: pick(offered.nodes, list.rows) })) };
    });
  }

  popularity(end: LinkSide, growth: Growth | undefined, asked: AskedLinks): Float32Array {
    const { asOf = Infinity } = asked;
    const { starts, ends, times, sources } = this.partners[Number(end.turned)];
    const edges = new Float32Array(growth?.counts[end.partnerType] ?? end.partnerCount);
    for (let node = 0; node < end.count; node++)
      for (let e = starts[node]; e < ends[node] && times[e] <= asOf; e++) edges[sources[e]]++;
    for (const [destination, added] of growth?.edges[this.place] ?? [])
      for (const { source, given } of added)
        if (this.readableFrom(this.place, given) <= asOf) edges[end.turned ? source : destination]++;
    if (asked.asOf === undefined) return edges;
    return this.at(growth, asked, ({ birthsOf }) => {
      const birthOf = birthsOf(end.partnerType);
      return edges.map((count, node) => (birthOf(node) <= asOf ? count : -Infinity));
    });
  }

  dispose(): void {
    for (const vectors of [...Object.values(this.usual), this.latest?.vectors]) vectors?.dispose();
    this.served.dispose();
  }

  private compute(type: string, nodes: Int32Array, firstEdges: NodeTimes, asOf?: number): NodeVectors {
    const [time] = this.served.timesOf(Number.NaN, asOf);
    const rowOf = embeddingsAt(firstEdges, time);
    const infer: TimedNetwork["infer"] = (query, read) => this.served.infer(query, read, rowOf);
    return nodeVectors({ ...this.network, infer }, type, nodes, time);
  }

  private at<T>(growth: Growth | undefined, { ids, asOf }: AskedLinks, use: (moment: Moment) => T): T {
    const made: NodeVectors[] = [];
    const isUsual = !growth && asOf === undefined;
    const answer = (): T => {
      const firstEdges = growth ? this.grownFirstEdges(growth) : this.firstEdges;
      const compute = (type: string, nodes: Int32Array): NodeVectors => this.compute(type, nodes, firstEdges, asOf);
      const forNow = (vectors: NodeVectors): NodeVectors => made[made.push(vectors) - 1];
      return use({
        growth,
        asOf,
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
    try {
      return this.served.graph.withGrowth(growth, (type, node) => ids(type).idOf(node), answer);
    } finally {
      for (const vectors of made) vectors.dispose();
    }
  }

  private birthsOf(type: string, firstEdges: NodeTimes): (node: number) => number {
    const isBare = isMadeFromEdges(nodeSet(this.served.dataset.graph, type));
    return isBare ? (node) => firstEdges[type][node] : this.served.graph.timeOf(type);
  }

  /** From when an added edge of relation `r` may be read. One without a time is as late as the last row. */
  private readableFrom(r: number, cells: GivenNode): number {
    const column = this.timeColumns[r];
    return column === undefined ? -Infinity : justAfter(givenTime(cellOf(cells, column)) ?? this.served.graph.lastTime);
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

  /** What `rows` are not offered, by places among `rows` and among the rising `offered`. */
  private knownLinks(
    end: LinkSide,
    rows: Int32Array,
    offered: Int32Array,
    { growth, asOf = Infinity }: Moment,
    { includesKnown }: ListRules,
  ): Pairs {
    const added = new Map<number, number[]>();
    for (const [destination, edges] of growth?.edges[this.place] ?? [])
      for (const { source, given } of edges) {
        const [node, partner] = end.turned ? [destination, source] : [source, destination];
        if (this.readableFrom(this.place, given) <= asOf && !added.get(node)?.push(partner)) added.set(node, [partner]);
      }
    const { starts, ends, times, sources } = this.partners[Number(end.turned)];
    const lists = Array.from(rows, (node) => {
      const stored =
        node < end.count ? sources.subarray(starts[node], firstLater(times, asOf, starts[node], ends[node])) : [];
      const known = includesKnown ? [] : [...stored, ...(added.get(node) ?? [])];
      const partners = [...known, ...(end.type === end.partnerType ? [node] : [])];
      return partners
        .filter((partner) => offered[lowerBound(offered, partner)] === partner)
        .map((partner) => lowerBound(offered, partner));
    });
    return {
      sources: Int32Array.from(lists.flatMap((list, i) => list.map(() => i))),
      destinations: Int32Array.from(lists.flat()),
    };
  }
}
