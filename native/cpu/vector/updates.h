// Element-wise steps of the optimizers. The compiler vectorises the plain loops.
#pragma once
#include "cpu/vector/simd.h"

namespace {

constexpr int64_t UPDATE_CHUNK = 1 << 15;

void adam(const AdamStep& settings, Matrix weight, Matrix gradient, Matrix first, Matrix second) {
  parallelRanges(weight.size(), UPDATE_CHUNK, [&](int64_t from, int64_t to) {
    const AdamStep step = settings;
    float *__restrict p = weight.data, *__restrict m = first.data, *__restrict s = second.data;
    for (int64_t i = from; i < to; i++) {
      const float g = step.gradientScale * gradient.data[i] + step.coupledDecay * p[i];
      m[i] += (1 - step.beta1) * (g - m[i]);
      s[i] += (1 - step.beta2) * (g * g - s[i]);
      p[i] = step.shrink * p[i] - step.stepSize * m[i] / (__builtin_sqrtf(s[i] * step.secondCorrection) + step.epsilon);
    }
  });
}

void addScaled(Matrix target, float keep, Matrix source, float scale) {
  parallelRanges(target.size(), 4 * UPDATE_CHUNK, [=](int64_t from, int64_t to) {
    for (int64_t i = from; i < to; i++) target.data[i] = keep * target.data[i] + scale * source.data[i];
  });
}

// In doubles, where the square of any finite float is finite.
double sumSquares(Matrix values) {
  constexpr int SUMS = 16;
  double sums[SUMS] = {}, total = 0;
  int64_t i = 0;
  for (; i + SUMS <= values.size(); i += SUMS) {
    for (int j = 0; j < SUMS; j++) sums[j] += double{values.data[i + j]} * values.data[i + j];
  }
  for (; i < values.size(); i++) total += double{values.data[i]} * values.data[i];
  for (const double sum : sums) total += sum;
  return total;
}

}  // namespace
