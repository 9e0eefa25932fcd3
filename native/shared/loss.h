// The losses, a row at a time.
#pragma once
#include <cmath>

#include "shared/operands.h"

struct LossTotals {
  double loss, truePositives, falsePositives, falseNegatives;
};

INLINE void crossEntropyRow(const float* logits, int64_t width, int32_t label, const float* weights, float share, float* gradient, LossTotals& totals) {
  if (label < 0 || label >= width) {
    for (int64_t c = 0; c < width; c++) gradient[c] = 0;
    return;
  }
  const float weight = weights ? weights[label] : 1;
  share *= weight;
  int64_t best = 0;
  float top = logits[0], sum = 0;
  for (int64_t c = 1; c < width; c++) {
    if (logits[c] > top) top = logits[best = c];
  }
  for (int64_t c = 0; c < width; c++) sum += gradient[c] = expf(logits[c] - top);
  for (int64_t c = 0; c < width; c++) gradient[c] *= share / sum;
  gradient[label] -= share;
  totals.loss += weight * (logf(sum) + (top - logits[label]));
  totals.truePositives += best == label;
  totals.falsePositives += best != label;
  totals.falseNegatives += best != label;
}

// Each of these returns the cell's derivative.
INLINE float binaryCrossEntropyCell(float logit, float target, LossTotals& totals) {
  const float small = expf(-fabsf(logit));
  totals.loss += (logit < 0 ? 0 : logit) - logit * target + log1pf(small);
  totals.truePositives += logit > 0 && target > 0.5f;
  totals.falsePositives += logit > 0 && target <= 0.5f;
  totals.falseNegatives += logit <= 0 && target > 0.5f;
  return (logit > 0 ? 1 : small) / (1 + small) - target;
}

INLINE float squaredCell(float output, float target, LossTotals& totals) {
  const double error = output - target;
  totals.loss += error * error;
  return 2 * error;
}

INLINE float absoluteCell(float output, float target, LossTotals& totals) {
  totals.loss += fabsf(output - target);
  return (output > target) - (output < target);
}

// As `tweedie` in src/engine/tensor/scalar.ts, which explains it.
INLINE float tweedieCell(float output, float target, LossTotals& totals) {
  const double reach = 9.210340371976184;  // ln 10,000
  const double highest = (target > 1 ? log(double{target}) : 0) + reach;
  const double lowest = target > 0 ? log(double{target}) - reach : output;
  const double held = output > highest ? highest : output < lowest ? lowest : output;
  const double root = exp(held / 2), pull = target > 0 ? target / root : 0;
  const double slope = 2 * (root - pull);
  totals.loss += 4 * (root + pull - 2 * sqrt(double{target})) + slope * (output - held);
  return slope;
}

// Writes row r of the gradient, and adds to the totals the row's loss before its share is applied.
INLINE void lossRow(Matrix outputs, const Targets& targets, int64_t r, Matrix gradient, LossTotals& totals) {
  const int64_t width = outputs.columns;
  const float share = targets.share;
  if (targets.kind == LossKind::crossEntropy) return crossEntropyRow(outputs.row(r), width, targets.classes[r], targets.weights, share, gradient.row(r), totals);
  for (int64_t i = r * width; i < (r + 1) * width; i++) {
    const float output = outputs.data[i], target = targets.values[i];
    if (target != target) gradient.data[i] = 0;
    else if (targets.kind == LossKind::squared) gradient.data[i] = share * squaredCell(output, target, totals);
    else if (targets.kind == LossKind::absolute) gradient.data[i] = share * absoluteCell(output, target, totals);
    else if (targets.kind == LossKind::tweedie) gradient.data[i] = share * tweedieCell(output, target, totals);
    else gradient.data[i] = share * binaryCrossEntropyCell(output, target, totals);
  }
}
