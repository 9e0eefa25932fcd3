// A link model's answers on one graph, from the vectors of one exact pass.

import { isRelation } from "../../../spec/defaults/look-up.js";
import { sum } from "../../../spec/sums.js";
import { mapTypes, type NodeIds, rowsUpTo } from "../../graph/block.js";
import type { Growth } from "../../graph/growth.js";
import { bySource, type Pairs, type Partners, pairsOf, partnersOf, turnedRound } from "../../graph/pairs.js";
import { type StoredRelation, wholeGraph } from "../../graph/whole.js";
import { type KeptLayers, keepLayers } from "../../network/kept-layers.js";
import { tensorBytes } from "../../network/layerwise.js";
import type { ModelOnGraph } from "../../network/stored-network.js";
import { type ConstantRows, readRows, rowWidth, takeRows } from "../../ops/rows.js";
import { backend } from "../../tensor/active.js";
import { dispose, type Tensor, tidy } from "../../tensor/tensor.js";
import type { AskedGraph } from "../predictor.js";
import { addBonuses, type ClosePairs, closePairScorer } from "../ranking/close-pairs.js";
import type { ListRules } from "../ranking/lists.js";
import { dotScorer, scorePairs } from "../ranking/scorer.js";
import type { Ranked } from "../ranking/top-k.js";
import type { Decoder } from "../ranking/vectors.js";
import { createLinkNetwork } from "./network.js";
import { linkTask } from "./options.js";
import { ServedNeighbors } from "./served-neighbors.js";

type Vectors = ReturnType<Decoder>;

/** One end of the relation, whose nodes are offered those of the other. */
export interface LinkSide {
  type: string;
  count: number;
  partnerType: string;
  partnerCount: number;
  /** It is the destinations'. */
  turned: boolean;
}

interface LinkEnd extends LinkSide {
  known: Partners;
}

export interface NodeAnswers {
  embeddings: Float32Array[];
  top?: Ranked[];
}

/** What else a timed model needs of a question. */
export interface AskedLinks extends Pick<AskedGraph, "ids"> {
  asOf?: number;
}

export interface LinkAnswers {
  relation: string[];
  /** The sources' end, and then the destinations' if their type is another. */
  ends: LinkSide[];
  embeddingWidth: number;
  /** The memory that it holds. */
  bytes: number;
  scores(pairs: Pairs, growth: Growth | undefined, asked: AskedLinks): Float32Array;
  /** With `rules`, each node's best partners too. */
  nodes(
    end: LinkSide,
    rows: Int32Array,
    rules: ListRules | undefined,
    growth: Growth | undefined,
    asked: AskedLinks,
  ): NodeAnswers;
  /** For each of an end's partners, its edges of the relation; −∞ for one that does not exist yet. */
  popularity(end: LinkSide, growth: Growth | undefined, asked: AskedLinks): Float32Array;
  dispose(): void;
}

/** `rows`, `end.known` and `closeTo` go by the rows of `vectors`. */
function answerNodes(
  vectors: Vectors,
  end: LinkEnd,
  rows: Int32Array,
  rules?: ListRules,
  closeTo?: ClosePairs,
): NodeAnswers {
  const { type, partnerType, turned } = end;
  const known = rules?.includesKnown ? bySource([], end.known.offsets.length - 1) : end.known;
  const values = readRows(vectors.embeddings[type], rows);
  const width = rowWidth(vectors.embeddings[type]);
  const sides = turned ? { queries: vectors.catalogue, catalogue: vectors.queries } : vectors;
  const scorer = closeTo ? closePairScorer(sides, closeTo) : dotScorer(sides);
  return {
    embeddings: Array.from(rows, (_, i) => values.subarray(i * width, (i + 1) * width)),
    top: rules && scorer.top(rows, { k: rules.k, allowed: rules.allowed, known, sameType: type === partnerType }),
  };
}

export class LinkPredictions implements LinkAnswers {
  readonly relation: string[];
  /** Every edge of the relation is known. */
  readonly ends: LinkEnd[];
  private readonly place: number;
  private readonly stored: StoredRelation;
  private readonly layers: KeptLayers;
  private readonly decode: Decoder;
  private readonly vectors: Vectors;
  /** What the decoder made, beside the last layer's outputs. */
  private readonly decoded: Tensor[];
  private readonly neighbors?: ServedNeighbors;

  constructor(model: ModelOnGraph) {
    const { network, layers } = keepLayers(model, createLinkNetwork);
    [this.layers, this.decode] = [layers, network.decode];
    this.relation = linkTask(network.description.spec).relation;
    this.place = network.graph.relations.findIndex((own) => isRelation(own, this.relation));
    const outputs = layers.whole.outputs as Record<string, Tensor>;
    const { queries, catalogue, embeddings } = tidy(() => ({ ...backend().spilling(() => this.decode(outputs)) }));
    this.vectors = { queries, catalogue, embeddings };
    this.decoded = [...new Set([queries, catalogue, ...Object.values(embeddings)])].filter(
      (table) => !Object.values(outputs).includes(table),
    );

    const stored = wholeGraph(model.data).relations[this.place];
    this.stored = stored;
    const { src, dst } = stored;
    const links = pairsOf(stored);
    const { nodes } = network.graph;
    this.ends = (src === dst ? [false] : [false, true]).map((turned) => {
      const [type, partnerType] = turned ? [dst, src] : [src, dst];
      const count = nodes[type].sources;
      const partnerCount = nodes[partnerType].sources;
      const known = bySource([turned ? turnedRound(links) : links], count);
      return { type, count, partnerType, partnerCount, turned, known };
    });
    const chosen = network.neighbors?.chosen;
    const sizes = { sources: nodes[src].sources, destinations: nodes[dst].sources, sameType: src === dst };
    if (chosen && chosen.weight > 0) this.neighbors = new ServedNeighbors(chosen, stored, this.place, sizes);
  }

  get embeddingWidth(): number {
    return rowWidth(this.vectors.catalogue);
  }

  get bytes(): number {
    const known = this.ends.map(({ known }) => known.offsets.byteLength + known.partners.buffer.byteLength);
    return this.layers.bytes + sum(known) + tensorBytes(this.decoded) + (this.neighbors?.bytes ?? 0);
  }

  scores(pairs: Pairs, growth?: Growth): Float32Array {
    const scores = this.dotProducts(pairs, growth);
    const { partnerType, partnerCount } = this.ends[0];
    const closeTo = this.neighbors?.bonuses(growth);
    return closeTo ? addBonuses(scores, pairs, closeTo, growth?.counts[partnerType] ?? partnerCount) : scores;
  }

  nodes(end: LinkEnd, rows: Int32Array, rules?: ListRules, growth?: Growth): NodeAnswers {
    if (rows.length === 0) return { embeddings: [] };
    const closeTo = rules && this.neighbors?.bonuses(growth, end.turned);
    if (!growth) return answerNodes(this.vectors, end, rows, rules, closeTo);
    // A ranking needs every partner, and the decoder at least one.
    const partners = rowsUpTo(rules === undefined ? 1 : growth.counts[end.partnerType]);
    const amongPartners = end.type === end.partnerType && rules !== undefined;
    const wanted = { [end.partnerType]: partners, ...(!amongPartners && { [end.type]: rows }) };
    const places = amongPartners ? rows : rowsUpTo(rows.length);
    const known = bySource([this.linksOf(end, rows, places, growth)], wanted[end.type].length);
    const byPlace = closeTo && !amongPartners ? (place: number) => closeTo(rows[place]) : closeTo;
    return this.withGrown(wanted, growth, (vectors) => answerNodes(vectors, { ...end, known }, places, rules, byPlace));
  }

  popularity({ partnerType, partnerCount, turned }: LinkSide, growth?: Growth): Float32Array {
    const { offsets, sources } = this.stored;
    const edges = new Float32Array(growth?.counts[partnerType] ?? partnerCount);
    if (turned) for (let e = 0; e < sources.length; e++) edges[sources[e]]++;
    else for (let v = 0; v < partnerCount; v++) edges[v] = offsets[v + 1] - offsets[v];
    for (const [destination, added] of growth?.edges[this.place] ?? [])
      for (const { source } of added) edges[turned ? source : destination]++;
    return edges;
  }

  dispose(): void {
    dispose(this.decoded);
    this.layers.dispose();
  }

  private dotProducts(pairs: Pairs, growth?: Growth): Float32Array {
    const [src, , dst] = this.relation;
    const { sources, destinations } = pairs;
    if (!growth || sources.length === 0) return scorePairs(this.vectors, pairs);
    const wanted =
      src === dst ? { [src]: Int32Array.from([...sources, ...destinations]) } : { [src]: sources, [dst]: destinations };
    const places = rowsUpTo(sources.length);
    const placed = { sources: places, destinations: src === dst ? places.map((i) => i + places.length) : places };
    return this.withGrown(wanted, growth, (vectors) => scorePairs(vectors, placed));
  }

  /** The stored and added links of `rows`, which it numbers by `places`. */
  private linksOf({ known, count, turned }: LinkEnd, rows: Int32Array, places: Int32Array, growth: Growth): Pairs {
    const added = new Map<number, number[]>();
    for (const [destination, edges] of growth.edges[this.place]) {
      for (const { source } of edges) {
        const [own, partner] = turned ? [destination, source] : [source, destination];
        if (!added.get(own)?.push(partner)) added.set(own, [partner]);
      }
    }
    const lists = Array.from(rows, (v) => [...(v < count ? partnersOf(known, v) : []), ...(added.get(v) ?? [])]);
    return {
      sources: Int32Array.from(lists.flatMap((list, i) => list.map(() => places[i]))),
      destinations: Int32Array.from(lists.flat()),
    };
  }

  /** Gives `use` the vectors of `wanted` in the grown graph, in that order. */
  private withGrown<Result>(wanted: NodeIds, growth: Growth, use: (vectors: Vectors) => Result): Result {
    const results: Result[] = [];
    // An array returned from `tidy` would be searched for tensors, value by value.
    tidy(() => {
      const outputs = mapTypes(this.layers.rows(wanted, growth).outputs, (rows) => {
        const { table, ids } = rows as Required<ConstantRows>;
        return takeRows(table, ids);
      });
      results.push(use(this.decode(outputs)));
    });
    return results[0];
  }
}
