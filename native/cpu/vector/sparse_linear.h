// A linear map of sparse rows. Both directions work on the transposed weights, where an input's are contiguous.
#pragma once
#include "cpu/vector/simd.h"

namespace {

constexpr int SPARSE_VECTORS = 8;

struct Entries {
  int64_t begin, end;
  INLINE Entries(const SparseRows& rows, int64_t r) {
    const int64_t id = rows.ids ? rows.ids[r] : r;
    begin = rows.offsets[id];
    end = rows.offsets[id + 1];
  }
};

// output [count, outputs] = rows · weightᵀ
void sparseLinear(const SparseRows& rows, Matrix weight, Matrix output) {
  const int64_t outputs = weight.rows, stride = padded(outputs);
  float* transposed = scratch<float>(Slot::weights, weight.columns * stride);
  parallelRanges(weight.columns, ceilDiv(1 << 15, stride), [&](int64_t from, int64_t to) {
    if (stride > outputs) zero(transposed + from * stride, (to - from) * stride);
    transposeRows(weight.data + from, weight.columns, transposed + from * stride, stride, outputs, to - from);
  });
  const Panels panels(outputs, SPARSE_VECTORS);
  parallelRanges(rows.count, ceilDiv(1 << 14, stride), [&](int64_t from, int64_t to) {
    for (int64_t p = 0; p < panels.count; p++) {
      const int64_t column = panels.start(p) * LANES;
      withConstant<SPARSE_VECTORS>(panels.size(p), [&](auto size) {
        for (int64_t r = from; r < to; r++) {
          const Entries entries(rows, r);
          Vec sum[size.value] = {};
          for (int64_t e = entries.begin; e < entries.end; e++) {
            const float* weights = transposed + rows.indices[e] * stride + column;
            UNROLL for (int v = 0; v < size.value; v++) sum[v] += rows.values[e] * load(weights + v * LANES);
          }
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
  const Panels panels(outputs, smaller(SPARSE_VECTORS, ceilDiv(ceilDiv(outputs, LANES), threadCount())));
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
        const Entries entries(rows, r);
        for (int64_t e = entries.begin; e < entries.end; e++) {
          Vec* sum = sums + int64_t{rows.indices[e]} * size.value;
          const float value = rows.values[e];
          UNROLL for (int v = 0; v < size.value; v++) sum[v] += value * upstream[v];
        }
      }
    });
    transposeRows(reinterpret_cast<const float*>(sums), stride, weight.row(column), weight.columns, weight.columns,
                  smaller(stride, outputs - column));
  });
}

}  // namespace
