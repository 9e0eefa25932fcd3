// GAT (Veličković et al., 2018), with the weights of PyG's GATConv.
import type { GatSpec } from "../../spec/job-spec.js";
import { linearSum } from "../ops/linear-sum.js";
import { attend } from "../ops/neighbourhood.js";
import { scaleColumns } from "../ops/pointwise.js";
import type { Model, ModelShape } from "./model.js";
import { inputWidth, type Layer, stageOf } from "./one-type.js";
import type { Params } from "./params.js";

interface Heads {
  heads: number;
  channels: number;
  /** Instead of side by side. */
  averaged: boolean;
}

/** h' = Σ softmax(leakyRelu(a_src·z + a_dst·z))·z + b for each head, where z = W·h. */
function gatLayer(params: Params, inputs: number, { heads, channels, averaged }: Heads, rate: number): Layer {
  const weight = params.glorot("lin.weight", [heads * channels, inputs]);
  const [source, destination] = ["att_src", "att_dst"].map((name) => params.glorot(name, [1, heads, channels]));
  const bias = params.filled("bias", [averaged ? channels : heads * channels], 0);
  const ownColumns = params.constant([heads, heads * channels], (head, column) =>
    Number(Math.floor(column / channels) === head),
  );
  const mean =
    averaged && heads > 1
      ? params.constant([channels, heads * channels], (c, column) => Number(column % channels === c) / heads)
      : undefined;
  return (hop) => {
    const values = linearSum([[{ weight }, hop.all(hop.h)]]);
    const attended = attend({
      values,
      sourceScores: linearSum([[{ weight: scaleColumns(ownColumns, source) }, hop.all(values)]]),
      destinationScores: linearSum([[{ weight: scaleColumns(ownColumns, destination) }, hop.own(values)]]),
      edges: hop.sum(values, { loops: true }).edges,
      dropout: hop.dropout(rate),
    });
    return linearSum([[{ weight: mean, bias }, hop.own(attended)]]);
  };
}

export function gat(
  { layers, hidden, heads, outputHeads, dropout }: GatSpec,
  shape: ModelShape,
  params: Params,
): Model {
  return {
    layers: Array.from({ length: layers }, (_, i) => {
      const averaged = i === layers - 1;
      const own = averaged
        ? { heads: outputHeads, channels: shape.outputs, averaged }
        : { heads, channels: hidden, averaged };
      const layer = gatLayer(params.scope(`convs.${i}`), i === 0 ? inputWidth(shape) : heads * hidden, own, dropout);
      return averaged ? stageOf(shape, layer) : stageOf(shape, layer, "elu", dropout);
    }),
  };
}
