// LABOR's variates: one for each source node, shared by all of a layer's destinations and relations.
import type { LaborSpec } from "../../spec/requests/sampler.js";
import { keyOf, uniform } from "../random.js";
import { normalCdf, normalQuantile } from "./gaussian.js";
import { totalDegree } from "./in-edges.js";
import type { Variates } from "./layer-loops.js";
import type { InEdges } from "./loops.js";

export type VariatesOf = (edges: InEdges, hop: number, index: number) => Variates;

/** Under batch dependency a variate drifts from one period's draw to the next's, and stays uniform on the way. */
function drifted(from: number, to: number, cos: number, sin: number, node: number): number {
  const normal = cos * normalQuantile(uniform(from, node)) + sin * normalQuantile(uniform(to, node));
  return Math.min(normalCdf(normal) * 2 ** 32, 2 ** 32 - 1);
}

/** For the `size` nodes of one type. A table that is returned holds until the next call. */
export function laborVariates(spec: LaborSpec, seed: number, type: string, size: number): VariatesOf {
  const { layerDependency, batchDependency: period } = spec;
  let table: Int32Array | undefined;
  return (edges, hop, index) => {
    const keyAt = (round: number): number => keyOf(seed, "labor", round, layerDependency ? 0 : hop, type);
    if (period === 0) return { key: keyAt(0) };
    const [round, angle] = [Math.floor(index / period), ((index % period) / period) * (Math.PI / 2)];
    const key = keyAt(round);
    if (angle === 0) return { key };

    table ??= new Int32Array(size);
    const [words, next, cos, sin] = [table, keyAt(round + 1), Math.cos(angle), Math.sin(angle)];
    const { firsts, degrees, stored } = edges;
    if (size <= totalDegree(edges)) {
      for (let node = 0; node < size; node++) words[node] = drifted(key, next, cos, sin, node);
    } else {
      for (let i = 0; i < degrees.length; i++)
        for (let e = firsts[i]; e < firsts[i] + degrees[i]; e++)
          words[stored[e]] = drifted(key, next, cos, sin, stored[e]);
    }
    return { key, words };
  };
}
