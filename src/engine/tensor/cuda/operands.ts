import type { Kernels, Shape } from "../kernels.js";
import type { Operands } from "../operands.js";
import type { Gpu } from "./gpu.js";
import { reversedEdges } from "./linear.js";

/** More edges than this are a whole graph's, and stay off the device if the graph does. */
const BATCH_EDGES = 2 ** 25;

export const cudaOperands = (gpu: Gpu, linearSum: Kernels["linearSum"]): Operands => ({
  create: (shape) => gpu.storage.create(shape),
  matrix: (tensor) => gpu.matrix(tensor),
  reachable: (table) =>
    gpu.isOnHost(gpu.storage.matrix(table))
      ? linearSum([{ table }], table.shape as Shape, { relu: false }).output
      : table,
  array: (array) => gpu.span(array),
  reversed: (edges) => reversedEdges(gpu, edges),
  derivedEdges(key, traits, destinations, count, fill) {
    const pool = count > BATCH_EDGES && gpu.placement !== "device" ? gpu.memory.pinned : gpu.memory.arrays;
    const make = () => {
      const edges = {
        offsets: gpu.array(Int32Array, destinations + 1),
        sources: gpu.array(Int32Array, count, pool),
        weights: gpu.array(Float32Array, count, pool),
      };
      fill(edges);
      return [edges.offsets, edges.sources, edges.weights] as const;
    };
    // The tape holds on to them, so they must not make way.
    const [offsets, sources, weights] = gpu.copies.get(key, traits, make, true);
    return { offsets, sources, weights };
  },
});
