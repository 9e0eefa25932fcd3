import { convolve, normalize } from "../../ops/equivariant.js";
import { linearSum } from "../../ops/linear-sum.js";
import type { Params } from "../../ops/params.js";
import type { Tensor } from "../../tensor/tensor.js";
import { type Geometry, INVARIANTS } from "./geometry.js";

const UNITS = 32;

/** By degree l: [atoms · (2l + 1), channels]. */
export type Features = Tensor[];

/** All but its last product, which the convolution's kernel makes. The modules are numbered as in a Sequential. */
function radialNetwork(
  params: Params,
  outputs: number,
  layerNorm: boolean,
): { hidden(rows: Tensor): Tensor; weight: Tensor } {
  const stride = layerNorm ? 3 : 2;
  const steps = [INVARIANTS, UNITS].map((inputs, i) => {
    const linear = params.linear(`${i * stride}`, inputs, UNITS);
    const map = (rows: Tensor): Tensor =>
      linearSum([[linear, { rows, count: rows.shape[0] }]], layerNorm ? { relu: false } : { relu: true });
    if (!layerNorm) return map;
    const norm = params.scope(`${i * stride + 1}`);
    const [scale, shift] = [norm.filled("weight", [UNITS], 1), norm.filled("bias", [UNITS], 0)];
    return (rows: Tensor): Tensor => normalize({ rows: map(rows), scale, shift, components: 0 });
  });
  return {
    hidden: (rows) => steps[1](steps[0](rows)),
    weight: params.linear(`${2 * stride}`, UNITS, outputs, { bias: false }).weight,
  };
}

/** `inputs` and `outputs` are channels by degree. It gives each edge's message, by degree. */
export function convolution(
  params: Params,
  inputs: number[],
  outputs: number[],
  layerNorm: boolean,
): (features: Features, geometry: Geometry) => Tensor[] {
  const networks = outputs.map((to, o) =>
    inputs.map((from, i) =>
      radialNetwork(params.scope(`conv.${i},${o}.radial_func.net`), to * from * (2 * Math.min(i, o) + 1), layerNorm),
    ),
  );
  return (features, { senders, outgoing, invariants, bases }) =>
    networks.map((own, o) => {
      const parts = own.map(({ hidden, weight }, i) => ({
        inputDegree: i,
        outputDegree: o,
        features: features[i],
        hidden: hidden(invariants),
        weight,
        basis: bases[i][o],
        senders,
      }));
      return convolve(parts, outgoing);
    });
}
