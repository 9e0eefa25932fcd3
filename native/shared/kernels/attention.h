// Graph attention. A lane is a head. Nothing is stored for an edge: its share is computed again from the two ends'
// scores and the destination's log-sum, so memory does not grow with the edges.
#pragma once
#include "shared/kernels/pointwise.h"

struct Attention {
  static constexpr int WORK = 256;
  static constexpr float NEGATIVE_SLOPE = 0.2f;
  Matrix values, sourceScores, destinationScores, output, logSums;
  Edges edges;
  Thinning thinning;

  INLINE int64_t channels() const { return values.columns / logSums.columns; }
  INLINE float* head(Matrix matrix, int64_t r, int32_t h) const { return matrix.row(r) + h * channels(); }
  INLINE float slope(int64_t u, int64_t v, int32_t h) const { return sourceScores.row(u)[h] + destinationScores.row(v)[h] < 0 ? NEGATIVE_SLOPE : 1; }
  INLINE float score(int64_t u, int64_t v, int32_t h) const { return (sourceScores.row(u)[h] + destinationScores.row(v)[h]) * slope(u, v, h); }
  INLINE float kept(int64_t u, int64_t v, int32_t h) const {
    return thinning.factor(hash(thinning.keyOf(v), thinning.idOf(u)), h);
  }
  INLINE float dot(const float* a, const float* b) const {
    float sum = 0;
    for (int64_t c = 0, count = channels(); c < count; c++) sum += a[c] * b[c];
    return sum;
  }
  INLINE void addTo(float* __restrict__ sums, float factor, const float* row) const {
    for (int64_t c = 0, count = channels(); c < count; c++) sums[c] += factor * row[c];
  }
  INLINE float* cleared(float* sums) const {
    for (int64_t c = 0, count = channels(); c < count; c++) sums[c] = 0;
    return sums;
  }
};

struct Attend : Attention {
  INLINE void operator()(int64_t v, int32_t h) const {
    const int64_t begin = edges.offsets[v], end = edges.offsets[v + 1];
    float top = -INFINITY, total = 0;
    for (int64_t e = begin; e < end; e++) {
      if (edges.weight(e) > 0) top = fmaxf(top, score(edges.sources[e], v, h));
    }
    float* sums = cleared(head(output, v, h));
    for (int64_t e = begin; e < end; e++) {
      if (!(edges.weight(e) > 0)) continue;
      const int32_t u = edges.sources[e];
      const float odds = edges.weight(e) * expf(score(u, v, h) - top);
      total += odds;
      addTo(sums, odds * kept(u, v, h), head(values, u, h));
    }
    for (int64_t c = 0; total != 0 && c < channels(); c++) sums[c] /= total;
    logSums.row(v)[h] = top + logf(total);
  }
};

struct AttentionGradient : Attention {
  // `expected` is gradient · output, by destination and head.
  Matrix gradient, expected, ofValues, ofSourceScores, ofDestinationScores;

  INLINE float share(float weight, int64_t u, int64_t v, int32_t h) const { return weight > 0 ? weight * expf(score(u, v, h) - logSums.row(v)[h]) : 0; }
  INLINE float ofScore(float share, float kept, int64_t u, int64_t v, int32_t h) const {
    return share * (kept * dot(head(gradient, v, h), head(values, u, h)) - expected.row(v)[h]) * slope(u, v, h);
  }
};

struct AttendToDestinations : AttentionGradient {
  INLINE void operator()(int64_t v, int32_t h) const {
    expected.row(v)[h] = dot(head(gradient, v, h), head(output, v, h));
    float sum = 0;
    for (int64_t e = edges.offsets[v], end = edges.offsets[v + 1]; e < end; e++) {
      const int32_t u = edges.sources[e];
      sum += ofScore(share(edges.weight(e), u, v, h), kept(u, v, h), u, v, h);
    }
    ofDestinationScores.row(v)[h] = sum;
  }
};

struct AttendToSources : AttentionGradient {
  Edges reversed;

  INLINE void operator()(int64_t u, int32_t h) const {
    float sum = 0, *sums = cleared(head(ofValues, u, h));
    for (int64_t e = reversed.offsets[u], end = reversed.offsets[u + 1]; e < end; e++) {
      const int32_t v = reversed.sources[e];
      const float own = share(reversed.weight(e), u, v, h), factor = kept(u, v, h);
      sum += ofScore(own, factor, u, v, h);
      addTo(sums, own * factor, head(gradient, v, h));
    }
    ofSourceScores.row(u)[h] = sum;
  }
};
