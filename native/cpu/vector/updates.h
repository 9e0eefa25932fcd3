// Element-wise steps of the optimizers. The compiler vectorises the plain loops.
#pragma once
#include "cpu/vector/simd.h"

namespace {

constexpr int64_t UPDATE_CHUNK = 1 << 15;

void optimize(const OptimizerStep& given, const Segment& segment) {
  parallelRanges(segment.end - segment.start, UPDATE_CHUNK, [&](int64_t from, int64_t to) {
    const OptimizerStep step = given;
    const float coupledDecay = segment.coupledDecay, shrink = segment.shrink;
    const int64_t begin = segment.start + from, end = segment.start + to;
    float *__restrict w = step.weights, *__restrict m = step.first, *__restrict s = step.second;
    const auto gradientAt = [&](int64_t i) { return step.gradientScale * step.gradient[i] + coupledDecay * w[i]; };
    if (!m) {
      for (int64_t i = begin; i < end; i++) w[i] = shrink * w[i] - step.stepSize * gradientAt(i);
      return;
    }
    for (int64_t i = begin; i < end; i++) {
      const float g = gradientAt(i);
      m[i] += (1 - step.beta1) * (g - m[i]);
      s[i] += (1 - step.beta2) * (g * g - s[i]);
      w[i] = shrink * w[i] - step.stepSize * m[i] / (__builtin_sqrtf(s[i] * step.secondCorrection) + step.epsilon);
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
