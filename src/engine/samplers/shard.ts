// A rank's shard of a partitioned graph, and how it reads the other shards: by asking their owners, all ranks at once.

import type { SamplerSpec } from "../../spec/requests/sampler.js";
import type { DrawnEdges } from "../graph/block.js";
import { rowsUpTo } from "../graph/block.js";
import type { GraphData } from "../graph/data.js";
import type { DrawableOptions } from "../graph/drawable.js";
import { type Bias, drawableGraph } from "../graph/drawable.js";
import type { Graph } from "../graph/whole.js";
import { zeroVariable } from "../ops/params.js";
import { readRows, rowWidth, takeRows } from "../ops/rows.js";
import type { PartitionBook } from "../ranks/partition-book.js";
import type { Ranks } from "../ranks/ranks.js";
import { pick, placesByOwner } from "../ranks/share.js";
import { kernels } from "../tensor/active.js";
import { type Tensor, tensor, tidy, variable } from "../tensor/tensor.js";
import type { Sampler } from "./kind.js";
import { createSampler } from "./sampler.js";

/** Lists that the owners sent, put back in the order of `places`. */
function merged(places: Int32Array[], replies: DrawnEdges[]): DrawnEdges {
  const offsets = new Int32Array(places.reduce((sum, { length }) => sum + length, 1));
  for (const [r, list] of places.entries()) {
    const starts = replies[r].offsets;
    for (let i = 0; i < list.length; i++) offsets[list[i] + 1] = starts[i + 1] - starts[i];
  }
  for (let i = 1; i < offsets.length; i++) offsets[i] += offsets[i - 1];
  const sources = new Int32Array(offsets[offsets.length - 1]);
  const weights = replies[0].weights && new Float32Array(sources.length);
  const edgeIds = replies[0].edgeIds && new Int32Array(sources.length);
  for (const [r, list] of places.entries()) {
    const { offsets: starts, sources: sent, weights: sentWeights, edgeIds: sentIds } = replies[r];
    for (let i = 0; i < list.length; i++) {
      for (let e = starts[i], to = offsets[list[i]]; e < starts[i + 1]; e++, to++) {
        sources[to] = sent[e];
        if (weights && sentWeights) weights[to] = sentWeights[e];
        if (edgeIds && sentIds) edgeIds[to] = sentIds[e];
      }
    }
  }
  return { offsets, sources, ...(weights && { weights }), ...(edgeIds && { edgeIds }) };
}

export class Shard {
  /** The latest graph without `prob` or `mask`, which a network and its sampler share. */
  private unbiased?: { options: DrawableOptions; graph: Graph };

  constructor(
    readonly ranks: Ranks,
    readonly book: PartitionBook,
  ) {}

  /** `drawableGraph`, with the in-edges of this rank's nodes alone. Ids stay global. A job has one `withheld`. */
  graphOf(data: GraphData, bias: Bias, seed: number, options: DrawableOptions = {}): Graph {
    const make = (): Graph => drawableGraph(data, bias, seed, { ...options, destinations: this.book.owned });
    if (bias.prob !== undefined || bias.mask !== undefined) return make();
    const known = this.unbiased;
    if (known && known.options.messages === options.messages && known.options.edgeIds === options.edgeIds)
      return known.graph;
    this.unbiased = { options, graph: make() };
    return this.unbiased.graph;
  }

  /** A list for each node, as its owner's `answer` gives it. Every answer has weights, or none has; likewise edge ids. */
  lists(type: string, ids: Int32Array, answer: (ids: Int32Array) => DrawnEdges): DrawnEdges {
    const { ranks } = this;
    const places = placesByOwner(ids, this.book.owners[type], ranks.size);
    const answers = ranks.exchange(places.map((list) => pick(ids, list))).map((asked) => answer(asked));
    const offsets = ranks.exchange(answers.map((list) => list.offsets));
    const sources = ranks.exchange(answers.map((list) => list.sources));
    const weights = answers[0].weights && ranks.exchange(answers.map((list) => list.weights ?? new Float32Array()));
    const edgeIds = answers[0].edgeIds && ranks.exchange(answers.map((list) => list.edgeIds ?? new Int32Array()));
    return merged(
      places,
      offsets.map((starts, r) => ({
        offsets: starts,
        sources: sources[r],
        weights: weights?.[r],
        edgeIds: edgeIds?.[r],
      })),
    );
  }

  /** It draws what one process would from the whole graph, since a node's draw is keyed by its global id. */
  sampler(graph: Graph, spec: SamplerSpec, seed: number): Sampler {
    return createSampler(
      graph,
      spec,
      seed,
      (draw, { dst }) =>
        (destinations, step) =>
          this.lists(dst, destinations, (asked) => draw(asked, step)),
    );
  }

  /** The rows of other ranks' nodes, where each rank has its own in `table`. */
  remoteRows(type: string, table: Tensor, ids: Int32Array): Tensor {
    const { ranks, book } = this;
    const width = rowWidth(table);
    const places = placesByOwner(ids, book.owners[type], ranks.size);
    const asked = ranks.exchange(places.map((list) => pick(ids, list)));
    const sent = ranks.exchange(
      asked.map((list) => (list.length > 0 ? readRows(table, pick(book.places[type], list)) : new Float32Array())),
    );
    const senders = places.flatMap((list, r) => (list.length > 0 ? [r] : []));
    if (senders.length === 1) return tensor(sent[senders[0]], [ids.length, width]);
    const rows = zeroVariable([ids.length, width]);
    for (const r of senders) tidy(() => kernels().putRows(rows, places[r], tensor(sent[r], [places[r].length, width])));
    return rows;
  }

  /** Any nodes' rows. `remote` gives those of other ranks' nodes, which this then frees. */
  rows(
    type: string,
    table: Tensor,
    ids: Int32Array,
    remote = (list: Int32Array) => this.remoteRows(type, table, list),
  ): Tensor {
    const owners = this.book.owners[type];
    const { rank } = this.ranks;
    const away = rowsUpTo(ids.length).filter((place) => owners[ids[place]] !== rank);
    const fetched = remote(pick(ids, away));
    if (away.length === ids.length) return fetched;
    const rows = tidy(() => variable(takeRows(table, pick(this.book.places[type], ids))));
    kernels().putRows(rows, away, fetched);
    fetched.dispose();
    return rows;
  }

  /** How many of these nodes are this rank's. */
  localCount(type: string, ids: Int32Array): number {
    return ids.reduce((sum, id) => sum + Number(this.book.owners[type][id] === this.ranks.rank), 0);
  }
}

/** The ranks that run a job, and this one's shard of the graph. */
export interface ProcessGroup {
  ranks: Ranks;
  /** Under `runtime.partitioned`. */
  shard?: Shard;
}
