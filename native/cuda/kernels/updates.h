// Kernels over flat buffers. A thread has one value.
#pragma once
#include "shared/operands.h"

static_assert(sizeof(Piece) <= 24 && sizeof(Segment) <= 24, "LIST_ITEM_BYTES in src/engine/tensor/cuda/kernels.ts is too small");

// The stretch that holds place i, if any does.
template <typename Stretch>
INLINE const Stretch* stretchAt(List<const Stretch> stretches, int64_t i) {
  int low = 0, high = stretches.size;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (stretches[middle].end <= i) low = middle + 1;
    else high = middle;
  }
  return low < stretches.size && stretches[low].start <= i ? &stretches[low] : nullptr;
}

struct PackPieces {
  List<const Piece> pieces;
  float* flat;

  INLINE void operator()(int64_t i, int64_t) const {
    const Piece* piece = stretchAt(pieces, i);
    flat[i] = piece ? piece->values[i - piece->start] : 0;
  }
};

struct Optimize {
  OptimizerStep step;
  List<const Segment> segments;

  INLINE void operator()(int64_t i, int64_t) const {
    const Segment* segment = stretchAt(segments, i);
    if (!segment) return;
    const float w = step.weights[i], g = step.gradientScale * step.gradient[i] + segment->coupledDecay * w;
    if (!step.first) {
      step.weights[i] = segment->shrink * w - step.stepSize * g;
      return;
    }
    const float m = step.first[i] = step.beta1 * step.first[i] + (1 - step.beta1) * g;
    const float s = step.second[i] = step.beta2 * step.second[i] + (1 - step.beta2) * g * g;
    step.weights[i] = segment->shrink * w - step.stepSize * m / (sqrtf(s * step.secondCorrection) + step.epsilon);
  }
};

struct AddScaled {
  float *target, *source;
  float keep, scale;

  INLINE void operator()(int64_t i, int64_t) const { target[i] = keep * target[i] + scale * source[i]; }
};
