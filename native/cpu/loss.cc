#include "shared/loss.h"

#include "cpu/kernels.h"
#include "cpu/threads.h"

constexpr int64_t CHUNK_ROWS = 4096;

void loss(Matrix outputs, const Targets& targets, Matrix gradient, Matrix summary) {
  const int64_t chunks = ceilDiv(outputs.rows, CHUNK_ROWS);
  LossTotals* partials = scratch<LossTotals>(Slot::partials, chunks);
  parallelRanges(outputs.rows, CHUNK_ROWS, [&](int64_t from, int64_t to) {
    LossTotals totals{};
    for (int64_t r = from; r < to; r++) lossRow(outputs, targets, r, gradient, totals);
    partials[from / CHUNK_ROWS] = totals;
  });

  const auto total = [&](double LossTotals::*field) {
    double sum = 0;
    for (int64_t i = 0; i < chunks; i++) sum += partials[i].*field;
    return sum;
  };
  summary.data[0] = total(&LossTotals::loss) * targets.share;
  summary.data[1] = total(&LossTotals::truePositives);
  summary.data[2] = total(&LossTotals::falsePositives);
  summary.data[3] = total(&LossTotals::falseNegatives);
}
