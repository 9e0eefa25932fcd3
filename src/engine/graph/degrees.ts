// What models read of the whole graph, for each of a relation's destinations.
import type { Degrees, HostEdges } from "./block.js";
import type { GrownRelation } from "./growth.js";

function remembered(compute: (edges: HostEdges, v: number) => number): (edges: HostEdges) => Float32Array {
  const known = new WeakMap<object, Float32Array>();
  return (edges) => {
    const values =
      known.get(edges.sources) ?? new Float32Array(edges.offsets.length - 1).map((_, v) => compute(edges, v));
    known.set(edges.sources, values);
    return values;
  };
}

export const inDegrees = remembered(({ offsets }, v) => offsets[v + 1] - offsets[v]);

/** 1/√degree, once every node has exactly one loop. */
export const loopedNorms = remembered(({ offsets, sources }, v) => {
  let degree = 1;
  for (let e = offsets[v], end = offsets[v + 1]; e < end; e++) if (sources[e] !== v) degree++;
  return 1 / Math.sqrt(degree);
});

export const degreesIn = (edges: HostEdges): Degrees => ({
  inDegrees: () => inDegrees(edges),
  loopedNorms: () => loopedNorms(edges),
});

/** Of the nodes `ids`, once `stored` has grown. */
export function grownDegrees(stored: HostEdges, grown: GrownRelation, ids: Int32Array): Degrees {
  const patched = (kept: Float32Array, compute: (sources: number[], v: number) => number): Float32Array =>
    Float32Array.from(ids, (v) =>
      v < kept.length && !grown.added.has(v)
        ? kept[v]
        : compute([...grown.storedSources(v), ...grown.addedSources(v)], v),
    );
  return {
    inDegrees: () => patched(inDegrees(stored), ({ length }) => length),
    loopedNorms: () =>
      patched(loopedNorms(stored), (sources, v) => 1 / Math.sqrt(1 + sources.filter((u) => u !== v).length)),
  };
}

/** Completes both for a graph that has only the in-edges of `owned`, given a sum over all its parts. */
export function completeDegrees(edges: HostEdges, owned: Int32Array, sum: (values: Float32Array) => void): void {
  for (const values of [inDegrees(edges), loopedNorms(edges)]) {
    const own = new Float32Array(values.length);
    for (const v of owned) own[v] = values[v];
    sum(own);
    values.set(own);
  }
}
