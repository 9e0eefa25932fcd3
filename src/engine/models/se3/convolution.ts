import { convolve, mapRuns, normalize } from "../../ops/equivariant.js";
import type { Params } from "../../ops/params.js";
import type { Tensor } from "../../tensor/tensor.js";
import { type Geometry, INVARIANTS } from "./geometry.js";

const UNITS = 32;

/** [atoms · degrees², channels], degree after degree. */
export type Features = Tensor;

/** The shape of an atom's features. */
export interface Fiber {
  degrees: number;
  channels: number;
}

interface RadialNetwork {
  /** Without a layer norm, they have no scale or shift. */
  layers: { weight: Tensor; bias?: Tensor; scale?: Tensor; shift?: Tensor }[];
  /** Of its last product, which the convolution's kernel makes. */
  weight: Tensor;
}

/** The modules are numbered as in a Sequential. */
function radialNetwork(params: Params, outputs: number, layerNorm: boolean): RadialNetwork {
  const stride = layerNorm ? 3 : 2;
  const layers = [INVARIANTS, UNITS].map((inputs, i) => {
    const linear = params.linear(`${i * stride}`, inputs, UNITS);
    if (!layerNorm) return linear;
    const norm = params.scope(`${i * stride + 1}`);
    return { ...linear, scale: norm.filled("weight", [UNITS], 1), shift: norm.filled("bias", [UNITS], 0) };
  });
  return { layers, weight: params.linear(`${2 * stride}`, UNITS, outputs, { bias: false }).weight };
}

/** [networks · pairs, UNITS]: the networks' hidden layers, run as one batch. */
function hiddenUnits(networks: RadialNetwork[], { invariants, order }: Geometry): Tensor {
  const starts = [0, ...networks.map((_, n) => (n + 1) * order.length)];
  return networks[0].layers.reduce((rows, { scale }, depth) => {
    const all = (name: "weight" | "bias" | "scale" | "shift"): Tensor[] =>
      networks.flatMap(({ layers }) => layers[depth][name] ?? []);
    const mapped = mapRuns({ rows, starts, weights: all("weight"), biases: all("bias"), relu: !scale });
    return scale ? normalize({ rows: mapped, scales: all("scale"), shifts: all("shift"), vectors: false }) : mapped;
  }, invariants);
}

/** `outputs` are channels by degree. It gives the edges' messages. */
export function convolution(
  params: Params,
  input: Fiber,
  outputs: number[],
  layerNorm: boolean,
): (features: Features, geometry: Geometry) => Tensor {
  const networks = outputs.map((channels, o) =>
    Array.from({ length: input.degrees }, (_, i) =>
      radialNetwork(
        params.scope(`conv.${i},${o}.radial_func.net`),
        channels * input.channels * (2 * Math.min(i, o) + 1),
        layerNorm,
      ),
    ),
  );
  const weights = networks.map((byInput) => byInput.map(({ weight }) => weight));
  return (features, geometry) => {
    const { bases, senders, outgoing } = geometry;
    return convolve({ features, hidden: hiddenUnits(networks.flat(), geometry), weights, bases, senders, outgoing });
  };
}
