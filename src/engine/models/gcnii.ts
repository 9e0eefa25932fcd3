// GCNII (Chen et al., 2020), with the weights of PyG's GCN2Conv, which are [inputs, outputs].

import type { GcniiSpec } from "../../spec/job-spec.js";
import { type Linear, linearSum } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Model, ModelShape } from "./model.js";
import { inputWidth, type Layer, stageOf } from "./one-type.js";

/** h' = (1 − β)(a + b) + β(a·W₁ + b·W₂), where a = (1 − α)·Â·h, b = α·h₀ and β = ln(θ / depth + 1). */
function gcniiLayer(params: Params, { hidden, alpha, theta, sharedWeights }: GcniiSpec, depth: number): Layer {
  const beta = Math.log(theta / depth + 1);
  const weights = (sharedWeights ? ["weight1"] : ["weight1", "weight2"]).map((name) =>
    params.glorot(name, [hidden, hidden]),
  );
  const [taken, kept] = [beta, 1 - beta].map((share) => ({
    rows: params.constant([hidden, hidden], (row, column) => (row === column ? share : 0)),
    count: hidden,
  }));
  /** β·Wᵀ + (1 − β)·I, so that the identity costs no pass over the nodes. */
  const mixed = (weight: Tensor): Linear => ({
    weight: linearSum([
      [{ weight }, taken],
      [{}, kept],
    ]),
  });
  return (hop) => {
    const [a, b] = [hop.propagated(hop.h, 1 - alpha), hop.firstTimes(alpha)];
    if (!sharedWeights)
      return linearSum(
        [
          [mixed(weights[0]), a],
          [mixed(weights[1]), b],
        ],
        hop.activation,
      );
    return linearSum(
      [
        [
          mixed(weights[0]),
          hop.own(
            linearSum([
              [{}, a],
              [{}, b],
            ]),
          ),
        ],
      ],
      hop.activation,
    );
  };
}

export function gcnii(spec: GcniiSpec, shape: ModelShape, params: Params): Model {
  const { layers, hidden, dropout } = spec;
  const map = (name: string, inputs: number, outputs: number): Layer => {
    const linear = params.scope("lins", { other: true }).linear(name, inputs, outputs);
    if (name === "1") params.output(linear);
    return (hop) => linearSum([[linear, hop.own(hop.h)]], hop.activation);
  };
  return {
    input: stageOf(shape, map("0", inputWidth(shape), hidden), "relu", dropout),
    layers: Array.from({ length: layers }, (_, i) =>
      stageOf(shape, gcniiLayer(params.scope(`convs.${i}`), spec, i + 1), "relu", dropout),
    ),
    output: stageOf(shape, map("1", hidden, shape.outputs)),
    reach: "degrees",
  };
}
