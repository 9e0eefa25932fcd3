// GraphSAGE (Hamilton et al., 2017), with the weights named and laid out as in DGL's SAGEConv.

import type { LayeredKind } from "./kind.js";
import { skip } from "./kind.js";
import { linearRoot } from "./stages.js";
/** h' = W_self·h + b + W_neigh·mean(neighbours) */
export const sage: LayeredKind<{ skip?: boolean }> = {
  summary: "GraphSAGE: a node's own row, and the mean of its neighbours'",
  options: { skip },
  names: { layers: "layers", root: "fc_self", conv: "fc_neigh" },
  root: linearRoot,
  conv(params, { sources, outputs }) {
    const linear = params.output(params.linear("", sources, outputs, { bias: false }));
    return ({ mean }) => [[linear, mean]];
  },
};
