// GCNII (Chen et al., 2020), with the weights of PyG's GCN2Conv, which are [inputs, outputs].

import Type from "#typebox";
import type { Linear } from "../ops/linear-sum.js";
import { linearSum } from "../ops/linear-sum.js";
import type { Operand } from "../ops/rows.js";
import { allRows } from "../ops/rows.js";
import type { Tensor } from "../tensor/tensor.js";
import { alpha } from "./appnp.js";
import type { LayeredKind } from "./kind.js";
import { linearRoot } from "./stages.js";

/** h' = (1 − β)(a + b) + β(a·W₁ + b·W₂), where a = (1 − α)·Â·h, b = α·h₀ and β = ln(θ / depth + 1). */
export const gcnii: LayeredKind<{ alpha: number; theta: number; sharedWeights: boolean }> = {
  summary: "GCNII: a GCN that can be deep, since each layer mixes in the first state",
  options: {
    alpha,
    theta: Type.Number({ exclusiveMinimum: 0, description: "Layer l mixes in its weights by ln(theta / l + 1)" }),
    sharedWeights: Type.Boolean({ description: "Use one matrix for the neighbours and the first state" }),
  },
  defaults: (_, { narrow }) => ({ hidden: narrow, alpha: 0.1, theta: 0.5, sharedWeights: true }),
  reach: "degrees",
  names: { root: "" },
  input: (params, size) => linearRoot(params.scope("lins.0", { other: true, inner: true }).scope(size.name), size),
  output: (params, size) => linearRoot(params.scope("lins.1", { other: true }).scope(size.name), size),
  root(params, { depth }, spec) {
    const { hidden } = spec;
    const beta = Math.log(spec.theta / depth + 1);
    const names = spec.sharedWeights ? ["weight1"] : ["weight1", "weight2"];
    const weights = names.map((name) => params.glorot(name, [hidden, hidden]));
    const diagonal = (value: number): Operand =>
      allRows(params.constant([hidden, hidden], (row, column) => (row === column ? value : 0)));
    const taken = diagonal(beta);
    const kept = diagonal(1 - beta);
    /** β·Wᵀ + (1 − β)·I, so that the identity costs no pass over the nodes. */
    const mixed = (weight: Tensor): Linear => ({
      weight: linearSum([
        [{ weight }, taken],
        [{}, kept],
      ]),
    });

    return (node) => {
      const parts = [node.propagated(1 - spec.alpha), node.first(spec.alpha)];
      if (!spec.sharedWeights) return parts.map((part, i) => [mixed(weights[i]), part]);
      return [[mixed(weights[0]), allRows(linearSum(parts.map((part) => [{}, part])))]];
    };
  },
};
