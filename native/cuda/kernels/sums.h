// Reductions. Each thread sums values that the shapes alone decide, so a result never varies between runs.
#pragma once
#include "shared/loss.h"

// Row r of the result is the sum of the rth run of `run` rows.
struct SumRuns {
  Matrix values, result;
  int64_t run;

  INLINE void operator()(int64_t r, int64_t c) const {
    float sum = 0, lost = 0;
    // Compensated, since most GPUs are slow at doubles. An infinity would turn the correction into NaN.
    for (int64_t i = r * run, end = smaller(i + run, values.rows); i < end; i++) {
      const float value = values.row(i)[c] - lost, next = sum + value;
      lost = next - next == 0 ? (next - sum) - value : 0;
      sum = next;
    }
    result.row(r)[c] = sum;
  }
};

// sums[i] += the squares of every `stride`th value from the ith.
struct AddSquares {
  Matrix values;
  double* sums;
  int64_t stride;

  INLINE void operator()(int64_t i, int64_t) const {
    double sum = sums[i];
    for (int64_t at = i; at < values.size(); at += stride) sum += static_cast<double>(values.data[at]) * values.data[at];
    sums[i] = sum;
  }
};

// Leaves the total of `count` sums in the first `stride` of them.
struct FoldSums {
  double* sums;
  int64_t count, stride;

  INLINE void operator()(int64_t i, int64_t) const {
    double sum = 0;
    for (int64_t at = i; at < count; at += stride) sum += sums[at];
    sums[i] = sum;
  }
};

struct Loss {
  Matrix outputs;
  Targets targets;
  // `summaries` has a row for each of the outputs'.
  Matrix gradient, summaries;

  INLINE void operator()(int64_t r, int64_t) const {
    LossTotals totals{};
    lossRow(outputs, targets, r, gradient, totals);
    float* summary = summaries.row(r);
    summary[0] = totals.loss * targets.share;
    summary[1] = totals.truePositives;
    summary[2] = totals.falsePositives;
    summary[3] = totals.falseNegatives;
  }
};
