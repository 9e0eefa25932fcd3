// Ways to read a node's neighbours, beyond a plain sum or mean.

import { kernels } from "../tensor/active.js";
import type { Attention, Summary } from "../tensor/portable.js";
import { differentiable } from "../tensor/tape.js";
import type { Tensor } from "../tensor/tensor.js";

export function attend(attention: Attention): Tensor {
  return differentiable([attention.values, attention.sourceScores, attention.destinationScores], () => {
    const attended = kernels().attend(attention);
    return {
      value: attended.output,
      saved: [attended.logSums],
      gradients: (gradient) => kernels().attendGradient(attention, attended, gradient),
    };
  });
}

export function summarize(summary: Summary): Tensor {
  return differentiable([summary.sent, summary.own], () => ({
    value: kernels().summarize(summary),
    gradients: (gradient) => kernels().summarizeGradient(summary, gradient),
  }));
}
