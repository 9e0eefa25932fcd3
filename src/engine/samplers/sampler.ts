import type { SamplerSpec } from "../../spec/job-spec.js";
import type { Block, NodeIds } from "../graph/block.js";
import type { Graph } from "../graph/whole.js";
import { keyOf } from "../random.js";
import { BlockBuilder, NO_NODES, sourcesOf } from "./block-builder.js";
import { drawNeighbors } from "./neighbor.js";

/** The blocks of the run's `index`th batch, input layer first. The same arguments always give the same blocks. */
export type Sampler = (seeds: NodeIds, index: number) => Block[];

export function createSampler(graph: Graph, spec: SamplerSpec, seed: number): Sampler {
  const builder = new BlockBuilder(graph);
  return (seeds, index) => {
    const blocks: Block[] = [];
    for (const [hop, fanout] of spec.fanouts.toReversed().entries()) {
      const destinations = hop === 0 ? seeds : sourcesOf(blocks[0]);
      const drawn = graph.relations.map((relation, r) =>
        drawNeighbors(relation, destinations[relation.dst] ?? NO_NODES, fanout, keyOf(seed, "neighbor", index, hop, r)),
      );
      blocks.unshift(builder.build(destinations, drawn));
    }
    return blocks;
  };
}
