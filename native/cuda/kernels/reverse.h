// Edges grouped by source, through a stable sort: an aggregation's gradient then needs no atomics.
#pragma once
#include "shared/operands.h"

// How many of the first `count` values, which rise, are below `bound`.
template <typename Values>
INLINE int64_t countBelow(const Values& values, int64_t count, int64_t bound) {
  int64_t low = 0;
  for (int64_t high = count; low < high;) {
    const int64_t middle = (low + high) / 2;
    if (values[middle] < bound) low = middle + 1;
    else high = middle;
  }
  return low;
}

struct ListEdges {
  int32_t* places;

  INLINE void operator()(int64_t e, int64_t) const { places[e] = e; }
};

struct ReversedOffsets {
  const int32_t* keys;
  int64_t count;
  int32_t* offsets;

  INLINE void operator()(int64_t u, int64_t) const { offsets[u] = countBelow(keys, count, u); }
};

// `weights` takes in the mean's division.
struct ReversedEdges {
  Edges edges;
  const int32_t* order;
  int32_t* sources;
  float* weights;

  INLINE void operator()(int64_t i, int64_t) const {
    const int64_t e = order[i], v = countBelow(edges.offsets, edges.destinations, e + 1) - 1;
    const float scale = edges.mean ? 1.0f / static_cast<int32_t>(edges.offsets[v + 1] - edges.offsets[v]) : 1.0f;
    sources[i] = v;
    weights[i] = edges.weights ? scale * edges.weights[e] : scale;
  }
};
