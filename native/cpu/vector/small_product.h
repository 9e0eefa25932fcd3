// Products of matrices that are in the cache already, in any layout. Rows of `right` and `result` are whole vectors.
#pragma once
#include "cpu/vector/product.h"

namespace {

// left[m][k] is left[m · rowStride + k · stepStride].
struct Left {
  const float* data;
  int64_t rowStride, stepStride;
};

// Row k starts at data + k · stride, or with `picks` at data + picks[k] · stride.
template <bool Picked>
struct RowsAt {
  float* data;
  int64_t stride;
  const int32_t* picks;
  INLINE float* row(int64_t k) const { return data + (Picked ? picks[k] : k) * stride; }
};

INLINE RowsAt<false> rowsAt(const float* data, int64_t stride) { return {const_cast<float*>(data), stride, nullptr}; }

template <bool Add, int M, int V, typename Right, typename Result>
INLINE void smallTile(Left left, Right right, Result result, int64_t first, int64_t column, int64_t depth) {
  Vec sum[M][V] = {};
  const float* factors = left.data + first * left.rowStride;
  for (int64_t k = 0; k < depth; k++, factors += left.stepStride) {
    const float* row = right.row(k) + column;
    Vec values[V];
    UNROLL for (int v = 0; v < V; v++) values[v] = load(row + v * LANES);
    UNROLL for (int m = 0; m < M; m++) {
      UNROLL for (int v = 0; v < V; v++) sum[m][v] += factors[m * left.rowStride] * values[v];
    }
  }
  UNROLL for (int m = 0; m < M; m++) {
    float* row = result.row(first + m) + column;
    UNROLL for (int v = 0; v < V; v++) store(row + v * LANES, Add ? load(row + v * LANES) + sum[m][v] : sum[m][v]);
  }
}

// result [rows, columns] = left [rows, depth] · right [depth, columns], or with Add that much more.
template <bool Add, typename Right, typename Result>
__attribute__((noinline)) void smallProduct(Left left, Right right, Result result, int64_t rows, int64_t columns, int64_t depth) {
  // Even runs: a last one of two rows would wait on its own sums.
  const int64_t run = rows <= REGISTER_ROWS ? rows : rows <= 8 ? 4 : rows <= 10 || (rows > 12 && rows <= 15) ? 5 : REGISTER_ROWS;
  for (int64_t column = 0; column < columns; column += 2 * LANES) {
    for (int64_t first = 0; first < rows; first += run) {
      const auto tile = [&](auto size) __attribute__((always_inline)) {
        if (columns - column > LANES) smallTile<Add, size.value, 2>(left, right, result, first, column, depth);
        else smallTile<Add, size.value, 1>(left, right, result, first, column, depth);
      };
      withConstant<REGISTER_ROWS>(smaller(run, rows - first), tile);
    }
  }
}

using Quad = float __attribute__((vector_size(16)));

// Four sums that add up to the vector's.
INLINE Quad folded(Vec value) {
  Quad sum{value[0], value[1], value[2], value[3]};
  UNROLL for (int i = 4; i < LANES; i += 4) sum += Quad{value[i], value[i + 1], value[i + 2], value[i + 3]};
  return sum;
}

// take(m, n, left's row m · right's row n), for rows of `depth` values, which are whole vectors.
template <typename Right, typename Take>
INLINE void rowDots(RowsAt<false> left, int64_t leftCount, Right right, int64_t rightCount, int64_t depth, const Take& take) {
  constexpr int M = 4, N = 3;
  for (int64_t n0 = 0; n0 < rightCount; n0 += N) {
    for (int64_t m0 = 0; m0 < leftCount; m0 += M) {
      const float *lefts[M], *rights[N];
      UNROLL for (int m = 0; m < M; m++) lefts[m] = left.row(smaller(m0 + m, leftCount - 1));
      UNROLL for (int n = 0; n < N; n++) rights[n] = right.row(smaller(n0 + n, rightCount - 1));
      Vec sum[M][N] = {};
      for (int64_t k = 0; k < depth; k += LANES) {
        Vec values[N];
        UNROLL for (int n = 0; n < N; n++) values[n] = load(rights[n] + k);
        UNROLL for (int m = 0; m < M; m++) {
          Vec factor = load(lefts[m] + k);
#if defined(__AVX2__)
          // In a register, or it is loaded again for every use.
          asm("" : "+x"(factor));
#endif
          UNROLL for (int n = 0; n < N; n++) sum[m][n] += factor * values[n];
        }
      }
      UNROLL for (int n = 0; n < N; n++) {
        const Quad a = folded(sum[0][n]), b = folded(sum[1][n]), c = folded(sum[2][n]), d = folded(sum[3][n]);
        const Quad ab = Quad{a[0], b[0], a[1], b[1]} + Quad{a[2], b[2], a[3], b[3]}, cd = Quad{c[0], d[0], c[1], d[1]} + Quad{c[2], d[2], c[3], d[3]};
        const Quad dots = Quad{ab[0], ab[1], cd[0], cd[1]} + Quad{ab[2], ab[3], cd[2], cd[3]};
        UNROLL for (int m = 0; m < M; m++) {
          if (m0 + m < leftCount && n0 + n < rightCount) take(m0 + m, n0 + n, dots[m]);
        }
      }
    }
  }
}

}  // namespace
