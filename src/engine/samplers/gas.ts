// GNNAutoScale's batches (Fey et al., 2021): a few parts of the graph with all their in-edges. The sources outside
// those parts are the halo.
//
//   partOf: [1, 0, 1, 0, 0]      order: [1, 3, 4, 0, 2]      starts: [0, 3, 5]      placeOf: [3, 0, 4, 1, 2]
import { unworkable } from "../../spec/problem.js";
import type { SamplerRequest } from "../../spec/requests/sampler.js";
import { MAX_INT32 } from "../../spec/requests/sampler.js";
import { Count } from "../../spec/schema.js";
import { edgeTotal, nodeTotal } from "../../spec/sums.js";
import type { HostBlock } from "../graph/block.js";
import { rowsUpTo } from "../graph/block.js";
import type { Partition } from "../graph/partition/partition.js";
import type { Graph } from "../graph/whole.js";
import { keyOf, shuffled } from "../random.js";
import { BlockBuilder } from "./block-builder.js";
import type { PartsKind } from "./kind.js";
import { drawNeighbors } from "./neighbor.js";
import type { BlockSize } from "./sizes.js";
import { isSmall, reachedBy } from "./sizes.js";

const PART_NODES = 2000;
const FEWEST_PARTS = 8;
const SMALL_GRAPH_STEPS = 4;
/** A guess at the share of edges that a partition cuts, which a report cannot tell. */
const CUT = 0.3;

export type GasOptions = { parts: number; poolSize?: number; bufferSize?: number };

const options = {
  parts: Count(1, MAX_INT32, "The number of parts that the graph is cut into"),
  poolSize: Count(
    1,
    1024,
    "The number of pinned buffers that move histories to the GPU; by default as many as a step needs",
  ),
  bufferSize: Count(1, MAX_INT32, "The number of rows in each pinned buffer; by default 32 MiB of them"),
};

/** Otherwise it was chosen for a deep model, and the request counted its batch in seeds. */
const wasAskedFor = (request: SamplerRequest): boolean =>
  ["kind", ...Object.keys(options)].some((option) => request[option] !== undefined);

export const gas: PartsKind<GasOptions> = {
  summary: "GNNAutoScale: a batch is a few parts of the graph, and reads other nodes' latest outputs from histories",
  blocks: "parts",
  options,
  defaults(request, { trainCount, report }) {
    if (request.dropLast) {
      const detail = 'sampler.dropLast does not apply to the "gas" sampler, whose epoch visits every part. Remove it.';
      throw unworkable("inapplicable-option", "/sampler/dropLast", detail);
    }
    const nodes = nodeTotal(report);
    const parts = Math.min(nodes, request.parts ?? Math.max(FEWEST_PARTS, Math.round(nodes / PART_NODES)));
    let batchSize = request.batchSize ?? (isSmall(report) ? Math.ceil(parts / SMALL_GRAPH_STEPS) : 1);
    if (request.batchSize && !wasAskedFor(request)) batchSize = Math.ceil((batchSize * parts) / trainCount);
    return { parts, batchSize: Math.min(batchSize, parts) };
  },
  warnings(request, { parts, batchSize }) {
    if (request.parts !== undefined && request.parts > parts)
      return [`sampler.parts is ${request.parts} and the graph has ${parts} nodes, so each node is a part.`];
    if (request.batchSize === undefined || wasAskedFor(request)) return [];
    const change = `its batch of ${request.batchSize} seeds became ${batchSize} of ${parts} parts`;
    return [`The model is deep, so it gets the "gas" sampler, and ${change}. Set sampler.kind to choose for yourself.`];
  },
  refuses: {
    typedGraphs: "partitions graphs of one node type and one relation",
    links: "takes node tasks only",
    averaging: "refreshes its histories when it validates, so it must validate the weights that it trains",
    ranks: "keeps histories that each step reads and writes, in one process",
  },
  blockSizes({ batchSize, parts }, report, layers) {
    const nodes = nodeTotal(report);
    const destinations = (batchSize / parts) * nodes;
    const edges = (batchSize / parts) * edgeTotal(report);
    const halo = reachedBy(CUT * edges, destinations, nodes);
    return Array<BlockSize>(layers).fill({ sources: destinations + halo, destinations, edges });
  },
  parts: ({ parts }) => parts,
};

export type Assignment = Pick<Partition, "partOf" | "parts">;

/** The nodes renumbered so that each part is one range of places. */
export class PartLayout {
  readonly partOf: Int32Array;
  readonly parts: number;
  readonly starts: Int32Array;
  readonly placeOf: Int32Array;
  private readonly order: Int32Array;
  private readonly builder: BlockBuilder;
  private shuffle?: { key: number; parts: Int32Array };

  constructor(
    private readonly graph: Graph,
    readonly type: string,
    { partOf, parts }: Assignment,
  ) {
    this.partOf = partOf;
    this.parts = parts;
    this.builder = new BlockBuilder(graph);
    this.starts = new Int32Array(parts + 1);
    for (const part of partOf) this.starts[part + 1]++;
    for (let part = 0; part < parts; part++) this.starts[part + 1] += this.starts[part];
    const next = this.starts.slice();
    this.placeOf = partOf.map((part) => next[part]++);
    this.order = new Int32Array(partOf.length);
    for (let v = 0; v < partOf.length; v++) this.order[this.placeOf[v]] = v;
  }

  /** Parts `from` to `to` of an epoch's shuffled order, rising. */
  partsOf(seed: number, { epoch, from, to }: { epoch: number; from: number; to: number }): Int32Array {
    const key = keyOf(seed, "parts", epoch);
    if (this.shuffle?.key !== key) this.shuffle = { key, parts: shuffled(rowsUpTo(this.parts), key) };
    return this.shuffle.parts.slice(from, to).sort();
  }

  block(parts: Int32Array): HostBlock {
    const { starts, order } = this;
    const nodes = new Int32Array(parts.reduce((sum, part) => sum + starts[part + 1] - starts[part], 0));
    let at = 0;
    for (const part of parts) {
      nodes.set(order.subarray(starts[part], starts[part + 1]), at);
      at += starts[part + 1] - starts[part];
    }
    return this.builder.build(
      { [this.type]: nodes },
      this.graph.relations.map((relation) => drawNeighbors(relation, nodes, -1, 0)),
    );
  }

  placesOf(ids: Int32Array): Int32Array {
    const { placeOf } = this;
    const places = new Int32Array(ids.length);
    for (let i = 0; i < ids.length; i++) places[i] = placeOf[ids[i]];
    return places;
  }
}
