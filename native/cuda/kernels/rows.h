// Kernels that move rows, or change each value alone. A lane is a column, or V of them.
#pragma once
#include "shared/kernels/pointwise.h"

// Loaded and stored in one instruction.
template <int V>
struct alignas(4 * V) Pack {
  float values[V];

  INLINE void operator+=(const Pack& other) {
    for (int v = 0; v < V; v++) values[v] += other.values[v];
  }
};

// A thread starts this many loads before it uses one, since each takes hundreds of cycles.
constexpr int LOADS_IN_FLIGHT = 4;

// A term before its weight: a table's rows, perhaps by id, perhaps summed along edges. Rows past its last are zeros.
struct TermRows {
  Matrix table;
  const int32_t* ids;
  bool aggregated;
  Edges edges;

  template <int V>
  INLINE Pack<V> read(int64_t row, int64_t lane) const {
    return reinterpret_cast<const Pack<V>*>(table.row(row))[lane];
  }

  template <int V>
  INLINE Pack<V> at(int64_t r, int64_t lane) const {
    Pack<V> sum{};
    if (!aggregated) return ids || r < table.rows ? read<V>(ids ? ids[r] : r, lane) : sum;
    if (r >= edges.destinations) return sum;
    const int64_t begin = edges.offsets[r], end = edges.offsets[r + 1];
    for (int64_t e = begin; e < end; e += LOADS_IN_FLIGHT) {
      const int count = smaller(LOADS_IN_FLIGHT, end - e);
      int32_t rows[LOADS_IN_FLIGHT];
      float weights[LOADS_IN_FLIGHT];
      Pack<V> packs[LOADS_IN_FLIGHT];
      for (int k = 0; k < LOADS_IN_FLIGHT; k++) rows[k] = k < count ? edges.sources[e + k] : 0;
      for (int k = 0; k < LOADS_IN_FLIGHT; k++) weights[k] = k < count && edges.weights ? edges.weights[e + k] : 1.0f;
      for (int k = 0; k < LOADS_IN_FLIGHT; k++) rows[k] = k < count && ids ? ids[rows[k]] : rows[k];
      for (int k = 0; k < LOADS_IN_FLIGHT; k++) packs[k] = k < count ? read<V>(rows[k], lane) : Pack<V>{};
      for (int k = 0; k < LOADS_IN_FLIGHT; k++)
        for (int v = 0; v < V; v++) sum.values[v] += weights[k] * packs[k].values[v];
    }
    const float scale = edges.mean && end > begin ? 1.0f / static_cast<int32_t>(end - begin) : 1.0f;
    for (int v = 0; v < V; v++) sum.values[v] *= scale;
    return sum;
  }
};

// Rows `first` on of a term, or of the sum of two, into the columns of `into` from `column` on.
template <int V>
struct Gather {
  TermRows term, second;
  bool paired;
  int64_t first;
  Matrix into;
  int64_t column;
  bool add;

  INLINE void operator()(int64_t place, int64_t lane) const {
    Pack<V>& target = reinterpret_cast<Pack<V>*>(into.row(place) + column)[lane];
    Pack<V> sum = term.at<V>(first + place, lane);
    if (add) sum += Pack<V>{target};
    if (paired) sum += second.at<V>(first + place, lane);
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

// The same, and in the same pass the first step towards the bias's gradient: row r of `sums` is the sum of the rth run of rows.
template <int V>
struct MaskAndSum {
  Upstream upstream;
  Matrix result, sums;
  int64_t run;

  INLINE void operator()(int64_t r, int64_t lane) const {
    Pack<V> sum{};
    for (int64_t i = r * run, end = smaller(i + run, result.rows); i < end; i += LOADS_IN_FLIGHT) {
      const int count = smaller(LOADS_IN_FLIGHT, end - i);
      Pack<V> packs[LOADS_IN_FLIGHT], outputs[LOADS_IN_FLIGHT];
      for (int k = 0; k < LOADS_IN_FLIGHT; k++) {
        packs[k] = k < count ? reinterpret_cast<const Pack<V>*>(upstream.gradient.row(i + k))[lane] : Pack<V>{};
        outputs[k] = k < count ? reinterpret_cast<const Pack<V>*>(upstream.output.row(i + k))[lane] : Pack<V>{};
      }
      for (int k = 0; k < LOADS_IN_FLIGHT; k++) {
        for (int v = 0; v < V; v++) packs[k].values[v] = outputs[k].values[v] == 0 ? 0 : packs[k].values[v] * upstream.scale;
        if (k < count) reinterpret_cast<Pack<V>*>(result.row(i + k))[lane] = packs[k];
        sum += packs[k];
      }
    }
    reinterpret_cast<Pack<V>*>(sums.row(r))[lane] = sum;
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
