// Layer and batch normalisation: the first has a mean and a variance for each row, and the second for each column.
#pragma once
#include "shared/kernels/pointwise.h"
#include "shared/kernels/total.h"

struct RowMoments {
  static constexpr int WORK = 256;
  Matrix rows, mean, variance;

  INLINE void operator()(int64_t r, int32_t) const {
    const int32_t width = rows.columns;
    const float *x = rows.row(r), centre = totalOf(width, [=](int32_t c) { return x[c]; }) / width;
    mean.data[r] = centre;
    variance.data[r] = totalOf(width, [=](int32_t c) { return (x[c] - centre) * (x[c] - centre); }) / width;
  }
};

// Columns are summed in chunks of this many rows, whatever the threads, and the chunks' sums then in doubles.
constexpr int64_t CHUNK_ROWS = 128;

// `partials` is [chunks, 2 · columns]. A lane is `span` columns, as in segments.h.
struct Chunks {
  static constexpr int WORK = 1 << 14;
  Matrix partials;
  int32_t span;

  INLINE float* cleared(int64_t chunk, int32_t half, int32_t lane) const {
    float* sums = partials.row(chunk) + half * (partials.columns / 2) + lane * span;
    for (int32_t c = 0; c < span; c++) sums[c] = 0;
    return sums;
  }
};

// A chunk's means, and its summed squares about them.
struct ChunkMoments : Chunks {
  Matrix rows;

  INLINE void operator()(int64_t chunk, int32_t lane) const {
    const int64_t begin = chunk * CHUNK_ROWS, end = smaller(begin + CHUNK_ROWS, rows.rows);
    float *__restrict__ means = cleared(chunk, 0, lane), *__restrict__ squares = cleared(chunk, 1, lane);
    for (int64_t r = begin; r < end; r++) {
      const float *x = rows.row(r) + lane * span, share = 1.0f / (r - begin + 1);
      // Welford's update, which loses no digits to a large mean.
      for (int32_t c = 0; c < span; c++) {
        const float step = x[c] - means[c];
        means[c] += step * share;
        squares[c] += step * (x[c] - means[c]);
      }
    }
  }
};

struct FoldMoments {
  static constexpr int WORK = 64;
  Matrix partials, mean, variance;
  int64_t count;

  INLINE double sizeOf(int64_t chunk) const { return smaller(CHUNK_ROWS, count - chunk * CHUNK_ROWS); }

  INLINE void operator()(int64_t, int32_t c) const {
    double centre = 0, squares = 0;
    for (int64_t k = 0; k < partials.rows; k++) centre += sizeOf(k) * partials.row(k)[c];
    centre /= larger(count, 1);
    for (int64_t k = 0; k < partials.rows; k++) {
      const double apart = partials.row(k)[c] - centre;
      squares += partials.row(k)[partials.columns / 2 + c] + sizeOf(k) * apart * apart;
    }
    mean.data[c] = centre;
    variance.data[c] = squares / larger(count, 1);
  }
};

template <bool ByRow>
struct Standardization {
  Matrix rows;
  const float *mean, *inverse, *weight, *bias;

  INLINE float standard(int64_t r, int32_t c) const { return (rows.row(r)[c] - mean[ByRow ? r : c]) * inverse[ByRow ? r : c]; }
};

template <bool ByRow>
struct Standardize {
  static constexpr int WORK = 2;
  Standardization<ByRow> norm;
  Thinning thinning;
  Matrix result;

  struct Row {
    int64_t r;
    uint32_t key;
  };
  INLINE Row row(int64_t r) const { return {r, thinning.keyOf(r)}; }

  INLINE void operator()(const Row& at, int32_t c) const {
    const float value = norm.standard(at.r, c) * norm.weight[c] + norm.bias[c], least = thinning.activation.relu ? 0 : -INFINITY;
    result.row(at.r)[c] = (value < least ? 0 : value) * thinning.factor(at.key, c);
  }
  INLINE void operator()(int64_t r, int32_t c) const { (*this)(row(r), c); }
};

// A chunk's part of the weight's gradient, and of the bias's.
template <bool ByRow>
struct ChunkGradients : Chunks {
  Standardization<ByRow> norm;
  Matrix gradient;

  INLINE void operator()(int64_t chunk, int32_t lane) const {
    float *__restrict__ ofWeight = cleared(chunk, 0, lane), *__restrict__ ofBias = cleared(chunk, 1, lane);
    const int32_t first = lane * span;
    for (int64_t r = chunk * CHUNK_ROWS, end = smaller(r + CHUNK_ROWS, gradient.rows); r < end; r++) {
      const float* g = gradient.row(r) + first;
      for (int32_t c = 0; c < span; c++) {
        ofWeight[c] += g[c] * norm.standard(r, first + c);
        ofBias[c] += g[c];
      }
    }
  }
};

struct FoldGradients {
  static constexpr int WORK = 64;
  Matrix partials, ofWeight, ofBias;

  INLINE void operator()(int64_t half, int32_t c) const {
    double sum = 0;
    for (int64_t k = 0; k < partials.rows; k++) sum += partials.row(k)[half * (partials.columns / 2) + c];
    (half ? ofBias : ofWeight).data[c] = sum;
  }
};

// `share` is 1 / rows where the moments are those of these rows, and 0 where they are constants.
struct BatchNormGradient {
  static constexpr int WORK = 2;
  Standardization<false> norm;
  Matrix gradient, ofWeight, ofBias, ofRows;
  float share;

  INLINE void operator()(int64_t r, int32_t c) const {
    const float common = share * (ofBias.data[c] + norm.standard(r, c) * ofWeight.data[c]);
    ofRows.row(r)[c] = norm.weight[c] * norm.inverse[c] * (gradient.row(r)[c] - common);
  }
};

// `share` is 1 / columns, or 0.
struct LayerNormGradient {
  static constexpr int WORK = 512;
  Standardization<true> norm;
  Matrix gradient, ofRows;
  float share;

  INLINE void operator()(int64_t r, int32_t) const {
    const int32_t width = gradient.columns;
    const float *x = norm.rows.row(r), *g = gradient.row(r), *weight = norm.weight, mean = norm.mean[r], inverse = norm.inverse[r];
    const float level = share * totalOf(width, [=](int32_t c) { return g[c] * weight[c]; });
    const float slope = share * totalOf(width, [=](int32_t c) { return g[c] * weight[c] * (x[c] - mean) * inverse; });
    float* __restrict__ target = ofRows.row(r);
    for (int32_t c = 0; c < width; c++) target[c] = inverse * (g[c] * weight[c] - level - (x[c] - mean) * inverse * slope);
  }
};
