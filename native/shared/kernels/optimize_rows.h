// An optimizer's step on some rows of an embedding table, where they lie.
#pragma once
#include <cmath>

#include "shared/operands.h"

// Row r of the gradient belongs to row rows[r] of the weights and moments.
template <bool Adam>
struct OptimizeRows {
  static constexpr int WORK = 4;
  OptimizerStep step;
  const int32_t* rows;
  int64_t width;
  float coupledDecay, shrink;

  struct Row {
    int64_t inTable, inGradient;
  };
  INLINE Row row(int64_t r) const { return {rows[r] * width, r * width}; }
  INLINE void operator()(int64_t r, int32_t column) const { (*this)(row(r), column); }

  INLINE void operator()(const Row& starts, int32_t column) const {
    const int64_t i = starts.inTable + column;
    const float w = step.weights[i], g = step.gradientScale * step.gradient[starts.inGradient + column] + coupledDecay * w;
    if constexpr (Adam) {
      const float m = step.first[i] += (1 - step.beta1) * (g - step.first[i]);
      const float s = step.second[i] += (1 - step.beta2) * (g * g - step.second[i]);
      step.weights[i] = shrink * w - step.stepSize * m / (sqrtf(s * step.secondCorrection) + step.epsilon);
    } else {
      step.weights[i] = shrink * w - step.stepSize * g;
    }
  }
};
