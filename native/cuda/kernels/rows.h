// Kernels that move rows, or change each value alone. A lane is a column, or V of them.
#pragma once
#include "shared/kernels/pointwise.h"

// Loaded and stored in one instruction.
template <int V>
struct alignas(4 * V) Pack {
  float values[V];
};

// Rows `first` on of a term, before its weight, into the columns of `into` from `column` on.
template <int V>
struct Gather {
  Matrix table;
  const int32_t* ids;
  bool aggregated;
  Edges edges;
  int64_t first;
  Matrix into;
  int64_t column;
  bool add;

  INLINE Pack<V> read(int64_t row, int64_t lane) const { return reinterpret_cast<const Pack<V>*>(table.row(ids ? ids[row] : row))[lane]; }

  INLINE void operator()(int64_t place, int64_t lane) const {
    const int64_t r = first + place;
    Pack<V> sum{};
    if (!aggregated) {
      if (ids || r < table.rows) sum = read(r, lane);
    } else if (r < edges.destinations) {
      const int64_t begin = edges.offsets[r], end = edges.offsets[r + 1];
      for (int64_t e = begin; e < end; e++) {
        const Pack<V> source = read(edges.sources[e], lane);
        const float weight = edges.weights ? edges.weights[e] : 1.0f;
        for (int v = 0; v < V; v++) sum.values[v] += weight * source.values[v];
      }
      const float scale = edges.mean && end > begin ? 1.0f / static_cast<int32_t>(end - begin) : 1.0f;
      for (int v = 0; v < V; v++) sum.values[v] *= scale;
    }
    Pack<V>& target = reinterpret_cast<Pack<V>*>(into.row(place) + column)[lane];
    if (add) {
      const Pack<V> before = target;
      for (int v = 0; v < V; v++) sum.values[v] += before.values[v];
    }
    target = sum;
  }
};

// Adds the bias and applies the activation, in place. NaN passes through, so that a diverged run shows in its loss.
template <int V>
struct Activate {
  Matrix rows, bias;
  Thinning thinning;

  INLINE void operator()(int64_t r, int64_t lane) const {
    Pack<V>& place = reinterpret_cast<Pack<V>*>(rows.row(r))[lane];
    Pack<V> pack = place;
    const uint32_t rowKey = thinning.keyOf(r);
    for (int v = 0; v < V; v++) {
      float& value = pack.values[v];
      if (bias.data) value += bias.data[lane * V + v];
      if (thinning.activation.relu && value < 0) value = 0;
      const float factor = thinning.factor(rowKey, lane * V + v);
      value = factor == 0 ? 0 : value * factor;
    }
    place = pack;
  }
};

template <int V>
struct MaskGradient {
  Upstream upstream;
  Matrix result;

  INLINE void operator()(int64_t i, int64_t) const {
    Pack<V> pack = reinterpret_cast<const Pack<V>*>(upstream.gradient.data)[i];
    if (upstream.output.data) {
      const Pack<V> output = reinterpret_cast<const Pack<V>*>(upstream.output.data)[i];
      for (int v = 0; v < V; v++) pack.values[v] = output.values[v] == 0 ? 0 : pack.values[v] * upstream.scale;
    }
    reinterpret_cast<Pack<V>*>(result.data)[i] = pack;
  }
};

// Dropout on sparse rows, given as edges from their columns.
struct DropEntries {
  static constexpr int64_t LANES = 8;
  Edges rows;
  Thinning thinning;
  float* result;

  INLINE void operator()(int64_t r, int64_t lane) const {
    for (int64_t e = rows.offsets[r] + lane; e < rows.offsets[r + 1]; e += LANES) result[e] = rows.weight(e) * thinning.factor(thinning.keyOf(r), rows.sources[e]);
  }
};

struct PutRows {
  Matrix target, source;
  const int32_t *rows, *sourceRows;

  INLINE void operator()(int64_t i, int64_t c) const { target.row(rows[i])[c] = source.row(sourceRows ? sourceRows[i] : i)[c]; }
};

struct Transpose {
  Matrix source, result;

  INLINE void operator()(int64_t r, int64_t c) const { result.row(r)[c] = source.row(c)[r]; }
};
