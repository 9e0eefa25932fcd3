// Kernels on values one by one. A lane is a column.
#pragma once
#include <cmath>

#include "shared/hash.h"

// Dropout's factor for a value: 0, or 1 / (1 − rate).
struct Thinning {
  Activation activation;
  float kept;
  int32_t threshold;

  explicit Thinning(const Activation& activation) : activation(activation), kept(1 / (1 - activation.dropout)), threshold(dropoutThreshold(activation.dropout)) {}
  INLINE int32_t idOf(int64_t r) const { return activation.ids ? activation.ids[r] : r; }
  INLINE uint32_t keyOf(int64_t r) const { return hash(activation.key, idOf(r)); }
  INLINE float factor(uint32_t rowKey, uint32_t column) const { return kept == 1 ? 1 : static_cast<int32_t>(dropoutWord(rowKey, column)) >= threshold ? kept : 0; }
};

// Rows of `table` into those of `result` from `first` on.
template <bool Elu>
struct Pointwise {
  static constexpr int WORK = 1;
  Matrix table;
  const int32_t* ids;
  float scale;
  Thinning thinning;
  Matrix result;
  int64_t first;

  struct Row {
    const float* source;
    float* target;
    uint32_t key;
  };
  INLINE Row row(int64_t r) const { return {table.row(ids ? ids[r] : r), result.row(first + r), thinning.keyOf(first + r)}; }

  INLINE void operator()(const Row& own, int32_t c) const {
    float value = own.source[c];
    if (Elu && value < 0) value = expm1f(value);
    own.target[c] = value * scale * thinning.factor(own.key, c);
  }
  INLINE void operator()(int64_t r, int32_t c) const { (*this)(row(r), c); }
};

// Below zero, an ELU's slope is its value plus one.
template <bool Elu>
struct PointwiseGradient {
  static constexpr int WORK = 1;
  Matrix gradient, output;
  float scale;
  Thinning thinning;
  Matrix result;

  struct Row {
    const float *gradient, *output;
    float* target;
    uint32_t key;
  };
  INLINE Row row(int64_t r) const { return {gradient.row(r), output.row(r), result.row(r), thinning.keyOf(r)}; }

  INLINE void operator()(const Row& own, int32_t c) const {
    const float factor = scale * thinning.factor(own.key, c), value = Elu ? own.output[c] : 0;
    own.target[c] = own.gradient[c] * (Elu && value * factor < 0 ? value + factor : factor);
  }
  INLINE void operator()(int64_t r, int32_t c) const { (*this)(row(r), c); }
};

// Without a source, zeros.
struct CopyColumns {
  static constexpr int WORK = 1;
  Matrix source, result;
  int64_t from, to;

  INLINE void operator()(int64_t r, int32_t c) const { result.row(r)[to + c] = source.data ? source.row(r)[from + c] : 0; }
};
