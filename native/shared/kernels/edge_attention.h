// Attention whose keys and values belong to the edges, over several degrees. A lane is a head.
#pragma once
#include <cmath>

#include "shared/operands.h"

struct EdgeAttention {
  static constexpr int WORK = 512, MOST_DEGREES = 4;
  // By degree. The first `keyed` have queries, and their messages keys after the values.
  Matrix messages[MOST_DEGREES], queries[MOST_DEGREES];
  int32_t degrees, keyed, width;
  // An edge's source is its row in the messages.
  Edges incoming;
  Matrix shares;
  // Of one head.
  int32_t channels;

  INLINE float scale() const { return 1 / (keyed * sqrtf(width)); }

  // Calls body(degree, place in a message, in the node's queries, in its output) for each of a head's values below `count` degrees.
  template <typename Body>
  INLINE void forEachValue(int64_t v, int32_t h, int32_t count, const Body& body) const {
    if (channels == 2) forEachValueOf(v, h, count, 2, body);
    else forEachValueOf(v, h, count, channels, body);
  }

  // Inlined twice, so that the usual two channels a head are a constant.
  template <typename Body>
  INLINE void forEachValueOf(int64_t v, int32_t h, int32_t count, int32_t own, const Body& body) const {
    for (int32_t l = 0; l < count; l++) {
      const int32_t step = l < keyed ? 2 * width : width;
      int32_t at = h * own, output = l * l * width + at;
      int64_t query = v * (2 * l + 1) * width + at;
      for (int32_t b = 0; b <= 2 * l; b++, at += step, query += width, output += width) {
        for (int32_t c = 0; c < own; c++) body(l, at + c, query + c, output + c);
      }
    }
  }
};

struct AttendToEdges : EdgeAttention {
  Matrix result;

  INLINE void operator()(int64_t v, int32_t h) const {
    const int64_t begin = incoming.offsets[v], end = incoming.offsets[v + 1];
    float top = -INFINITY, total = 0, *out = result.row(v);
    for (int64_t i = begin; i < end; i++) {
      const int32_t e = incoming.sources[i];
      float score = 0;
      forEachValue(v, h, keyed, [&](int32_t l, int32_t at, int64_t query, int32_t) { score += messages[l].row(e)[at + width] * queries[l].data[query]; });
      top = fmaxf(top, shares.row(e)[h] = score * scale());
    }
    for (int64_t i = begin; i < end; i++) total += shares.row(incoming.sources[i])[h] = expf(shares.row(incoming.sources[i])[h] - top);
    forEachValue(v, h, degrees, [&](int32_t, int32_t, int64_t, int32_t own) { out[own] = 0; });
    for (int64_t i = begin; i < end; i++) {
      const int32_t e = incoming.sources[i];
      const float share = shares.row(e)[h] /= total;
      forEachValue(v, h, degrees, [&](int32_t l, int32_t at, int64_t, int32_t own) { out[own] += share * messages[l].row(e)[at]; });
    }
  }
};

struct AttendToEdgesGradient : EdgeAttention {
  Matrix output, gradient, ofMessages[MOST_DEGREES], ofQueries[MOST_DEGREES];

  INLINE void operator()(int64_t v, int32_t h) const {
    const float* g = gradient.row(v);
    float expected = 0;
    forEachValue(v, h, degrees, [&](int32_t l, int32_t, int64_t query, int32_t own) {
      expected += g[own] * output.row(v)[own];
      if (l < keyed) ofQueries[l].data[query] = 0;
    });
    for (int64_t i = incoming.offsets[v], end = incoming.offsets[v + 1]; i < end; i++) {
      const int32_t e = incoming.sources[i];
      const float share = shares.row(e)[h];
      float ofShare = 0;
      forEachValue(v, h, degrees, [&](int32_t l, int32_t at, int64_t, int32_t own) {
        ofShare += g[own] * messages[l].row(e)[at];
        ofMessages[l].row(e)[at] = share * g[own];
      });
      const float ofScore = share * (ofShare - expected) * scale();
      forEachValue(v, h, keyed, [&](int32_t l, int32_t at, int64_t query, int32_t) {
        ofMessages[l].row(e)[at + width] = ofScore * queries[l].data[query];
        ofQueries[l].data[query] += ofScore * messages[l].row(e)[at + width];
      });
    }
  }
};
