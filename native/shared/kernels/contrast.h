// Kernels of the contrastive loss. Each takes a whole row, in runs that the host's compiler can vectorise.
#pragma once
#include <cmath>
#include <cstring>

#include "shared/operands.h"

constexpr int32_t RUN = 8;

// Σ left·right, in an order that does not depend on the vectors' width.
INLINE float dotProduct(const float* left, const float* right, int32_t width) {
  float sums[RUN] = {}, total = 0;
  int32_t c = 0;
  for (; c + RUN <= width; c += RUN) {
    for (int32_t i = 0; i < RUN; i++) sums[i] += left[c + i] * right[c + i];
  }
  for (; c < width; c++) total += left[c] * right[c];
  for (int32_t i = 0; i < RUN; i++) total += sums[i];
  return total;
}

// Rows scaled to length 1, or with `gradient` their gradient. The floor keeps a row of zeros at zero.
struct UnitRows {
  static constexpr int WORK = 128;
  Matrix rows, gradient, result;

  INLINE void operator()(int64_t r, int32_t) const {
    const int32_t width = rows.columns;
    const float* own = rows.row(r);
    float* target = result.row(r);
    const float scale = 1 / sqrtf(dotProduct(own, own, width) + 1e-12f);
    if (!gradient.data) {
      for (int32_t c = 0; c < width; c++) target[c] = own[c] * scale;
      return;
    }
    const float* upstream = gradient.row(r);
    const float along = dotProduct(own, upstream, width) * scale * scale;
    for (int32_t c = 0; c < width; c++) target[c] = (upstream[c] - along * own[c]) * scale;
  }
};

// result[i] = left[leftIds[i]] · right[rightIds[i]]
struct PairDots {
  static constexpr int WORK = 128;
  Matrix left, right, result;
  const int32_t *leftIds, *rightIds;

  INLINE void operator()(int64_t i, int32_t) const { result.data[i] = dotProduct(left.row(leftIds[i]), right.row(rightIds[i]), left.columns); }
};

// The gradient of one side of PairDots. Row r of it is in the pairs that `pairs` lists as r's in-edges.
struct PairDotsGradient {
  static constexpr int WORK = 512;
  Matrix other, gradient, result;
  const int32_t* otherIds;
  Edges pairs;

  INLINE void operator()(int64_t r, int32_t) const {
    const int32_t width = result.columns;
    float* __restrict target = result.row(r);
    for (int32_t c = 0; c < width; c++) target[c] = 0;
    for (int64_t e = pairs.offsets[r], end = pairs.offsets[r + 1]; e < end; e++) {
      const int32_t pair = pairs.sources[e];
      const float *row = other.row(otherIds[pair]), scale = gradient.data[pair];
      for (int32_t c = 0; c < width; c++) target[c] += scale * row[c];
    }
  }
};

// eˣ for x ≤ 0, to two units in the last place; 0 below −80. The library's cannot be vectorised.
INLINE float exponential(float x) {
  const float bounded = x < -80 ? -80 : x;
  const int32_t twos = static_cast<int32_t>(bounded * 1.44269504f - 0.5f);
  const float r = (bounded - twos * 0.693359375f) + twos * 2.12194440e-4f;
  const float series = 1 + r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f + r * (1 / 5040.f)))))));
  const int32_t bits = (twos + 127) << 23;
  float power;
  memcpy(&power, &bits, 4);
  return x < -80 ? 0 : series * power;
}

// Each row's softmax and the logarithm of its sum, less the columns that `masked` lists as the row's in-edges.
struct LogSums {
  static constexpr int WORK = 2048;
  static constexpr float NOTHING = -1e30f;
  Matrix scores, shares, sums;
  Edges masked;

  INLINE void operator()(int64_t r, int32_t) const {
    const int32_t width = scores.columns, whole = width - width % RUN;
    float* own = shares.row(r);
    const float* given = scores.row(r);
    for (int32_t c = 0; c < width; c++) own[c] = given[c];
    for (int64_t e = masked.offsets[r], end = masked.offsets[r + 1]; e < end; e++) own[masked.sources[e]] = -INFINITY;
    float tops[RUN], parts[RUN] = {}, top = NOTHING, sum = 0;
    for (int32_t i = 0; i < RUN; i++) tops[i] = NOTHING;
    for (int32_t c = 0; c < whole; c += RUN) {
      for (int32_t i = 0; i < RUN; i++) tops[i] = own[c + i] > tops[i] ? own[c + i] : tops[i];
    }
    for (int32_t c = whole; c < width; c++) top = own[c] > top ? own[c] : top;
    for (int32_t i = 0; i < RUN; i++) top = tops[i] > top ? tops[i] : top;
    for (int32_t c = 0; c < width; c++) own[c] = exponential(own[c] - top);
    for (int32_t c = 0; c < whole; c += RUN) {
      for (int32_t i = 0; i < RUN; i++) parts[i] += own[c + i];
    }
    for (int32_t c = whole; c < width; c++) sum += own[c];
    for (int32_t i = 0; i < RUN; i++) sum += parts[i];
    const float scale = sum == 0 ? 0 : 1 / sum;
    for (int32_t c = 0; c < width; c++) own[c] *= scale;
    sums.data[r] = sum == 0 ? NOTHING : top + logf(sum);
  }
};
