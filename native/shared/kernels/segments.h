// Kernels on a row for each edge. A destination's edges, which lie together, are its segment.
#pragma once
#include "shared/kernels/pointwise.h"

// Offsets that give each edge a segment of its own.
struct CountUp {
  static constexpr int WORK = 1;
  int32_t* offsets;

  INLINE void operator()(int64_t e, int32_t) const { offsets[e] = e; }
};

// A lane is `span` columns: one on a GPU, and on the host a whole row, which the compiler vectorises.
struct Segments {
  static constexpr int WORK = 512;
  Edges edges;
  Matrix rows, result;
  int32_t span;

  INLINE float factor(int64_t e, int64_t degree) const { return edges.mean ? edges.weight(e) / degree : edges.weight(e); }
};

// Rows past the last destination get zeros.
struct SumSegments : Segments {
  INLINE void operator()(int64_t v, int32_t lane) const {
    float* __restrict__ sums = result.row(v) + lane * span;
    for (int32_t c = 0; c < span; c++) sums[c] = 0;
    if (v >= edges.destinations) return;
    for (int64_t begin = edges.offsets[v], end = edges.offsets[v + 1], e = begin; e < end; e++) {
      const float weight = factor(e, end - begin), *row = rows.row(e) + lane * span;
      for (int32_t c = 0; c < span; c++) sums[c] += weight * row[c];
    }
  }
};

struct SpreadSegments : Segments {
  INLINE void operator()(int64_t v, int32_t lane) const {
    const float* row = rows.row(v) + lane * span;
    for (int64_t begin = edges.offsets[v], end = edges.offsets[v + 1], e = begin; e < end; e++) {
      const float weight = factor(e, end - begin);
      float* __restrict__ target = result.row(e) + lane * span;
      for (int32_t c = 0; c < span; c++) target[c] = weight * row[c];
    }
  }
};

// From here on a lane is a head.
struct SegmentSoftmax {
  static constexpr int WORK = 128;
  Edges edges;
  Matrix scores, shares;

  INLINE void operator()(int64_t v, int32_t h) const {
    const int64_t begin = edges.offsets[v], end = edges.offsets[v + 1];
    float top = -INFINITY, total = 0;
    for (int64_t e = begin; e < end; e++) {
      if (edges.weight(e) > 0 && scores.row(e)[h] > top) top = scores.row(e)[h];
    }
    for (int64_t e = begin; e < end; e++) {
      const float score = scores.row(e)[h];
      total += shares.row(e)[h] = edges.weight(e) > 0 && score != -INFINITY ? edges.weight(e) * expf(score - top) : 0;
    }
    for (int64_t e = begin; total != 0 && e < end; e++) shares.row(e)[h] /= total;
  }
};

struct SegmentSoftmaxGradient {
  static constexpr int WORK = 32;
  Edges edges;
  Matrix shares, gradient, result;

  INLINE void operator()(int64_t v, int32_t h) const {
    const int64_t begin = edges.offsets[v], end = edges.offsets[v + 1];
    float expected = 0;
    for (int64_t e = begin; e < end; e++) expected += shares.row(e)[h] * gradient.row(e)[h];
    for (int64_t e = begin; e < end; e++) result.row(e)[h] = shares.row(e)[h] * (gradient.row(e)[h] - expected);
  }
};

// With the mask of attention.h.
struct DropEdges {
  static constexpr int WORK = 64;
  Edges edges;
  Thinning thinning;
  Matrix rows, result;

  INLINE void operator()(int64_t v, int32_t h) const {
    const uint32_t key = thinning.keyOf(v);
    for (int64_t e = edges.offsets[v], end = edges.offsets[v + 1]; e < end; e++) {
      result.row(e)[h] = rows.row(e)[h] * thinning.factor(hash(key, thinning.idOf(edges.sources[e])), h);
    }
  }
};
