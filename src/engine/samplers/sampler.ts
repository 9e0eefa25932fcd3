import type { SamplerSpec } from "../../spec/job-spec.js";
import type { Block, HostBlock, NodeIds, RelationName } from "../graph/block.js";
import { NO_NODES, sourcesOf } from "../graph/block.js";
import type { Graph } from "../graph/whole.js";
import { keyOf } from "../random.js";
import { BlockBuilder, type Draw } from "./block-builder.js";
import { type Excluded, Exclusion } from "./exclusion.js";
import { laborDraw } from "./labor.js";
import { ladiesDraw } from "./ladies.js";
import { drawNeighbors } from "./neighbor.js";

/** The blocks of the run's `index`th batch, input layer first. The same arguments always give the same blocks. */
export type Sampler<B extends Block = Block> = (seeds: NodeIds, index: number, excluded?: Excluded) => B[];

/** The kinds that leave edges out. */
export type DrawingSpec = Exclude<SamplerSpec, { kind: "full" | "gas" }>;

/** Fanouts or budgets, output layer first. */
const reachesOf = (spec: DrawingSpec): number[] =>
  (spec.kind === "neighbor" || spec.kind === "labor" ? spec.fanouts : spec.budgets).toReversed();

function drawOf(graph: Graph, r: number, spec: DrawingSpec, seed: number): Draw {
  const relation = graph.relations[r];
  const size = graph.nodes[relation.src].sources;
  if (spec.kind === "labor") return laborDraw(relation, size, spec, seed);
  const draw =
    spec.kind === "neighbor"
      ? drawNeighbors.bind(undefined, relation)
      : ladiesDraw(relation, size, spec.kind === "poisson-ladies");
  const reaches = reachesOf(spec);
  return (destinations, hop, index) => draw(destinations, reaches[hop], keyOf(seed, spec.kind, index, hop, r));
}

/**
 * `graph` is what `drawableGraph` gives for the spec, and `routed` may have others make a draw. Every array of every block
 * is new, and the caller's to keep.
 */
export function createSampler(
  graph: Graph,
  spec: DrawingSpec,
  seed: number,
  routed: (draw: Draw, relation: RelationName) => Draw = (draw) => draw,
): Sampler<HostBlock> {
  const builder = new BlockBuilder(graph);
  const exclusion = new Exclusion(graph);
  const draws = graph.relations.map((relation, r) => routed(drawOf(graph, r, spec, seed), relation));
  const layers = reachesOf(spec).length;
  return (seeds, index, excluded = []) => {
    const blocks: HostBlock[] = [];
    for (let hop = 0; hop < layers; hop++) {
      const destinations = hop === 0 ? seeds : sourcesOf(blocks[0]);
      const drawn = graph.relations.map(({ dst }, r) => {
        const own = destinations[dst] ?? NO_NODES;
        return exclusion.fromDrawn(excluded, r, draws[r](own, hop, index), own);
      });
      blocks.unshift(builder.build(destinations, drawn));
    }
    return blocks;
  };
}
