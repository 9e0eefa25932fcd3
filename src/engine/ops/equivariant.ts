// The SE(3)-Transformer's ops. tensor/equivariant.ts says what each computes.

import { kernels } from "../tensor/active.js";
import type { Coupling, EdgeAttention, Normalization } from "../tensor/equivariant.js";
import type { Aggregation } from "../tensor/kernels.js";
import { differentiable, wantsGradient } from "../tensor/tape.js";
import { type Tensor, viewAs } from "../tensor/tensor.js";
import { rowWidth } from "./rows.js";

/** `outgoing` lists the edges that each atom sends. */
export function convolve(parts: Coupling[], outgoing: Aggregation): Tensor {
  const gradientsOf = (part: Coupling, gradient: Tensor): (Tensor | undefined)[] => {
    const [table, ofHidden, ofWeight] = kernels().convolveGradient(part, gradient);
    if (!wantsGradient(part.features)) return [undefined, ofHidden, ofWeight];
    const { output } = kernels().linearSum(
      [{ table, edges: outgoing }],
      [outgoing.offsets.length - 1, rowWidth(table)],
      { relu: false },
    );
    table.dispose();
    return [viewAs(output, part.features.shape), ofHidden, ofWeight];
  };
  return differentiable(
    parts.flatMap(({ features, hidden, weight }) => [features, hidden, weight]),
    () => ({
      value: kernels().convolve(parts),
      gradients: (gradient) => parts.flatMap((part) => gradientsOf(part, gradient)),
    }),
  );
}

export function normalize(normalization: Normalization): Tensor {
  const { rows, scale, shift } = normalization;
  const summed = (gradient: Tensor): Tensor => {
    const { bias } = kernels().weightGradients({ gradient, scale: 1 }, undefined, []);
    return scale.rank === 1 ? bias : viewAs(bias, scale.shape);
  };
  return differentiable([rows, scale, shift], () => ({
    value: kernels().normalize(normalization),
    gradients(gradient) {
      const [ofRows, ofScale, ofShift] = kernels().normalizeGradient(normalization, gradient);
      return [ofRows, summed(ofScale), summed(ofShift)];
    },
  }));
}

export function attendToEdges(attention: EdgeAttention): Tensor {
  return differentiable([...attention.messages, ...attention.queries], () => {
    const attended = kernels().attendToEdges(attention);
    return {
      value: attended.output,
      saved: [attended.shares],
      gradients: (gradient) => kernels().attendToEdgesGradient(attention, attended, gradient),
    };
  });
}
