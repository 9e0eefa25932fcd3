// Layer normalisation and ReLU, of a row's values or of its vectors' lengths. A row is [components, channels].
#pragma once
#include <cmath>

#include "shared/kernels/total.h"

// With `Plain`, the rows are that many plain values, which lets a compiler unroll every loop.
template <int Plain>
struct Normalization {
  static constexpr float EPSILON = 1e-5f, SHORTEST = 0x1p-24f, AIMLESS = 0x1p-10f;
  Matrix rows, scale, shift;
  // Zero for plain values.
  int32_t vectorSize;

  INLINE int32_t channels() const { return Plain ? Plain : scale.columns; }
  INLINE int32_t componentCount() const { return Plain ? 0 : vectorSize; }

  // What is normalised: the row itself, or its lengths, which are written to `spare`.
  INLINE const float* valuesOf(int64_t r, float* spare) const {
    const int32_t width = channels(), components = componentCount();
    for (int32_t c = 0; components && c < width; c++) {
      float squares = 0;
      for (int32_t b = 0; b < components; b++) squares += rows.row(r)[b * width + c] * rows.row(r)[b * width + c];
      spare[c] = sqrtf(squares) < (components > 1 ? AIMLESS : SHORTEST) ? SHORTEST : sqrtf(squares);
    }
    return components ? spare : rows.row(r);
  }

  // What turns a vector of this length into its direction.
  INLINE float unit(float length) const { return componentCount() > 1 && length == SHORTEST ? 0 : 1 / length; }

  INLINE void measure(const float* x, float& mean, float& inverse) const {
    const int32_t width = channels();
    const float centre = mean = totalOf(width, [=](int32_t c) { return x[c]; }) / width;
    inverse = 1 / sqrtf(totalOf(width, [=](int32_t c) { return (x[c] - centre) * (x[c] - centre); }) / width + EPSILON);
  }

  INLINE float activated(float standard, int32_t c) const {
    const float value = standard * scale.data[c] + shift.data[c];
    return value < 0 ? 0 : value;
  }
};

template <int Plain>
struct Normalize {
  static constexpr int WORK = 256;
  Normalization<Plain> layer;
  Matrix result;

  INLINE void operator()(int64_t r, int32_t) const {
    const int32_t width = layer.channels(), components = layer.componentCount();
    float mean, inverse, *out = result.row(r);
    const float* x = layer.valuesOf(r, out);
    layer.measure(x, mean, inverse);
    if (!components) {
      for (int32_t c = 0; c < width; c++) out[c] = layer.activated((x[c] - mean) * inverse, c);
      return;
    }
    for (int32_t c = 0; c < width; c++) {
      const float gain = layer.activated((x[c] - mean) * inverse, c) * layer.unit(x[c]);
      for (int32_t b = 0; b < components; b++) out[b * width + c] = layer.rows.row(r)[b * width + c] * gain;
    }
  }
};

// `ofScale` and `ofShift` get each row's part, for the caller to sum.
template <int Plain>
struct NormalizeGradient {
  static constexpr int WORK = 256;
  Normalization<Plain> layer;
  Matrix gradient, ofRows, ofScale, ofShift;

  INLINE void operator()(int64_t r, int32_t) const {
    const int32_t width = layer.channels(), components = layer.componentCount();
    float mean, inverse, *out = ofRows.row(r), *__restrict__ scaled = ofScale.row(r), *__restrict__ shifted = ofShift.row(r);
    const float *x = layer.valuesOf(r, out), *h = layer.rows.row(r), *g = gradient.row(r), *weights = layer.scale.data;
    layer.measure(x, mean, inverse);
    for (int32_t c = 0; c < width; c++) shifted[c] = components ? 0 : g[c];
    for (int32_t b = 0; b < components; b++) {
      for (int32_t c = 0; c < width; c++) shifted[c] += g[b * width + c] * h[b * width + c] * layer.unit(x[c]);
    }
    for (int32_t c = 0; c < width; c++) {
      const float standard = (x[c] - mean) * inverse;
      shifted[c] = layer.activated(standard, c) > 0 ? shifted[c] : 0;
      scaled[c] = shifted[c] * standard;
    }
    const float level = totalOf(width, [=](int32_t c) { return shifted[c] * weights[c]; }) / width;
    const float slope = totalOf(width, [=](int32_t c) { return scaled[c] * weights[c]; }) / width;
    if (!components) {
      for (int32_t c = 0; c < width; c++) out[c] = inverse * (shifted[c] * weights[c] - level - (x[c] - mean) * inverse * slope);
      return;
    }
    for (int32_t c = 0; c < width; c++) {
      const float length = x[c], standard = (length - mean) * inverse, gain = layer.activated(standard, c) * layer.unit(length);
      const float ofLength = length > Normalization<Plain>::SHORTEST ? inverse * (shifted[c] * weights[c] - level - standard * slope) - shifted[c] * gain : 0, turn = ofLength / length;
      for (int32_t b = 0; b < components; b++) out[b * width + c] = g[b * width + c] * gain + turn * h[b * width + c];
    }
  }
};

// One launch for several runs of `count` rows, each with a kernel of its own.
template <typename Kernel>
struct EachRun {
  static constexpr int WORK = Kernel::WORK, MOST_RUNS = 16;
  int64_t count;
  Kernel runs[MOST_RUNS];

  INLINE void operator()(int64_t r, int32_t lane) const {
    // A copy, so that its sizes and pointers are read once.
    const Kernel kernel = runs[r / count];
    kernel(r % count, lane);
  }
};
