// Draws a batch's blocks on the host, a layer at a time from the seeds outwards.
import type { SamplerSpec } from "../../spec/job-spec.js";
import { type HostBlock, NO_NODES, type RelationName, sourcesOf } from "../graph/block.js";
import type { Graph } from "../graph/whole.js";
import { keyOf } from "../random.js";
import { BlockBuilder } from "./block-builder.js";
import { Exclusion } from "./exclusion.js";
import type { Draw, DrawSource, Sampler } from "./kind.js";
import { samplerKind } from "./kinds.js";

/** Fanouts or budgets, output layer first. */
export const reachesOf = ({ fanouts, budgets = [] }: SamplerSpec): number[] => (fanouts ?? budgets).toReversed();

/** One for each of the graph's relations. */
export const drawSources = ({ nodes, relations }: Graph, seed: number): DrawSource[] =>
  relations.map((relation) => ({ relation, sourceCount: nodes[relation.src].sources, seed }));

export const drawKey = ({ kind }: SamplerSpec, seed: number, index: number, hop: number, r: number): number =>
  keyOf(seed, kind, index, hop, r);

/**
 * `graph` is what `drawableGraph` gives for the spec, and `routed` may have others make a draw. Every array of every block
 * is new, and the caller's to keep.
 */
export function createSampler(
  graph: Graph,
  spec: SamplerSpec,
  seed: number,
  routed: (draw: Draw, relation: RelationName) => Draw = (draw) => draw,
): Sampler<HostBlock> {
  const kind = samplerKind(spec);
  if (kind.blocks !== "drawn") throw new Error(`The "${spec.kind}" sampler draws no blocks around seeds.`);
  const builder = new BlockBuilder(graph);
  const exclusion = new Exclusion(graph);
  const draws = drawSources(graph, seed).map((source) => routed(kind.draw(source, spec), source.relation));
  const reaches = reachesOf(spec);
  return (seeds, index, excluded = []) => {
    const blocks: HostBlock[] = [];
    for (const [hop, reach] of reaches.entries()) {
      const destinations = hop === 0 ? seeds : sourcesOf(blocks[0]);
      const drawn = graph.relations.map(({ dst }, r) => {
        const nodes = destinations[dst] ?? NO_NODES;
        const edges = draws[r](nodes, { index, hop, reach, key: drawKey(spec, seed, index, hop, r) });
        return exclusion.fromDrawn(excluded, r, edges, nodes);
      });
      blocks.unshift(builder.build(destinations, drawn));
    }
    return blocks;
  };
}
