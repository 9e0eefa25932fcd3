// A block's edges with the weights that make its sums estimate the whole graph's.
#pragma once
#include "shared/operands.h"

// One row past the last destination writes the total.
struct WeighEdges {
  static constexpr int WORK = 32;
  Edges edges;
  const int32_t* ids;
  const float *degrees, *norms;
  float scale;
  bool loops;
  int32_t *offsets, *sources;
  float* weights;

  INLINE float norm(int64_t row) const { return norms ? norms[ids ? ids[row] : row] : 1; }

  INLINE void operator()(int64_t v, int32_t) const {
    const int64_t begin = edges.offsets[v], shift = loops ? v : 0;
    offsets[v] = begin + shift;
    if (v == edges.destinations) return;
    const int64_t end = edges.offsets[v + 1];
    const float own = scale * norm(v), share = end > begin ? own * (degrees[ids ? ids[v] : v] / (end - begin)) : 0;
    for (int64_t e = begin; e < end; e++) {
      const int32_t u = sources[e + shift] = edges.sources[e];
      weights[e + shift] = loops && u == v ? 0 : share * norm(u) * (edges.weights ? edges.weights[e] : 1);
    }
    if (!loops) return;
    sources[end + shift] = v;
    weights[end + shift] = own * norm(v);
  }
};
