// The edges that a direction adds to a stored relation. They lie in shared memory, so sampler threads need no copy.
//
//   stored, by row: 1→0, 0→1, 0→2      turned: 1→0, 2→0, 0→1, of rows 1, 2, 0      joined: the same, of rows 0, 2, 1
import { isSymmetric } from "../../spec/defaults/look-up.js";
import type { ArrayType, NumberArray } from "../storage/arrays.js";
import type { NodeIds } from "./block.js";
import type { GraphData, Relation } from "./data.js";
import type { MessageRelation } from "./direction.js";
import { type StoredRelation, wholeGraph } from "./whole.js";

/** In-edges by destination and then by rising source. `edgeIds` are their rows in the stored relation. */
export interface TurnedEdges {
  offsets: Float64Array;
  sources: Int32Array;
  edgeIds: Int32Array;
}

/** Without `edges`, they are the stored ones. */
export interface MessageEdges extends MessageRelation {
  edges?: TurnedEdges;
}

const shared = <T extends NumberArray>(type: ArrayType<T>, length: number): T =>
  new type(new SharedArrayBuffer(type.BYTES_PER_ELEMENT * length));

/** Whether u→v and v→u are one edge when the two directions are joined. Rows with columns each tell something else. */
export const joinsMirrors = (relation: Relation): boolean =>
  isSymmetric(relation) || relation.numbers.length + relation.categories.length + (relation.times?.length ?? 0) === 0;

/** `wanted` has a mark for each of the stored relation's sources. */
function turn({ offsets: starts, sources: stored }: StoredRelation, wanted: Uint8Array): TurnedEdges {
  const offsets = shared<Float64Array>(Float64Array, wanted.length + 1);
  for (let e = 0; e < stored.length; e++) offsets[stored[e] + 1] += wanted[stored[e]];
  for (let u = 0; u < wanted.length; u++) offsets[u + 1] += offsets[u];
  const sources = shared<Int32Array>(Int32Array, offsets[wanted.length]);
  const edgeIds = shared<Int32Array>(Int32Array, sources.length);
  const next = new Int32Array(offsets);
  for (let v = 0, e = 0; e < stored.length; v++) {
    for (; e < starts[v + 1]; e++) {
      if (!wanted[stored[e]]) continue;
      const at = next[stored[e]]++;
      sources[at] = v;
      edgeIds[at] = e;
    }
  }
  return { offsets, sources, edgeIds };
}

/** Merges each node's two lists. A loop is its own mirror image, and counts once. */
function join(stored: StoredRelation, wanted: Uint8Array, pairsMirrors: boolean): TurnedEdges {
  const turned = turn(stored, wanted);
  const most = wanted.reduce(
    (sum, mark, v) => sum + mark * (stored.offsets[v + 1] - stored.offsets[v]),
    turned.sources.length,
  );
  const offsets = shared<Float64Array>(Float64Array, wanted.length + 1);
  const sources = shared<Int32Array>(Int32Array, most);
  const edgeIds = shared<Int32Array>(Int32Array, most);
  let count = 0;
  for (let v = 0, t = 0; v < wanted.length; v++) {
    const end = stored.offsets[v + 1];
    const turnedEnd = turned.offsets[v + 1];
    for (let e = wanted[v] ? stored.offsets[v] : end; e < end || t < turnedEnd; count++) {
      const incoming = e < end ? stored.sources[e] : Infinity;
      const outgoing = t < turnedEnd ? turned.sources[t] : Infinity;
      sources[count] = Math.min(incoming, outgoing);
      edgeIds[count] = incoming <= outgoing ? e++ : turned.edgeIds[t++];
      if (incoming === outgoing && (pairsMirrors || incoming === v)) t++;
    }
    offsets[v + 1] = count;
  }
  return { offsets, sources: sources.subarray(0, count), edgeIds: edgeIds.subarray(0, count) };
}

/** With `destinations`, only the edges into those nodes are made. */
export function messageEdges(data: GraphData, relations: MessageRelation[], destinations?: NodeIds): MessageEdges[] {
  const graph = wholeGraph(data);
  return relations.map((relation) => {
    const { stored, forward, backward, dst } = relation;
    if (!backward || (forward && isSymmetric(data.relations[stored]))) return relation;
    const wanted = new Uint8Array(graph.nodes[dst].destinations).fill(Number(!destinations));
    for (const v of destinations?.[dst] ?? []) wanted[v] = 1;
    const edges = graph.relations[stored];
    return {
      ...relation,
      edges: forward ? join(edges, wanted, joinsMirrors(data.relations[stored])) : turn(edges, wanted),
    };
  });
}
