import { hostEdges, onHost } from "../../graph/block.js";
import type { Kernels } from "../kernels.js";

export const weighEdges: Kernels["weighEdges"] = ({ edges, degrees, norms, scale, loops, ...block }) => {
  const [given, ids] = [hostEdges(edges), block.ids && onHost(block.ids)];
  const idOf = (row: number): number => (ids ? ids[row] : row);
  const normOf = (row: number): number => (norms ? norms[idOf(row)] : 1);
  const offsets = new Int32Array(given.offsets.length);
  const sources = new Int32Array(given.sources.length + (loops ? offsets.length - 1 : 0));
  const weights = new Float32Array(sources.length);
  for (let v = 0, at = 0; v + 1 < offsets.length; v++) {
    const add = (u: number, weight: number): void => {
      sources[at] = u;
      weights[at++] = scale * normOf(u) * normOf(v) * weight;
    };
    const [begin, end] = [given.offsets[v], given.offsets[v + 1]];
    for (let e = begin; e < end; e++) {
      const u = given.sources[e];
      add(u, loops && u === v ? 0 : ((given.weights?.[e] ?? 1) * degrees[idOf(v)]) / (end - begin));
    }
    if (loops) add(v, 1);
    offsets[v + 1] = at;
  }
  return { offsets, sources, weights, sourceCount: edges.sourceCount, mean: false };
};
