// Neighbour sampling: min(fanout, degree) in-edges for each destination, without replacement.
import type { StoredRelation } from "../graph/whole.js";
import { hash, uniform } from "../random.js";
import type { DrawnEdges } from "./block-builder.js";
import { inEdges, loops } from "./in-edges.js";
import type { InEdges } from "./loops.js";
import { Race } from "./race.js";

function pickByWeight(edges: InEdges, weights: Float32Array, { offsets, sources }: DrawnEdges, key: number): void {
  const { destinations, firsts, degrees, stored } = edges;
  let race: Race | undefined;
  for (let i = 0; i < degrees.length; i++) {
    const [first, degree, count] = [firsts[i], degrees[i], offsets[i + 1] - offsets[i]];
    if (count === degree) {
      for (let j = 0; j < count; j++) sources[offsets[i] + j] = stored[first + j];
      continue;
    }
    race ??= new Race(count);
    const own = hash(key, destinations[i]);
    for (let j = 0; j < degree; j++) race.enter(stored[first + j], weights[first + j], uniform(own, j));
    sources.set(race.finish(), offsets[i]);
  }
}

/** A fanout of −1 keeps every edge. The relation's weights, if any, bias the draw and are not passed on. */
export function drawNeighbors(
  relation: StoredRelation,
  destinations: Int32Array,
  fanout: number,
  key: number,
): DrawnEdges {
  const edges = inEdges(relation, destinations);
  const { degrees, weights } = edges;
  const offsets = new Int32Array(degrees.length + 1);
  for (let i = 0; i < degrees.length; i++)
    offsets[i + 1] = offsets[i] + (fanout < 0 ? degrees[i] : Math.min(fanout, degrees[i]));
  const drawn = { offsets, sources: new Int32Array(offsets[degrees.length]) };
  if (weights && fanout > 0) pickByWeight(edges, weights, drawn, key);
  else loops().pickNeighbors({ ...edges, ...drawn, key });
  return drawn;
}
