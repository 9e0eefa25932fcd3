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
INLINE void smallTile(Left left, Right right, Result result, int64_t first, int64_t column, int64_t depth, float scale) {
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
    UNROLL for (int v = 0; v < V; v++) store(row + v * LANES, Add ? load(row + v * LANES) + scale * sum[m][v] : scale * sum[m][v]);
  }
}

// result [rows, columns] = scale · left [rows, depth] · right [depth, columns], or with Add that much more.
template <bool Add, typename Right, typename Result>
__attribute__((noinline)) void smallProduct(Left left, Right right, Result result, int64_t rows, int64_t columns, int64_t depth, float scale = 1) {
  // Even runs: a last one of two rows would wait on its own sums.
  const int64_t run = rows <= REGISTER_ROWS ? rows : rows <= 8 ? 4 : rows <= 10 || (rows > 12 && rows <= 15) ? 5 : REGISTER_ROWS;
  for (int64_t column = 0; column < columns; column += 2 * LANES) {
    for (int64_t first = 0; first < rows; first += run) {
      const auto tile = [&](auto size) __attribute__((always_inline)) {
        if (columns - column > LANES) smallTile<Add, size.value, 2>(left, right, result, first, column, depth, scale);
        else smallTile<Add, size.value, 1>(left, right, result, first, column, depth, scale);
      };
      withConstant<REGISTER_ROWS>(smaller(run, rows - first), tile);
    }
  }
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
      float lanes[M * N][LANES];
      UNROLL for (int i = 0; i < M * N; i++) store(lanes[i], sum[i / N][i % N]);
      for (int i = 0; i < M * N; i++) {
        UNROLL for (int half = LANES / 2; half > 0; half /= 2) {
          UNROLL for (int lane = 0; lane < half; lane++) lanes[i][lane] += lanes[i][lane + half];
        }
        if (m0 + i / N < leftCount && n0 + i % N < rightCount) take(m0 + i / N, n0 + i % N, lanes[i][0]);
      }
    }
  }
}

}  // namespace
