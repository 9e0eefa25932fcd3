// GATv2 (Brody et al., 2022), with the weights of PyG's GATv2Conv.
import { add, leakyRelu, multiply } from "../ops/arithmetic.js";
import { linearSum } from "../ops/linear-sum.js";
import { allRows } from "../ops/rows.js";
import { dropEdges, gatherDestinations, gatherSources, segmentSoftmax, segmentSum } from "../ops/segments.js";
import { type HeadOptions, headsOf, WITH_HEADS } from "./heads.js";
import type { LayeredKind } from "./kind.js";

/** h' = Σ softmax(a·leakyRelu(W_l·h_u + W_r·h_v))·W_l·h_u for each head. */
export const gatv2: LayeredKind<HeadOptions> = {
  ...WITH_HEADS,
  summary: "GATv2: attention in which each node may rank its neighbours differently",
  conv(params, size, spec) {
    const { heads, channels, maps } = headsOf(params, size, spec);
    const left = params.output(params.linear("lin_l", size.sources, heads * channels));
    const right = params.output(params.linear("lin_r", size.inputs, heads * channels));
    const attention = params.glorot("att", [1, heads, channels]);
    params.readout.addInverse(attention);

    const { dot, merge } = maps();
    return (hop) => {
      const { edges } = hop;
      const { sources, self } = hop.mapped(left, right);
      const sent = gatherSources(edges, sources); // [edges, heads · channels]
      const joint = leakyRelu(add(sent, gatherDestinations(edges, self.rows)));
      const scores = linearSum([[dot(attention), allRows(joint)]]); // [edges, heads]
      const shares = dropEdges(edges, segmentSoftmax(edges, scores), hop.edgeDropout(spec.dropout));
      return [[merge, allRows(segmentSum(edges, multiply(sent, shares)))]];
    };
  },
};
