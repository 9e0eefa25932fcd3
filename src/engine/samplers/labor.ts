// LABOR (Balın and Çatalyürek): an edge is kept when its source's variate is below its probability. Destinations
// favour the same sources, so a layer has fewer nodes than under neighbour sampling, for as many edges.
import type { LaborSpec } from "../../spec/requests/sampler.js";
import type { StoredRelation } from "../graph/whole.js";
import type { Draw } from "./block-builder.js";
import { Importance } from "./importance.js";
import { inEdges } from "./in-edges.js";
import { drawNeighbors } from "./neighbor.js";
import { Sieve } from "./sieve.js";
import { laborVariates } from "./variates.js";

/** `size` is the number of nodes of the relation's source type. */
export function laborDraw(relation: StoredRelation, size: number, spec: LaborSpec, seed: number): Draw {
  const fanouts = spec.fanouts.toReversed();
  const variatesOf = laborVariates(spec, seed, relation.src, size);
  const importance = relation.weights || spec.importanceSampling !== 0 ? new Importance(size) : undefined;
  const sieve = new Sieve();
  return (destinations, hop, index) => {
    const fanout = fanouts[hop];
    if (fanout === 0 || (fanout < 0 && !relation.weights)) return drawNeighbors(relation, destinations, fanout, 0);
    const edges = inEdges(relation, destinations);
    if (fanout < 0) return sieve.all(edges);
    const variates = variatesOf(edges, hop, index);
    if (!importance) return sieve.uniformly(edges, variates, fanout);
    return sieve.byOdds(edges, variates, importance.fit(edges, fanout, spec.importanceSampling));
  };
}
