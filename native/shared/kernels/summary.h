// PNA's aggregators and scalers. A lane is a column of the messages.
#pragma once
#include <cmath>

#include "shared/operands.h"

struct Summary {
  static constexpr int WORK = 32;
  static constexpr float SMALLEST_VARIANCE = 1e-5f;
  Matrix sent, own;
  Edges edges;
  const int32_t* ids;
  const float *degrees, *meanLogDegree;

  struct Moments {
    float mean, lowest, highest, deviation;
    int32_t lowestCount, highestCount;
  };

  // Of the senders' part alone, and taken about the first of them, so that the variance does not cancel out.
  INLINE Moments moments(int64_t v, int32_t c) const {
    const int64_t begin = edges.offsets[v], end = edges.offsets[v + 1];
    const float origin = sent.row(edges.sources[begin])[c];
    Moments result{0, origin, origin, 0, 0, 0};
    float sum = 0, squares = 0;
    for (int64_t e = begin; e < end; e++) {
      const float value = sent.row(edges.sources[e])[c];
      sum += edges.weight(e) * (value - origin);
      squares += edges.weight(e) * (value - origin) * (value - origin);
      result.lowestCount = value < result.lowest ? 1 : result.lowestCount + (value == result.lowest);
      result.highestCount = value > result.highest ? 1 : result.highestCount + (value == result.highest);
      result.lowest = value < result.lowest ? value : result.lowest;
      result.highest = value > result.highest ? value : result.highest;
    }
    const float shift = sum / (end - begin), variance = squares / (end - begin) - shift * shift;
    result.mean = origin + shift;
    result.deviation = variance > SMALLEST_VARIANCE ? sqrtf(variance) : 0;
    return result;
  }

  INLINE bool isEmpty(int64_t v) const { return edges.offsets[v] == edges.offsets[v + 1]; }
  INLINE float amplification(int64_t v) const { return logf(fmaxf(degrees[ids ? ids[v] : v], 1) + 1) / *meanLogDegree; }
};

struct Summarize : Summary {
  Matrix result;

  INLINE void operator()(int64_t v, int32_t c) const {
    const int64_t width = sent.columns;
    const Moments found = isEmpty(v) ? Moments{} : moments(v, c);
    const float shift = isEmpty(v) ? 0 : own.row(v)[c], factor = amplification(v);
    const float parts[] = {found.mean + shift, found.lowest + shift, found.highest + shift, found.deviation};
    for (int part = 0; part < 4; part++) {
      float* cell = result.row(v) + part * width + c;
      cell[0] = parts[part];
      cell[4 * width] = parts[part] * factor;
      cell[8 * width] = parts[part] / factor;
    }
  }
};

// What a destination hands each of its senders, whose value is x: share · (base + slope · (x − mean)), and for an
// extreme its part of that one's gradient.
struct Handout {
  float base, slope, mean, lowest, toLowest, highest, toHighest;
};

struct SummaryToDestinations : Summary {
  Matrix gradient, ofOwn;
  Handout* handouts;

  INLINE void operator()(int64_t v, int32_t c) const {
    ofOwn.row(v)[c] = 0;
    if (isEmpty(v)) return;
    const int64_t width = sent.columns;
    const float factor = amplification(v);
    float parts[4];
    for (int part = 0; part < 4; part++) {
      const float* cell = gradient.row(v) + part * width + c;
      parts[part] = cell[0] + cell[4 * width] * factor + cell[8 * width] / factor;
    }
    const Moments found = moments(v, c);
    ofOwn.row(v)[c] = parts[0] + parts[1] + parts[2];
    handouts[v * width + c] = {parts[0], found.deviation > 0 ? parts[3] / found.deviation : 0, found.mean,
                               found.lowest, parts[1] / found.lowestCount, found.highest, parts[2] / found.highestCount};
  }
};

// The reversed edges' weights are their shares of a mean.
struct SummaryToSources {
  static constexpr int WORK = 32;
  Matrix sent, ofSent;
  Edges reversed;
  const Handout* handouts;

  INLINE void operator()(int64_t u, int32_t c) const {
    const float value = sent.row(u)[c];
    float sum = 0;
    for (int64_t e = reversed.offsets[u], end = reversed.offsets[u + 1]; e < end; e++) {
      const Handout& own = handouts[reversed.sources[e] * sent.columns + c];
      sum += reversed.weight(e) * (own.base + own.slope * (value - own.mean));
      sum += (value == own.lowest ? own.toLowest : 0) + (value == own.highest ? own.toHighest : 0);
    }
    ofSent.row(u)[c] = sum;
  }
};
