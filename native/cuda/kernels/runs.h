// Linear maps with a small weight for each run of rows, all runs in one launch.
#pragma once
#include "shared/operands.h"

struct RowRuns {
  static constexpr int MOST_RUNS = 32;
  int32_t count;
  int64_t starts[MOST_RUNS + 1];
};

// result = rows · weightᵀ + bias, or with `back` rows · weight. A thread has one column of a tile of rows.
struct MapRuns {
  static constexpr int TILE = 8;
  RowRuns runs;
  int64_t firstTile[RowRuns::MOST_RUNS + 1];
  const float *weights[RowRuns::MOST_RUNS], *biases[RowRuns::MOST_RUNS];
  Matrix rows, result;
  bool back, relu;

  INLINE void operator()(int64_t tile, int32_t column) const {
    int32_t run = 0;
    while (tile >= firstTile[run + 1]) run++;
    const int64_t first = runs.starts[run] + (tile - firstTile[run]) * TILE;
    const int32_t count = smaller(TILE, runs.starts[run + 1] - first), depth = rows.columns, step = back ? result.columns : 1;
    const float *weight = weights[run] + (back ? column : int64_t{column} * depth), *values = rows.row(first);
    float sums[TILE] = {};
    for (int32_t k = 0; k < depth; k++, weight += step) {
      const float factor = *weight;
      for (int r = 0; r < TILE; r++) sums[r] += r < count ? factor * values[r * depth + k] : 0;
    }
    const float bias = biases[run] ? biases[run][column] : 0;
    for (int r = 0; r < TILE; r++) {
      const float value = sums[r] + bias;
      if (r < count) result.row(first + r)[column] = relu && value < 0 ? 0 : value;
    }
  }
};

// Each run is cut into `parts`. A row of `sums` has one part's gradientᵀ · rows, and then its gradient's column sums.
struct RunGradients {
  RowRuns runs;
  int32_t parts;
  Matrix gradient, rows, sums;

  INLINE void operator()(int64_t part, int32_t lane) const {
    const int32_t run = part / parts, width = rows.columns, weights = gradient.columns * width;
    const int64_t length = ceilDiv(runs.starts[run + 1] - runs.starts[run], parts);
    const int64_t begin = runs.starts[run] + part % parts * length, end = smaller(begin + length, runs.starts[run + 1]);
    float sum = 0;
    if (lane < weights) {
      const int32_t output = lane / width, input = lane % width;
      for (int64_t r = begin; r < end; r++) sum += gradient.row(r)[output] * rows.row(r)[input];
    } else {
      for (int64_t r = begin; r < end; r++) sum += gradient.row(r)[lane - weights];
    }
    sums.row(part)[lane] = sum;
  }
};
