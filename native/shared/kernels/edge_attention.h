// Attention whose keys and values belong to the edges, over several degrees. A lane is a head.
#pragma once
#include <cmath>

#include "shared/operands.h"

// A loop over a few components costs the host more than its body does.
#ifdef __CUDACC__
#define UNROLL_ON_HOST
#else
#define UNROLL_ON_HOST _Pragma("GCC unroll 7")
#endif

struct EdgeAttention {
  static constexpr int WORK = 512, MOST_DEGREES = 4;
  // Degree after degree. The first `keyed` have queries, and their messages keys after the values.
  Matrix messages, queries;
  int32_t degrees, keyed, width;
  // An edge's source is its row in the shares, and in each degree's messages.
  Edges incoming;
  Matrix shares;
  // Of one head.
  int32_t channels;

  INLINE float scale() const { return 1 / (keyed * sqrtf(width)); }

  // Calls body(place in edge e's messages, in atom v's queries and output) for each of a head's values below `count` degrees.
  template <typename Body>
  INLINE void forEachValue(int64_t v, int64_t e, int32_t h, int32_t count, const Body& body) const {
    if (channels == 2) forEachValueOf(v, e, h, count, 2, body);
    else forEachValueOf(v, e, h, count, channels, body);
  }

  // Inlined twice, so that the usual two channels a head are a constant.
  template <typename Body>
  INLINE void forEachValueOf(int64_t v, int64_t e, int32_t h, int32_t count, int32_t size, const Body& body) const {
    int64_t start = h * size;
    UNROLL_ON_HOST for (int32_t l = 0; l < MOST_DEGREES; l++) {
      if (l >= count) return;
      const int32_t step = l < keyed ? 2 * width : width, components = 2 * l + 1;
      int64_t at = start + e * components * step, place = (incoming.destinations * l * l + v * components) * width + h * size;
      UNROLL_ON_HOST for (int32_t b = 0; b < components; b++, at += step, place += width) {
        for (int32_t c = 0; c < size; c++) body(at + c, place + c);
      }
      start += shares.rows * components * step;
    }
  }
};

struct AttendToEdges : EdgeAttention {
  Matrix result;

  INLINE void operator()(int64_t v, int32_t h) const {
    const int64_t begin = incoming.offsets[v], end = incoming.offsets[v + 1];
    const float *message = messages.data, *query = queries.data;
    float top = -INFINITY, total = 0, *out = result.data;
    for (int64_t i = begin; i < end; i++) {
      const int32_t e = incoming.sources[i];
      float score = 0;
      forEachValue(v, e, h, keyed, [&](int64_t at, int64_t place) { score += message[at + width] * query[place]; });
      top = fmaxf(top, shares.row(e)[h] = score * scale());
    }
    for (int64_t i = begin; i < end; i++) total += shares.row(incoming.sources[i])[h] = expf(shares.row(incoming.sources[i])[h] - top);
    forEachValue(v, 0, h, degrees, [&](int64_t, int64_t place) { out[place] = 0; });
    for (int64_t i = begin; i < end; i++) {
      const int32_t e = incoming.sources[i];
      const float share = shares.row(e)[h] /= total;
      forEachValue(v, e, h, degrees, [&](int64_t at, int64_t place) { out[place] += share * message[at]; });
    }
  }
};

struct AttendToEdgesGradient : EdgeAttention {
  Matrix output, gradient, ofMessages, ofQueries;

  INLINE void operator()(int64_t v, int32_t h) const {
    const float *g = gradient.data, *message = messages.data, *query = queries.data;
    float expected = 0, *ofMessage = ofMessages.data, *ofQuery = ofQueries.data;
    forEachValue(v, 0, h, degrees, [&](int64_t, int64_t place) { expected += g[place] * output.data[place]; });
    forEachValue(v, 0, h, keyed, [&](int64_t, int64_t place) { ofQuery[place] = 0; });
    for (int64_t i = incoming.offsets[v], end = incoming.offsets[v + 1]; i < end; i++) {
      const int32_t e = incoming.sources[i];
      const float share = shares.row(e)[h];
      float ofShare = 0;
      forEachValue(v, e, h, degrees, [&](int64_t at, int64_t place) {
        ofShare += g[place] * message[at];
        ofMessage[at] = share * g[place];
      });
      const float ofScore = share * (ofShare - expected) * scale();
      forEachValue(v, e, h, keyed, [&](int64_t at, int64_t place) {
        ofMessage[at + width] = ofScore * query[place];
        ofQuery[place] += ofScore * message[at + width];
      });
    }
  }
};
