// Neighbour sampling and LABOR-0. Each counts its edges, which are then scanned, and draws them in a second pass.
// Counting covers one row past the last destination, so that the scan leaves the total there.
#pragma once
#include <cmath>

#include "shared/weighted.h"

// A destination's edges are shared among this many threads, so that a hub does not hold up a layer.
constexpr int64_t SAMPLING_LANES = 16;

struct InEdges {
  Edges stored;
  const int32_t* destinations;
  int64_t count;
  // Below zero for all the edges.
  int32_t fanout;

  INLINE int64_t first(int64_t i) const { return stored.offsets[destinations[i]]; }
  INLINE int32_t degree(int64_t i) const { return stored.offsets[destinations[i] + 1] - first(i); }
};

struct Drawn {
  int32_t *offsets, *sources;
  float* weights;
};

struct CountNeighbors {
  InEdges edges;
  int32_t* offsets;

  INLINE void operator()(int64_t i, int64_t) const {
    const int32_t degree = i < edges.count ? edges.degree(i) : 0;
    offsets[i] = edges.fanout < 0 ? degree : smaller(degree, edges.fanout);
  }
};

// Writes places among a destination's edges, where it has more than it takes.
struct PickNeighbors {
  InEdges edges;
  uint32_t key;
  Drawn drawn;
  // For stored weights: each node's heaviest in-edge, and room for a finishing time for each drawn edge.
  const float* peaks;
  double* times;

  // A thread has no room for a flag for each edge, and looks through its picks.
  struct Picks {
    const int32_t* picks;
    INLINE bool has(int32_t edge, int32_t count) const {
      bool found = false;
      for (int32_t k = 0; k < count; k++) found |= picks[k] == edge;
      return found;
    }
    INLINE void add(int32_t, bool) const {}
  };

  INLINE void operator()(int64_t i, int64_t) const {
    const int32_t start = drawn.offsets[i], count = drawn.offsets[i + 1] - start, degree = edges.degree(i);
    if (count == degree || count == 0) return;
    const uint32_t own = hash(key, edges.destinations[i]);
    int32_t* picks = drawn.sources + start;
    if (!peaks) return floyd(picks, count, degree, own);
    pickWeighted(picks, times + start, count, edges.stored.weights + edges.first(i), degree, peaks[edges.destinations[i]], own, Picks{picks});
  }

  static INLINE void floyd(int32_t* picks, int32_t count, int32_t degree, uint32_t key) {
    for (int32_t j = 0; j < count; j++) {
      const int32_t newest = degree - count + j, pick = below(key, j, newest + 1);
      picks[j] = Picks{picks}.has(pick, j) ? newest : pick;
    }
  }
};

// Turns places into sources, with their stored weights where `drawn` has room for them.
struct ReadNeighbors {
  InEdges edges;
  Drawn drawn;

  INLINE void operator()(int64_t i, int64_t lane) const {
    const int32_t start = drawn.offsets[i], count = drawn.offsets[i + 1] - start;
    const bool all = count == edges.degree(i);
    const int64_t first = edges.first(i);
    for (int32_t j = lane; j < count; j += SAMPLING_LANES) {
      const int64_t e = first + (all ? j : drawn.sources[start + j]);
      drawn.sources[start + j] = edges.stored.sources[e];
      if (drawn.weights) drawn.weights[start + j] = edges.stored.weights[e];
    }
  }
};

// A source's variate, as a word. Under batch dependency it drifts from one key's normal to the next's.
struct Variates {
  uint32_t key, next;
  bool drifts;
  float cosine, sine;

  static INLINE float normal(uint32_t key, int32_t node) {
    const uint32_t pair = hash(key, node);
    return sqrtf(-2 * logf(uniform(pair, 0))) * cosf(6.2831853f * static_cast<float>(uniform(pair, 1)));
  }

  INLINE uint32_t of(int32_t node) const {
    if (!drifts) return hash(key, node);
    return 0.5 * erfcf((cosine * normal(key, node) + sine * normal(next, node)) * -0.70710678f) * UINT32_MAX;
  }
};

// For weighted LABOR-0: what turns a destination's weights into probabilities, as in samplers/importance.ts.
struct SolveScales {
  InEdges edges;
  float* scales;

  INLINE void operator()(int64_t i, int64_t) const {
    const int32_t degree = edges.degree(i);
    scales[i] = edges.fanout < 0 || degree <= edges.fanout ? INFINITY : solve(edges.stored.weights + edges.first(i), degree);
  }

  INLINE double solve(const float* weights, int32_t degree) const {
    double scale = 0, target = 0;
    for (int32_t before = -1;;) {
      double open = 0, closed = 0, squares = 0;
      int32_t certain = 0;
      for (int32_t j = 0; j < degree; j++) {
        const double weight = weights[j];
        squares += weight * weight;
        if (scale * weight < 1) open += weight;
        else closed += weight * weight, certain++;
      }
      if (certain <= before || certain == degree) return scale;
      if (before < 0) target = open * open * (1.0 / edges.fanout - 1.0 / degree) + squares;
      before = certain;
      scale = open / (target - closed);
    }
  }
};

// Each lane takes one run of its destination's edges. Without `drawn.offsets` it counts those kept, into `starts`.
struct Sift {
  InEdges edges;
  Variates variates;
  const float* scales;
  int32_t* starts;
  Drawn drawn;

  INLINE void operator()(int64_t i, int64_t lane) const {
    const bool counting = !drawn.offsets;
    int32_t kept = counting ? 0 : starts[i * SAMPLING_LANES + lane];
    if (!counting && lane == 0) drawn.offsets[i] = kept;
    if (i < edges.count) {
      const int64_t first = edges.first(i), degree = edges.degree(i);
      const uint32_t limit = edges.fanout < 0 ? UINT32_MAX : limitOf(edges.fanout, degree);
      for (int64_t e = first + degree * lane / SAMPLING_LANES; e < first + degree * (lane + 1) / SAMPLING_LANES; e++) {
        const int32_t source = edges.stored.sources[e];
        const uint32_t word = variates.of(source);
        const float odds = scales ? scales[i] * edges.stored.weights[e] : 0;
        if (scales ? !(word * 0x1p-32 < odds) : word > limit) continue;
        if (!counting) drawn.sources[kept] = source;
        if (!counting && scales) drawn.weights[kept] = edges.stored.weights[e] / fminf(1, odds);
        kept++;
      }
    }
    if (counting) starts[i * SAMPLING_LANES + lane] = kept;
  }
};

// Hájek's weights: each destination's get a mean of 1.
struct NormalizeWeights {
  Drawn drawn;

  INLINE void operator()(int64_t i, int64_t) const {
    const int32_t begin = drawn.offsets[i], end = drawn.offsets[i + 1];
    double sum = 0;
    for (int32_t e = begin; e < end; e++) sum += drawn.weights[e];
    const double scale = (end - begin) / sum;
    for (int32_t e = begin; e < end; e++) drawn.weights[e] *= scale;
  }
};
