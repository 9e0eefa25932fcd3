// GCN (Kipf and Welling, 2017), with the weights of PyG's GCNConv.
import type { LayeredKind } from "./kind.js";
/** h' = W·Â·h + b. Between two types, where Â is not defined, the mean takes its place. */
export const gcn: LayeredKind = {
  summary: "GCN: a sum over a node and its neighbours, normalised by their degrees",
  reach: "degrees",
  conv(params, { sources, outputs, relation, alone }) {
    const linear = params.output({
      weight: params.glorot("lin.weight", [outputs, sources]),
      bias: alone ? params.filled("bias", [outputs], 0) : undefined,
    });
    return (hop) => [[linear, relation.src === relation.dst ? hop.normalized() : hop.mean]];
  },
};
