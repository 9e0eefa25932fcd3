// The cpu addon reads typed arrays where they lie. What is derived from one is collected with it.

import type { Edges } from "../../graph/block.js";
import type { Addon } from "../../native/binding.js";
import type { Aggregation } from "../kernels.js";
import type { NativeStorage } from "../native-storage.js";
import { type Operands, sameTraits } from "../operands.js";

const derived = new WeakMap<object, { traits: unknown[]; edges: Edges }[]>();
const weighed = new WeakSet<object>();

function remembered(key: object, traits: unknown[], make: () => Edges): Edges {
  const known = derived.get(key) ?? [];
  const found = known.find((own) => sameTraits(own.traits, traits));
  if (found) return found.edges;
  const edges = make();
  derived.set(key, [...known, { traits, edges }]);
  return edges;
}

const newEdges = (offsets: number, count: number) => ({
  offsets: new Int32Array(offsets),
  sources: new Int32Array(count),
  weights: new Float32Array(count),
});

/** Weighed edges usually serve every layer, so their reverse is worth keeping. */
export const isShared = ({ sources }: Edges): boolean => weighed.has(sources);

export function reversedEdges(addon: Addon, edges: Aggregation): Aggregation {
  const { offsets, sources, weights, sourceCount, mean } = edges;
  const reversed = remembered(sources, [offsets, weights, sourceCount, mean], () => {
    const result = newEdges(sourceCount + 2, sources.length);
    addon.reverse({ edges, result });
    if (isShared(edges)) weighed.add(result.sources);
    return { ...result, offsets: result.offsets.subarray(0, -1) };
  });
  return { ...reversed, sourceCount: offsets.length - 1, mean: false };
}

export const cpuOperands = (addon: Addon, storage: NativeStorage): Operands => ({
  create: (shape) => storage.create(shape),
  matrix: (tensor) => storage.matrix(tensor),
  reachable: (table) => table,
  array: (array) => array,
  reversed: (edges) => reversedEdges(addon, edges),
  derivedEdges: (key, traits, destinations, count, fill) =>
    remembered(key, traits, () => {
      const edges = newEdges(destinations + 1, count);
      fill(edges);
      weighed.add(edges.sources);
      return edges;
    }),
});
