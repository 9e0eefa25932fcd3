// A link model's answers on one graph, from the vectors of one exact pass.

import { isRelation } from "../../../spec/defaults/look-up.js";
import type { Causes } from "../../../spec/explanation.js";
import { sum } from "../../../spec/sums.js";
import { mapTypes, NO_NODES, type NodeIds, rowsUpTo } from "../../graph/block.js";
import type { Growth } from "../../graph/growth.js";
import type { Pair } from "../../graph/pairs.js";
import { bySource, type Pairs, type Partners, pairsOf, partnersOf, turnedRound } from "../../graph/pairs.js";
import { type StoredRelation, wholeGraph } from "../../graph/whole.js";
import { type KeptLayers, keepLayers } from "../../network/kept-layers.js";
import { tensorBytes } from "../../network/layerwise.js";
import type { ModelOnGraph } from "../../network/stored-network.js";
import { type ConstantRows, readRows, rowWidth, takeRows } from "../../ops/rows.js";
import { backend } from "../../tensor/active.js";
import { dispose, type Tensor, tidy } from "../../tensor/tensor.js";
import { type FoundCauses, GraphExplainer } from "../causes/explainer.js";
import type { AskedGraph } from "../predictor.js";
import { addBonuses, closePairScorer } from "../ranking/close-pairs.js";
import type { ListRules } from "../ranking/lists.js";
import { topOfPatched } from "../ranking/patched-catalogue.js";
import { dotScorer, scorePairs } from "../ranking/scorer.js";
import type { Ranked } from "../ranking/top-k.js";
import type { Decoder, LinkVectors } from "../ranking/vectors.js";
import { blankNodes } from "./isolated.js";
import { createLinkNetwork } from "./network.js";
import { linkTask } from "./options.js";
import { pairScore } from "./pair-score.js";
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
  /** The stored nodes that the model knows nothing of, if it can have any. */
  blank?: Set<number>;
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
  /** With `only`, it may leave other causes unmeasured. */
  explainPair?(pair: Pair, graph: AskedGraph, asked: AskedLinks, top: number, only?: Causes): FoundCauses;
  /** Whether the model knows nothing of a node, so that its list would be arbitrary. */
  isBlank?(end: LinkSide, growth: Growth | undefined): (node: number) => boolean;
  /** For each of an end's partners, its edges of the relation; −∞ for one that does not exist yet. */
  popularity(end: LinkSide, growth: Growth | undefined, asked: AskedLinks): Float32Array;
  dispose(): void;
}

function embeddingsOf({ embeddings }: Vectors, type: string, rows: Int32Array): Float32Array[] {
  const values = readRows(embeddings[type], rows);
  const width = rowWidth(embeddings[type]);
  return Array.from(rows, (_, i) => values.subarray(i * width, (i + 1) * width));
}

/** With the end's nodes as the queries. */
const seenFrom = ({ turned }: LinkSide, vectors: LinkVectors): LinkVectors =>
  turned ? { queries: vectors.catalogue, catalogue: vectors.queries } : vectors;

export class LinkPredictions implements LinkAnswers {
  readonly relation: string[];
  /** Every edge of the relation is known. */
  readonly ends: LinkEnd[];
  private readonly place: number;
  private readonly stored: StoredRelation;
  /** The dataset's, which a growth's edges go by. */
  private readonly relations: { src: string; dst: string }[];
  private readonly layers: KeptLayers;
  private readonly decode: Decoder;
  private readonly vectors: Vectors;
  /** What the decoder made, beside the last layer's outputs. */
  private readonly decoded: Tensor[];
  private readonly neighbors?: ServedNeighbors;
  private readonly explainer: GraphExplainer;

  constructor(model: ModelOnGraph) {
    const { network, layers } = keepLayers(model, createLinkNetwork);
    [this.layers, this.decode] = [layers, network.decode];
    this.explainer = new GraphExplainer(network);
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
    this.relations = model.data.relations;
    const { src, dst } = stored;
    const links = pairsOf(stored);
    const { nodes } = network.graph;
    this.ends = (src === dst ? [false] : [false, true]).map((turned) => {
      const [type, partnerType] = turned ? [dst, src] : [src, dst];
      const count = nodes[type].sources;
      const partnerCount = nodes[partnerType].sources;
      const known = bySource([turned ? turnedRound(links) : links], count);
      const blank = src === dst ? undefined : blankNodes(network, model.file, type);
      return { type, count, partnerType, partnerCount, turned, known, blank };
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
    return (
      this.layers.bytes + this.layers.indexBytes + sum(known) + tensorBytes(this.decoded) + (this.neighbors?.bytes ?? 0)
    );
  }

  scores(pairs: Pairs, growth?: Growth): Float32Array {
    const scores = this.dotProducts(pairs, growth);
    const { partnerType, partnerCount } = this.ends[0];
    const closeTo = this.neighbors?.bonuses(growth);
    return closeTo ? addBonuses(scores, pairs, closeTo, growth?.counts[partnerType] ?? partnerCount) : scores;
  }

  nodes(end: LinkEnd, rows: Int32Array, rules?: ListRules, growth?: Growth): NodeAnswers {
    if (rows.length === 0) return { embeddings: [] };
    if (growth) return this.grownNodes(end, rows, rules, growth);
    const embeddings = embeddingsOf(this.vectors, end.type, rows);
    if (!rules) return { embeddings };
    const { k, includesKnown, allowed } = rules;
    const sides = seenFrom(end, this.vectors);
    const closeTo = this.neighbors?.bonuses(undefined, end.turned);
    const scorer = closeTo ? closePairScorer(sides, closeTo) : dotScorer(sides);
    const known = includesKnown ? { offsets: new Int32Array(end.count + 1), partners: NO_NODES } : end.known;
    return { embeddings, top: scorer.top(rows, { k, allowed, known, sameType: end.type === end.partnerType }) };
  }

  explainPair(pair: Pair, graph: AskedGraph, _asked: AskedLinks, top: number, only?: Causes): FoundCauses {
    const { relation, layers, neighbors } = this;
    const [src, , dst] = relation;
    return this.explainer.explain({
      graph,
      seeds: [
        { type: src, row: pair.source },
        { type: dst, row: pair.destination },
      ],
      top,
      only,
      grown: () => layers.grown(graph.growth),
      quantity: (connections) => pairScore(relation, this.decode, neighbors?.quantity(pair, connections, graph.growth)),
    });
  }

  isBlank({ type, count, known, blank }: LinkEnd, growth?: Growth): (node: number) => boolean {
    if (!blank) return () => false;
    const joined = new Set<number>();
    for (const [r, { src, dst }] of this.relations.entries()) {
      for (const [destination, added] of growth?.edges[r] ?? []) {
        if (dst === type) joined.add(destination);
        if (src === type) for (const { source } of added) joined.add(source);
      }
    }
    return (node) => !joined.has(node) && (node >= count || (blank.has(node) && partnersOf(known, node).length === 0));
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

  /** Only the partners that the growth changes are computed again. The others are ranked by their kept vectors. */
  private grownNodes(end: LinkEnd, rows: Int32Array, rules: ListRules | undefined, growth: Growth): NodeAnswers {
    const { type, partnerType } = end;
    const changed = rules ? this.layers.changed(growth)[partnerType] : NO_NODES;
    // The decoder needs at least one.
    const partners = changed.length > 0 ? changed : Int32Array.of(0);
    const sameType = type === partnerType;
    const wanted = sameType
      ? { [type]: Int32Array.from([...partners, ...rows]) }
      : { [partnerType]: partners, [type]: rows };
    const places = rowsUpTo(rows.length).map((i) => (sameType ? partners.length + i : i));
    return this.withGrown(wanted, growth, (vectors) => {
      const embeddings = embeddingsOf(vectors, type, places);
      if (!rules) return { embeddings };
      const fresh = seenFrom(end, vectors);
      const closeTo = this.neighbors?.bonuses(growth, end.turned);
      const top = topOfPatched(
        { queries: takeRows(fresh.queries, places), catalogue: seenFrom(end, this.vectors).catalogue },
        { rows: partners, table: takeRows(fresh.catalogue, rowsUpTo(partners.length)) },
        {
          k: rules.k,
          allowed: rules.allowed,
          withheld: this.withheld(end, rows, rules, growth),
          closeTo: closeTo && ((place) => closeTo(rows[place])),
        },
      );
      return { embeddings, top };
    });
  }

  /** What `rows` are not offered, by their places: their stored and added links, and themselves. */
  private withheld(end: LinkEnd, rows: Int32Array, { includesKnown }: ListRules, growth: Growth): Pairs {
    const { known, count, turned } = end;
    const added = new Map<number, number[]>();
    for (const [destination, edges] of growth.edges[this.place]) {
      for (const { source } of edges) {
        const [own, partner] = turned ? [destination, source] : [source, destination];
        if (!added.get(own)?.push(partner)) added.set(own, [partner]);
      }
    }
    const linksOf = (v: number): number[] => [...(v < count ? partnersOf(known, v) : []), ...(added.get(v) ?? [])];
    const lists = Array.from(rows, (v) => [
      ...(includesKnown ? [] : linksOf(v)),
      ...(end.type === end.partnerType ? [v] : []),
    ]);
    return {
      sources: Int32Array.from(lists.flatMap((list, i) => list.map(() => i))),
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
