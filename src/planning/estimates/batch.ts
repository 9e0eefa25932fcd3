// The size of a sampler's batches.
import type { LinkSampling, SamplerSpec } from "../../spec/job-spec.js";
import type { DatasetReport } from "../../spec/report.js";
import type { GasSpec } from "../../spec/requests/sampler.js";
import { edgeTotal, nodeTotal, sum } from "../../spec/sums.js";

/** The split, the epoch's order, the targets and the sampler's tables. */
const NODE_BYTES = 24;
/** A drawn edge's source and weight. */
const EDGE_BYTES = 8;
/** A guess at the share of edges that a partition cuts, which the report cannot tell. */
const CUT = 0.3;

export interface BlockSize {
  sources: number;
  destinations: number;
  edges: number;
}

/** With exponentially distributed popularity, `edges` reach this many of the nodes outside their destinations. */
const reachedBy = (edges: number, destinations: number, nodes: number): number =>
  ((nodes - destinations) * edges) / (nodes + edges);

/** A batch of parts with all its in-edges, and its halo. */
function gasBlock({ batchSize, parts }: GasSpec, report: DatasetReport): BlockSize {
  const [nodes, share] = [nodeTotal(report), batchSize / parts];
  const [destinations, edges] = [share * nodes, share * edgeTotal(report)];
  return { sources: destinations + reachedBy(CUT * edges, destinations, nodes), destinations, edges };
}

/** The edges that all nodes would draw. A fanout applies to each relation. */
function drawable({ nodeTypes, relations }: DatasetReport, fanout: number): number {
  const most = (type: string): number => fanout * (nodeTypes.find(({ name }) => name === type)?.count || 1);
  return sum(relations.map(({ dst, count }) => Math.min(count, most(dst))));
}

/** A batch's blocks, input layer first. LABOR is counted as neighbour sampling, which reaches more nodes. */
function blocksOf(sampler: SamplerSpec, layers: number, seeds: number, report: DatasetReport): BlockSize[] {
  const [nodes, edges] = [nodeTotal(report), edgeTotal(report)];
  if (sampler.kind === "full") return Array<BlockSize>(layers).fill({ sources: nodes, destinations: nodes, edges });
  if (sampler.kind === "gas") return Array<BlockSize>(layers).fill(gasBlock(sampler, report));
  const upTo = (limit = -1): number => (limit < 0 ? Infinity : limit);
  const blocks: BlockSize[] = [];
  for (let layer = layers - 1; layer >= 0; layer--) {
    const destinations = blocks[0]?.sources ?? seeds;
    const drawn = (destinations * drawable(report, upTo(sampler.fanouts?.[layer]))) / nodes;
    const reached = reachedBy(drawn, destinations, nodes);
    const kept = Math.min(reached, upTo(sampler.budgets?.[layer]));
    blocks.unshift({
      sources: destinations + kept,
      destinations,
      edges: reached > 0 ? (drawn * kept) / reached : drawn,
    });
  }
  return blocks;
}

/** Those of the largest batch, which under a vertex limit is not the first. With `links` its items are positives. */
export function peakBlocks(
  sampler: SamplerSpec,
  layers: number,
  items: number,
  report: DatasetReport,
  links?: LinkSampling,
): BlockSize[] {
  const { vertexLimit = 0, batchSize } = sampler;
  for (let seeds = Math.min(batchSize, items); ; seeds = Math.min(items, seeds * 1.1)) {
    const ends = links && Math.min(nodeTotal(report), seeds * (2 + links.negatives) + links.sharedNegatives);
    const blocks = blocksOf(sampler, layers, ends ?? seeds, report);
    if (seeds === items || blocks[0].sources >= vertexLimit) return blocks;
  }
}

export function samplingBytes(blocks: BlockSize[], sampler: SamplerSpec, report: DatasetReport, workers = 0): number {
  const { kind, prob, mask } = sampler;
  // Under both, the job and each of its workers make a copy of the graph without its zero edges.
  const copied = (1 + workers) * (prob !== undefined ? 8 : mask !== undefined ? 4 : 0);
  // The stored graph is mapped, so its edges cost nothing; under gas, all layers share one block.
  const edgeBytes = kind === "full" ? 0 : EDGE_BYTES;
  const held = kind === "gas" ? blocks.slice(0, 1) : blocks;
  const drawn = sum(held.map(({ sources, edges }) => 4 * sources + edgeBytes * edges));
  return NODE_BYTES * nodeTotal(report) + copied * edgeTotal(report) + drawn;
}
