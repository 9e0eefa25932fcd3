// Takes a batch's own links out of its drawn edges: each edge is marked, the marks are scanned, and the kept ones move.
#pragma once
#include "cuda/kernels/sampling.h"

// `ranks` has a place for each drawn edge and one more. Once scanned, it counts the kept edges before each.
struct MarkKept {
  Edges drawn;
  const int32_t* destinations;
  // Source, destination, source, ...: in rising order of destination, then of source.
  const int32_t* pairs;
  int64_t pairCount;
  int32_t* ranks;

  INLINE bool excluded(int32_t source, int32_t destination) const {
    for (int64_t low = 0, high = pairCount; low < high;) {
      const int64_t middle = (low + high) / 2;
      const int32_t u = pairs[2 * middle], v = pairs[2 * middle + 1];
      if (u == source && v == destination) return true;
      if (v < destination || (v == destination && u < source)) low = middle + 1;
      else high = middle;
    }
    return false;
  }

  INLINE void operator()(int64_t i, int64_t lane) const {
    if (i == drawn.destinations) {
      if (lane == 0) ranks[drawn.offsets[i]] = 0;
      return;
    }
    for (int64_t e = drawn.offsets[i] + lane; e < drawn.offsets[i + 1]; e += SAMPLING_LANES)
      ranks[e] = !excluded(drawn.sources[e], destinations[i]);
  }
};

struct MoveKept {
  Edges drawn;
  const int32_t* ranks;
  Drawn kept;

  INLINE void operator()(int64_t i, int64_t lane) const {
    if (lane == 0) kept.offsets[i] = ranks[drawn.offsets[i]];
    if (i == drawn.destinations) return;
    for (int64_t e = drawn.offsets[i] + lane; e < drawn.offsets[i + 1]; e += SAMPLING_LANES) {
      if (ranks[e + 1] == ranks[e]) continue;
      kept.sources[ranks[e]] = drawn.sources[e];
      if (kept.weights) kept.weights[ranks[e]] = drawn.weights[e];
    }
  }
};
