// What the kinds with attention heads share.

import { Count } from "../../spec/schema.js";
import { multiply } from "../ops/arithmetic.js";
import type { Linear } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import type { Tensor } from "../tensor/tensor.js";
import type { ConvSize, LayeredKind, LayeredSpec } from "./kind.js";
import { skip } from "./kind.js";
export type HeadOptions = { heads: number; outputHeads: number; skip?: boolean };

export const WITH_HEADS: Omit<LayeredKind<HeadOptions>, "summary"> = {
  options: {
    heads: Count(1, 256, "The number of attention heads in a hidden layer"),
    outputHeads: Count(1, 256, "The number of heads that the last layer averages"),
    skip,
  },
  defaults: (request, sizes) => {
    const heads = request.heads ?? sizes.heads;
    return { hidden: Math.ceil(sizes.attended / heads), heads, outputHeads: 1 };
  },
  width: ({ heads, hidden }) => heads * hidden,
  activation: "elu",
  oneDecay: true,
};

interface HeadMaps {
  /** The weight that takes rows [heads · channels] to each head's dot product with its part of `vector`. */
  dot(vector: Tensor): Linear;
  /** From the heads side by side to the layer's outputs. */
  merge: Linear;
}

export interface Heads {
  heads: number;
  channels: number;
  /** Call it after making the weights, so that a file that overstates its sizes is refused before memory is taken. */
  maps(): HeadMaps;
}

/** The last layer averages its heads. A convolution that is alone has the layer's bias. */
export function headsOf(params: Params, { outputs, last, alone }: ConvSize, spec: LayeredSpec<HeadOptions>): Heads {
  const heads = last ? spec.outputHeads : spec.heads;
  const channels = last ? outputs : spec.hidden;
  const width = heads * channels;
  const { bias } = params.output({ bias: alone ? params.filled("bias", [outputs], 0) : undefined });
  function maps(): HeadMaps {
    const ofHead = params.constant([heads, width], (head, column) => Number(Math.floor(column / channels) === head));
    const averages = last && heads > 1;
    const mean = averages
      ? params.constant([channels, width], (c, at) => Number(at % channels === c) / heads)
      : undefined;
    return { dot: (vector) => ({ weight: multiply(ofHead, vector) }), merge: { weight: mean, bias } };
  }
  return { heads, channels, maps };
}
