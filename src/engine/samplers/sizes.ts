// The expected sizes of blocks, from a dataset's report alone.
import type { DatasetReport } from "../../spec/report.js";
import type { SamplerSpec } from "../../spec/requests/sampler.js";
import { edgeTotal, nodeTotal, sum } from "../../spec/sums.js";

export interface BlockSize {
  sources: number;
  destinations: number;
  edges: number;
}

/** The seeds in a batch, unless a request says otherwise. */
export const BATCH_SIZE = 1024;

const SMALL = { nodes: 20_000, edges: 1_000_000 };

/** Whether a step on the whole graph is cheap, even for a deep model. */
export const isSmall = (report: DatasetReport): boolean =>
  nodeTotal(report) <= SMALL.nodes && edgeTotal(report) <= SMALL.edges;

/** With exponentially distributed popularity, `edges` reach this many of the nodes outside their destinations. */
export const reachedBy = (edges: number, destinations: number, nodes: number): number =>
  ((nodes - destinations) * edges) / (nodes + edges);

/** The edges that all nodes would draw. A fanout applies to each relation. */
function drawable({ nodeTypes, relations }: DatasetReport, fanout: number): number {
  const most = (type: string): number => fanout * (nodeTypes.find(({ name }) => name === type)?.count || 1);
  return sum(relations.map(({ dst, count }) => Math.min(count, most(dst))));
}

/** Where each destination draws up to its fanout, and each layer keeps up to its budget of nodes. */
export function drawnSizes(spec: SamplerSpec, report: DatasetReport, layers: number, seeds: number): BlockSize[] {
  const nodes = nodeTotal(report);
  const upTo = (limit = -1): number => (limit < 0 ? Infinity : limit);
  const blocks: BlockSize[] = [];
  for (let layer = layers - 1; layer >= 0; layer--) {
    const destinations = blocks[0]?.sources ?? seeds;
    const drawn = (destinations * drawable(report, upTo(spec.fanouts?.[layer]))) / nodes;
    const reached = reachedBy(drawn, destinations, nodes);
    const kept = Math.min(reached, upTo(spec.budgets?.[layer]));
    blocks.unshift({
      sources: destinations + kept,
      destinations,
      edges: reached > 0 ? (drawn * kept) / reached : drawn,
    });
  }
  return blocks;
}
