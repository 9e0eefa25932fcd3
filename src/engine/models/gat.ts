// GAT (Veličković et al., 2018), with the weights of PyG's GATConv.

import type { GatSpec } from "../../spec/job-spec.js";
import { linearSum, type Term } from "../ops/linear-sum.js";
import { attend } from "../ops/neighbourhood.js";
import type { Params } from "../ops/params.js";
import { scaleColumns } from "../ops/pointwise.js";
import type { Operand } from "../ops/rows.js";
import type { Attention } from "../tensor/portable.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Model, ModelShape } from "./model.js";
import { inputWidth, type Layer, stageOf } from "./one-type.js";
import { type Incoming, needsRelations, type RelationalKind, relational } from "./relational.js";

interface Heads {
  heads: number;
  channels: number;
  /** Instead of side by side. */
  averaged: boolean;
}

const headsOf = ({ hidden, heads, outputHeads }: GatSpec, last: boolean, outputs: number): Heads =>
  last ? { heads: outputHeads, channels: outputs, averaged: true } : { heads, channels: hidden, averaged: false };

type Attend = (
  values: Tensor,
  destinations: Operand,
  along: Pick<Attention, "edges" | "dropout">,
  bias?: Tensor,
) => Term;

/** Σ softmax(leakyRelu(a_src·z + a_dst·z))·z for each head, from both ends' z. */
function attention(params: Params, { heads, channels, averaged }: Heads): Attend {
  const [source, destination] = ["att_src", "att_dst"].map((name) => params.glorot(name, [1, heads, channels]));
  for (const weight of [source, destination]) params.readout.addInverse(weight);
  const ownColumns = params.constant([heads, heads * channels], (head, column) =>
    Number(Math.floor(column / channels) === head),
  );
  const mean =
    averaged && heads > 1
      ? params.constant([channels, heads * channels], (c, column) => Number(column % channels === c) / heads)
      : undefined;
  return (values, destinations, along, bias) => {
    const rows = attend({
      values,
      sourceScores: linearSum([
        [{ weight: scaleColumns(ownColumns, source) }, { rows: values, count: values.shape[0] }],
      ]),
      destinationScores: linearSum([[{ weight: scaleColumns(ownColumns, destination) }, destinations]]),
      ...along,
    });
    return [
      { weight: mean, bias },
      { rows, count: destinations.count },
    ];
  };
}

/** h' = attention over the neighbours and the node itself + b, where z = W·h. */
function gatLayer(params: Params, inputs: number, own: Heads, rate: number): Layer {
  const weight = params.glorot("lin.weight", [own.heads * own.channels, inputs]);
  const attended = attention(params, own);
  const bias = params.filled("bias", [own.averaged ? own.channels : own.heads * own.channels], 0);
  params.output({ weight, bias });
  return (hop) => {
    const values = linearSum([[{ weight }, hop.all(hop.h)]]);
    const along = { edges: hop.sum(values, { loops: true }).edges, dropout: hop.dropout(rate) };
    return linearSum([attended(values, hop.own(values), along, bias)]);
  };
}

/** h' = W_type·h + b_type + Σ attention over one relation's neighbours, whose two ends have a W each. */
const byRelation = (spec: GatSpec): RelationalKind => ({
  prefix: "convs",
  activation: "elu",
  layer(params, { inputs, outputs, types, relations, nameOf, last }) {
    const own = headsOf(spec, last, outputs);
    const selves = types.map((type) => params.output(params.linear(`self.${type}`, inputs[type], outputs)));
    const messages = relations.map((relation) => {
      const scoped = params.scope(nameOf(relation));
      const [ofSources, ofDestinations] = (["src", "dst"] as const).map((end) =>
        params.output({
          weight: scoped.glorot(`lin_${end}.weight`, [own.heads * own.channels, inputs[relation[end]]]),
        }),
      );
      const attended = attention(scoped, own);
      return ({ sources, destinations, edges, dropout }: Incoming): Term =>
        attended(
          linearSum([[ofSources, sources]]),
          { rows: linearSum([[ofDestinations, destinations]]), count: destinations.count },
          { edges, dropout: dropout(spec.dropout) },
        );
    });
    return () => ({ selves, messages });
  },
});

export function gat(spec: GatSpec, shape: ModelShape, params: Params): Model {
  if (needsRelations(spec, shape)) return relational(spec, shape, params, byRelation(spec));
  const { layers, hidden, heads, dropout } = spec;
  return {
    layers: Array.from({ length: layers }, (_, i) => {
      const own = headsOf(spec, i === layers - 1, shape.outputs);
      const layer = gatLayer(
        params.scope(`convs.${i}`, { inner: !own.averaged }),
        i === 0 ? inputWidth(shape) : heads * hidden,
        own,
        dropout,
      );
      return own.averaged ? stageOf(shape, layer) : stageOf(shape, layer, "elu", dropout);
    }),
  };
}
