// The SE(3)-Transformer's ops. tensor/equivariant.ts says what each computes.

import { kernels } from "../tensor/active.js";
import {
  type Convolution,
  type EdgeAttention,
  type Normalization,
  normalizedRuns,
  type RunMap,
} from "../tensor/equivariant.js";
import { differentiable, wantsGradient } from "../tensor/tape.js";
import { type Tensor, viewAs } from "../tensor/tensor.js";

export function convolve(convolution: Convolution): Tensor {
  const { features, hidden, weights } = convolution;
  return differentiable([features, hidden, ...weights.flat()], () => ({
    value: kernels().convolve(convolution),
    gradients: (gradient) => kernels().convolveGradient(convolution, gradient),
  }));
}

/** Rows that want a gradient must end with the last run. */
export function mapRuns(map: RunMap): Tensor {
  const { rows, weights, biases, relu } = map;
  return differentiable([rows, ...weights, ...biases], () => {
    const output = kernels().mapRuns(map);
    const gradients = (upstream: Tensor): (Tensor | undefined)[] => {
      const gradient = relu ? kernels().activationGradient({ gradient: upstream, output, scale: 1 }) : upstream;
      const ofRows = wantsGradient(rows) ? kernels().runInputGradient(map, gradient) : undefined;
      return [ofRows, ...kernels().runWeightGradients(map, gradient)];
    };
    return { value: output, gradients };
  });
}

export function normalize(normalization: Normalization): Tensor {
  const settings = [...normalization.scales, ...normalization.shifts];
  return differentiable([normalization.rows, ...settings], () => ({
    value: kernels().normalize(normalization),
    gradients(gradient) {
      const [ofRows, parts] = kernels().normalizeGradient(normalization, gradient);
      const sums = kernels().sumEqualRuns(parts, 2 * normalizedRuns(normalization).runs);
      const flat = viewAs(sums, [sums.size]);
      let end = 0;
      const ofSettings = settings.map(({ shape, size }) => {
        end += size;
        return kernels().unpack(flat, end - size, shape);
      });
      return [ofRows, ...ofSettings];
    },
  }));
}

export function attendToEdges(attention: EdgeAttention): Tensor {
  return differentiable([attention.messages, attention.queries], () => {
    const attended = kernels().attendToEdges(attention);
    return {
      value: attended.output,
      saved: [attended.shares],
      gradients: (gradient) => kernels().attendToEdgesGradient(attention, attended, gradient),
    };
  });
}
