// A linear map of sparse rows. Both directions work on the transposed weights, where an input's are contiguous.
#pragma once
#include "cpu/vector/simd.h"
#include "shared/hash.h"

namespace {

constexpr int SPARSE_VECTORS = 8;

// Calls take(column, value) for each of row r's entries that dropout leaves. The mask is drawn a vector at a time.
template <typename Take>
INLINE void forEachEntry(const SparseRows& rows, int64_t r, const Take& take) {
  const int64_t id = rows.ids ? rows.ids[r] : r, end = rows.offsets[id + 1];
  const Activation& dropout = rows.activation;
  if (dropout.dropout == 0) {
    for (int64_t e = rows.offsets[id]; e < end; e++) take(rows.indices[e], rows.values[e]);
    return;
  }
  const uint32_t key = hash(dropout.key, dropout.ids ? dropout.ids[r] : r);
  const int32_t threshold = dropoutThreshold(dropout.dropout);
  const float scale = 1 / static_cast<float>(1 - dropout.dropout);
  for (int64_t first = rows.offsets[id]; first < end; first += 32) {
    const int64_t count = smaller(32, end - first);
    uint64_t kept = 0;
    for (int64_t at = 0; at < count; at += LANES) {
      const Words columns = (Words)loadSome(reinterpret_cast<const float*>(rows.indices + first + at), rows.entries - first - at);
      kept |= uint64_t{nonZeroBits((Vec)((Integers)dropoutWord(key, columns) >= threshold))} << at;
    }
    for (kept &= (uint64_t{1} << count) - 1; kept; kept &= kept - 1) {
      const int64_t e = first + __builtin_ctzll(kept);
      take(rows.indices[e], rows.values[e] * scale);
    }
  }
}

// output [count, outputs] = rows · weightᵀ
void sparseLinear(const SparseRows& rows, Matrix weight, Matrix output) {
  const int64_t outputs = weight.rows, stride = padded(outputs);
  float* transposed = scratch<float>(Slot::weights, weight.columns * stride);
  parallelRanges(weight.columns, ceilDiv(1 << 15, stride), [&](int64_t from, int64_t to) {
    if (stride > outputs) zero(transposed + from * stride, (to - from) * stride);
    transposeRows(weight.data + from, weight.columns, transposed + from * stride, stride, outputs, to - from);
  });
  const Panels panels(outputs, SPARSE_VECTORS);
  parallelRanges(rows.count, ceilDiv(1 << 15, stride), [&](int64_t from, int64_t to) {
    for (int64_t p = 0; p < panels.count; p++) {
      const int64_t column = panels.start(p) * LANES;
      withConstant<SPARSE_VECTORS>(panels.size(p), [&](auto size) {
        for (int64_t r = from; r < to; r++) {
          Vec sum[size.value] = {};
          forEachEntry(rows, r, [&](int64_t input, float value) __attribute__((always_inline)) {
            UNROLL for (int v = 0; v < size.value; v++) sum[v] += value * load(transposed + input * stride + column + v * LANES);
          });
          UNROLL for (int v = 0; v < size.value; v++) {
            storeSome(output.row(r) + column + v * LANES, sum[v], outputs - column - v * LANES);
          }
        }
      });
    }
  });
}

// weight [outputs, inputs] = gradientᵀ · rows. Each task has its own outputs, so the sums need no merging.
void sparseWeightGradient(const SparseRows& rows, Matrix gradient, Matrix weight) {
  const int64_t outputs = weight.rows;
  const Panels panels(outputs, smaller(SPARSE_VECTORS, larger(2, ceilDiv(ceilDiv(outputs, LANES), threadCount()))));
  parallelFor(panels.count, [&](int64_t p) {
    const int64_t column = panels.start(p) * LANES, stride = panels.size(p) * LANES;
    Vec* sums = scratch<Vec>(Slot::result, weight.columns * panels.size(p));
    std::memset(sums, 0, weight.columns * stride * sizeof(float));
    withConstant<SPARSE_VECTORS>(panels.size(p), [&](auto size) {
      for (int64_t r = 0; r < rows.count; r++) {
        Vec upstream[size.value];
        UNROLL for (int v = 0; v < size.value; v++) {
          upstream[v] = loadSome(gradient.row(r) + column + v * LANES, outputs - column - v * LANES);
        }
        // With few labels, most rows have no gradient.
        uint32_t any = 0;
        UNROLL for (int v = 0; v < size.value; v++) any |= nonZeroBits(upstream[v]);
        if (!any) continue;
        forEachEntry(rows, r, [&](int64_t input, float value) __attribute__((always_inline)) {
          UNROLL for (int v = 0; v < size.value; v++) sums[input * size.value + v] += value * upstream[v];
        });
      }
    });
    transposeRows(reinterpret_cast<const float*>(sums), stride, weight.row(column), weight.columns, weight.columns,
                  smaller(stride, outputs - column));
  });
}

}  // namespace
