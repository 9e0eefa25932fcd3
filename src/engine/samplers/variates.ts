// LABOR's variates: one for each source node, shared by all of a layer's destinations and relations.

import type { InEdges, Variates } from "../native/sampling-binding.js";
import { keyOf, uniform } from "../random.js";
import { normalCdf, normalQuantile } from "./gaussian.js";
import { totalDegree } from "./in-edges.js";

/** How far variates are shared: between a batch's layers, and over this many batches. */
export type Dependency = { layerDependency: boolean; batchDependency: number };

export type VariatesOf = (edges: InEdges, hop: number, index: number) => Variates;

const normalOf = (key: number, node: number): number => normalQuantile(uniform(key, node));

/** The variate of a standard normal, as a word. */
const wordOf = (normal: number): number => Math.min(normalCdf(normal) * 2 ** 32, 2 ** 32 - 1) >>> 0;

/** Every node's normal for one key, kept until another key is asked for. */
class Normals {
  private key?: number;
  private readonly values: Float64Array;

  constructor(size: number) {
    this.values = new Float64Array(size);
  }

  of(key: number): Float64Array {
    const { values } = this;
    if (key !== this.key) for (let node = 0; node < values.length; node++) values[node] = normalOf(key, node);
    this.key = key;
    return values;
  }
}

interface VariateKeys {
  layer: number;
  /** Of batch dependency: the period's number and key, the next one's key, and how far the drift to it has come. */
  round: number;
  key: number;
  next: number;
  angle: number;
}

export function variateKeys(spec: Dependency, seed: number, type: string, hop: number, index: number): VariateKeys {
  const { layerDependency, batchDependency: period } = spec;
  const layer = layerDependency ? 0 : hop;
  const round = period === 0 ? 0 : Math.floor(index / period);
  const angle = period === 0 ? 0 : ((index % period) / period) * (Math.PI / 2);
  const keyAt = (at: number): number => keyOf(seed, "labor", at, layer, type);
  return { layer, round, key: keyAt(round), next: keyAt(round + 1), angle };
}

/** For the `size` nodes of one type. A table that is returned holds until the next call. */
export function laborVariates(spec: Dependency, seed: number, type: string, size: number): VariatesOf {
  let table: Int32Array | undefined;
  const normals: Normals[][] = [];
  return (edges, hop, index) => {
    const { layer, round, key, next, angle } = variateKeys(spec, seed, type, hop, index);
    if (angle === 0) return { key };

    // A variate drifts from one period's draw to the next's, and stays uniform on the way.
    table ??= new Int32Array(size);
    const words = table;
    const cos = Math.cos(angle);
    const sin = Math.sin(angle);
    const { firsts, degrees, stored } = edges;
    if (size <= totalDegree(edges)) {
      normals[layer] ??= [new Normals(size), new Normals(size)];
      const from = normals[layer][round % 2].of(key);
      const to = normals[layer][1 - (round % 2)].of(next);
      for (let node = 0; node < size; node++) words[node] = wordOf(cos * from[node] + sin * to[node]);
    } else {
      for (let i = 0; i < degrees.length; i++)
        for (let e = firsts[i]; e < firsts[i] + degrees[i]; e++)
          words[stored[e]] = wordOf(cos * normalOf(key, stored[e]) + sin * normalOf(next, stored[e]));
    }
    return { key, words };
  };
}
