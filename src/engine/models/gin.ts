// GIN (Xu et al., 2019), with the weights of PyG's GINConv.

import { add, multiply } from "../ops/arithmetic.js";
import { computed, linearSum } from "../ops/linear-sum.js";
import { allRows } from "../ops/rows.js";
import type { LayeredKind } from "./kind.js";

/** h' = nn((1 + ε)·h + Σ neighbours). The first linear map is applied before the sum, so sparse input stays sparse. */
export const gin: LayeredKind = {
  summary: "GIN: a perceptron of the sum over a node and its neighbours, which can count them",
  oneWidth: true,
  conv(params, { inputs, outputs }, { hidden }) {
    const epsilon = params.filled("eps", [1], 0);
    const { weight, bias } = params.linear("nn.0", inputs, hidden);
    const second = params.output(params.linear("nn.2", hidden, outputs));
    const one = params.constant([1, 1], () => 1);
    return (hop) => {
      const { sources, self } = hop.mapped({ weight });
      const scaled = multiply(computed(self), add(one, epsilon));
      const inner = linearSum(
        [
          [{ bias }, allRows(scaled)],
          [{}, hop.sum(sources)],
        ],
        { relu: true },
      );
      return [[second, allRows(inner)]];
    };
  },
};
