// GAT (Veličković et al., 2018), with the weights of PyG's GATConv.

import type { Linear } from "../ops/linear-sum.js";
import { linearSum } from "../ops/linear-sum.js";
import { attend } from "../ops/neighbourhood.js";
import { allRows } from "../ops/rows.js";
import type { HeadOptions } from "./heads.js";
import { headsOf, WITH_HEADS } from "./heads.js";
import type { LayeredKind } from "./kind.js";
/** h' = Σ softmax(leakyRelu(a_src·z_u + a_dst·z_v))·z_u for each head, where z = W·h. Typed ends have a W each. */
export const gat: LayeredKind<HeadOptions> = {
  ...WITH_HEADS,
  summary: "GAT: attention over the neighbours, in several heads",
  conv(params, size, spec) {
    const { heads, channels, maps } = headsOf(params, size, spec);
    const linear = (name: string, inputs: number): Linear =>
      params.output({ weight: params.glorot(`${name}.weight`, [heads * channels, inputs]) });
    const ofSources = linear(size.alone ? "lin" : "lin_src", size.sources);
    const ofSelf = size.alone ? ofSources : linear("lin_dst", size.inputs);
    const [source, destination] = ["att_src", "att_dst"].map((name) => params.glorot(name, [1, heads, channels]));
    for (const vector of [source, destination]) params.readout.addInverse(vector);

    const { dot, merge } = maps();
    return (hop) => {
      const { sources, self } = hop.mapped(ofSources, ofSelf);
      const attended = attend({
        values: sources,
        sourceScores: linearSum([[dot(source), allRows(sources)]]),
        destinationScores: linearSum([[dot(destination), self]]),
        edges: hop.edges,
        dropout: hop.edgeDropout(spec.dropout),
      });
      return [[merge, allRows(attended)]];
    };
  },
};
