// Functions of one value and of two. A lane is a column.
#pragma once
#include <cmath>

#include "shared/kernels/total.h"

// Each has its value and its slope at x. `p` is the leaky ReLU's slope, and what is added under the root.
struct LeakyRelu {
  static INLINE float value(float x, float p) { return x < 0 ? p * x : x; }
  static INLINE float slope(float x, float p) { return x < 0 ? p : 1; }
};

struct Sigmoid {
  static INLINE float value(float x, float) { return 1 / (1 + expf(-x)); }
  static INLINE float slope(float x, float) {
    const float odds = expf(-fabsf(x));
    return odds / ((1 + odds) * (1 + odds));
  }
};

struct Tanh {
  static INLINE float value(float x, float) { return tanhf(x); }
  static INLINE float slope(float x, float) { return 4 * Sigmoid::slope(2 * x, 0); }
};

struct Exp {
  static INLINE float value(float x, float) { return expf(x); }
  static INLINE float slope(float x, float) { return expf(x); }
};

struct Log1p {
  static INLINE float value(float x, float) { return log1pf(x); }
  static INLINE float slope(float x, float) { return 1 / (1 + x); }
};

struct Gelu {
  static INLINE float below(float x) { return 0.5f * erfcf(-0.70710678f * x); }
  static INLINE float value(float x, float) { return x * below(x); }
  static INLINE float slope(float x, float) { return below(x) + x * 0.39894228f * expf(-0.5f * x * x); }
};

struct Rsqrt {
  static INLINE float value(float x, float p) { return 1 / sqrtf(x + p); }
  static INLINE float slope(float x, float p) { return -0.5f * value(x, p) / (x + p); }
};

// Given the result's gradient, it writes the values'.
template <typename Function>
struct Unary {
  static constexpr int WORK = 4;
  Matrix values, gradient, result;
  float parameter;

  INLINE void operator()(int64_t r, int32_t c) const {
    const float x = values.row(r)[c];
    result.row(r)[c] = gradient.data ? gradient.row(r)[c] * Function::slope(x, parameter) : Function::value(x, parameter);
  }
};

// `right` has the same rows as `left`, or one. With `Grouped`, the others are seen with a row for each group of columns,
// which takes one value of `right`.
template <bool Grouped>
struct Binary {
  static constexpr int WORK = 1;
  Matrix left, right, result;
  bool adds;

  struct Row {
    const float *left, *right;
    float* target;
  };
  INLINE Row row(int64_t r) const {
    const float* other = Grouped ? right.data + (right.rows == 1 ? r % right.columns : r) : right.row(right.rows == 1 ? 0 : r);
    return {left.row(r), other, result.row(r)};
  }

  INLINE void operator()(const Row& at, int32_t c) const {
    const float a = at.left[c], b = at.right[Grouped ? 0 : c];
    at.target[c] = adds ? a + b : a * b;
  }
  INLINE void operator()(int64_t r, int32_t c) const { (*this)(row(r), c); }
};

// A lane is a group of columns.
struct GroupSums {
  static constexpr int WORK = 32;
  Matrix values, factors, result;

  INLINE void operator()(int64_t r, int32_t group) const {
    const int64_t width = values.columns / result.columns, first = r * values.columns + group * width;
    const float *x = values.data + first, *y = factors.data ? factors.data + first : nullptr;
    result.row(r)[group] = y ? totalOf(width, [=](int32_t c) { return x[c] * y[c]; }) : totalOf(width, [=](int32_t c) { return x[c]; });
  }
};
