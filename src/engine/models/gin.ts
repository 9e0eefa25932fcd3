// GIN (Xu et al., 2019), with the weights of PyG's GINConv.

import type { Term } from "../ops/linear-sum.js";
import { linearSum } from "../ops/linear-sum.js";
import { reshape, scaleColumns } from "../ops/pointwise.js";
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
    const ones = params.constant([hidden, 1], () => 1);
    return (hop) => {
      const { sources, self } = hop.mapped({ weight });
      const factors = linearSum([[{ weight: ones }, { rows: reshape(epsilon, [1, 1]), count: 1 }]]);
      const extra = scaleColumns(linearSum([[{}, self]]), factors);
      const terms: Term[] = [
        [{ bias }, self],
        [{}, allRows(extra)],
        [{}, hop.sum(sources)],
      ];
      return [[second, allRows(linearSum(terms, { relu: true }))]];
    };
  },
};
