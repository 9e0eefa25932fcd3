// APPNP (Gasteiger et al., 2019): a perceptron's outputs, spread by personalised PageRank.
import type { AppnpSpec } from "../../spec/job-spec.js";
import { linearSum } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import type { Model, ModelShape } from "./model.js";
import { inputWidth, type Layer, stageOf } from "./one-type.js";

export function appnp({ layers, hidden, dropout, alpha }: AppnpSpec, shape: ModelShape, params: Params): Model {
  const first = params.linear("lins.0", inputWidth(shape), hidden);
  const second = params.output(params.scope("lins", { other: true }).linear("1", hidden, shape.outputs));
  params.readout.isUneven = true;
  const predict: Layer = (hop) => {
    const inner = linearSum([[first, hop.own(hop.h)]], { relu: true, dropout: hop.dropout(dropout) });
    return linearSum([[second, hop.own(inner)]]);
  };
  /** h' = (1 − α)·Â·h + α·z */
  const spread: Layer = (hop) =>
    linearSum([
      [{}, hop.propagated(hop.h, 1 - alpha)],
      [{}, hop.firstTimes(alpha)],
    ]);
  return {
    input: stageOf(shape, predict),
    layers: Array.from({ length: layers }, () => stageOf(shape, spread)),
    reach: "degrees",
  };
}
