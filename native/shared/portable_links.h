// Binds the link tasks' kernels, for portable.h.
#pragma once
#include "shared/arguments.h"
#include "shared/kernels/contrast.h"

namespace {

void unitRows(Argument args) {
  const Matrix rows = args["rows"].matrix();
  launch(rows.rows, 1, UnitRows{rows, args["gradient"].matrixLike(rows), args["result"].matrixLike(rows)});
}

void pairDots(Argument args) {
  const Matrix left = args["left"].matrix(), right = args["right"].matrix();
  const int64_t count = args["leftIds"].length();
  require(left.columns == right.columns, "rows of two widths");
  launch(count, 1, PairDots{left, right, args["result"].matrix(count, 1), args["leftIds"].indices(count, left.rows), args["rightIds"].indices(count, right.rows)});
}

void pairDotsGradient(Argument args) {
  const Matrix other = args["other"].matrix();
  const int64_t count = args["otherIds"].length();
  const Edges pairs = args["pairs"].edges(count);
  launch(pairs.destinations, 1,
         PairDotsGradient{other, args["gradient"].matrix(count, 1), args["result"].matrix(pairs.destinations, other.columns), args["otherIds"].indices(count, other.rows), pairs});
}

void logSums(Argument args) {
  const Matrix scores = args["scores"].matrix();
  const Edges masked = args["masked"].edges(scores.columns);
  require(masked.destinations == scores.rows, "a mask of other rows");
  launch(scores.rows, 1, LogSums{scores, args["shares"].matrixLike(scores), args["sums"].matrix(scores.rows, 1), masked});
}

void exportLinkKernels(Napi::Object exports) {
  define(exports, "unitRows", unitRows);
  define(exports, "pairDots", pairDots);
  define(exports, "pairDotsGradient", pairDotsGradient);
  define(exports, "logSums", logSums);
}

}  // namespace
