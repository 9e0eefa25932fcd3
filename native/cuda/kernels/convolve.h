// The parts of an SE(3) convolution between cuBLAS's products. A pair's radial kernel is [outputs, inputs · couplings],
// and its rotated features are [2 · to, inputs · couplings].
#pragma once
#include "shared/operands.h"

struct Rotation {
  Coupling op;
  Matrix rotated;

  INLINE float basis(int64_t edge, int32_t f, int32_t b, int32_t a) const {
    return op.basis.row(edge / 2)[(f * op.to + b) * op.from + a] * (edge % 2 ? op.mirror(f) : 1);
  }
};

struct Rotate : Rotation {
  INLINE void operator()(int64_t edge, int32_t lane) const {
    const int32_t f = lane % op.couplings, c = lane / op.couplings % op.inputs, b = lane / op.couplings / op.inputs;
    float sum = 0;
    for (int32_t a = 0; a < op.from; a++) sum += basis(edge, f, b, a) * op.features.row(op.senders[edge] * int64_t{op.from} + a)[c];
    rotated.row(edge)[lane] = sum;
  }
};

// Rotate's transpose: `rotated` holds gradients.
struct RotateBack : Rotation {
  Matrix ofSent;

  INLINE void operator()(int64_t edge, int32_t lane) const {
    const int32_t c = lane % op.inputs, a = lane / op.inputs;
    float sum = 0;
    for (int32_t b = 0; b < op.to; b++) {
      for (int32_t f = 0; f < op.couplings; f++) sum += basis(edge, f, b, a) * rotated.row(edge)[(b * op.inputs + c) * op.couplings + f];
    }
    ofSent.row(edge)[lane] = sum;
  }
};

// Each row of the operands is a small matrix, perhaps stored transposed. The result's is [rows, columns].
struct PairProducts {
  Matrix left, right, result;
  int32_t rows, columns, depth;
  bool leftTransposed, rightTransposed, add;

  INLINE void operator()(int64_t pair, int32_t lane) const {
    const int32_t m = lane / columns, n = lane % columns, leftStep = leftTransposed ? rows : 1, rightStep = rightTransposed ? 1 : columns;
    const float *a = left.row(pair) + m * (leftTransposed ? 1 : depth), *b = right.row(pair) + n * (rightTransposed ? depth : 1);
    float sum = add ? result.row(pair)[lane] : 0;
    for (int32_t k = 0; k < depth; k++) sum += a[k * leftStep] * b[k * rightStep];
    result.row(pair)[lane] = sum;
  }
};
