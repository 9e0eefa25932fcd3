#include <algorithm>
#include <cmath>

#include "cpu/kernels.h"
#include "cpu/threads.h"

namespace {

constexpr int64_t CHUNK_ROWS = 256;

struct Totals {
  double loss, truePositives, falsePositives, falseNegatives;
};

void crossEntropyRow(const float* logits, int64_t width, int32_t label, float share, float* gradient, Totals& totals) {
  if (label < 0 || label >= width) {
    std::fill_n(gradient, width, 0.0f);
    return;
  }
  const float* top = std::max_element(logits, logits + width);
  float sum = 0;
  for (int64_t c = 0; c < width; c++) sum += gradient[c] = std::exp(logits[c] - *top);
  for (int64_t c = 0; c < width; c++) gradient[c] *= share / sum;
  gradient[label] -= share;
  totals.loss += std::log(sum) + (*top - logits[label]);
  const bool right = top - logits == label;
  totals.truePositives += right;
  totals.falsePositives += !right;
  totals.falseNegatives += !right;
}

// Each of these returns the cell's derivative.
float binaryCrossEntropyCell(float logit, float target, Totals& totals) {
  const float small = std::exp(-std::fabs(logit));
  totals.loss += std::max(logit, 0.0f) - logit * target + std::log1p(small);
  totals.truePositives += logit > 0 && target > 0.5f;
  totals.falsePositives += logit > 0 && target <= 0.5f;
  totals.falseNegatives += logit <= 0 && target > 0.5f;
  return (logit > 0 ? 1 : small) / (1 + small) - target;
}

float squaredCell(float output, float target, Totals& totals) {
  const double error = output - target;
  totals.loss += error * error;
  return 2 * error;
}

}  // namespace

void loss(Matrix outputs, const Targets& targets, Matrix gradient, Matrix summary) {
  const int64_t width = outputs.columns, chunks = (outputs.rows + CHUNK_ROWS - 1) / CHUNK_ROWS;
  const float share = targets.share;
  Totals* partials = scratch<Totals>(Slot::partials, chunks);
  parallelRanges(outputs.rows, CHUNK_ROWS, [&](int64_t from, int64_t to) {
    Totals totals{};
    if (targets.kind == LossKind::crossEntropy) {
      for (int64_t r = from; r < to; r++) {
        crossEntropyRow(outputs.row(r), width, targets.classes[r], share, gradient.row(r), totals);
      }
    } else {
      const auto cell = targets.kind == LossKind::squared ? squaredCell : binaryCrossEntropyCell;
      for (int64_t i = from * width; i < to * width; i++) {
        gradient.data[i] = std::isnan(targets.values[i]) ? 0 : share * cell(outputs.data[i], targets.values[i], totals);
      }
    }
    partials[from / CHUNK_ROWS] = totals;
  });

  const auto total = [&](double Totals::*field) {
    double sum = 0;
    for (int64_t i = 0; i < chunks; i++) sum += partials[i].*field;
    return sum;
  };
  summary.data[0] = total(&Totals::loss) * targets.share;
  summary.data[1] = total(&Totals::truePositives);
  summary.data[2] = total(&Totals::falsePositives);
  summary.data[3] = total(&Totals::falseNegatives);
}
