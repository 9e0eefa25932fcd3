// Binds the linear maps over runs of rows.
#include "cuda/kernels/runs.h"

#include "cuda/exports.h"
#include "cuda/launch.h"

namespace {

RowRuns readRuns(Argument args, int64_t rows) {
  const auto starts = args["starts"].each([](Argument item) { return item.integer(); });
  require(starts.size() > 1 && starts.size() <= RowRuns::MOST_RUNS + 1, "too many runs, or none");
  RowRuns runs{static_cast<int32_t>(starts.size()) - 1, {}};
  for (int32_t i = 0; i <= runs.count; i++) {
    require(starts[i] >= (i ? starts[i - 1] : 0) && starts[i] <= rows, "offsets that fall, or that leave their array");
    runs.starts[i] = starts[i];
  }
  return runs;
}

void mapRuns(Argument args) {
  const Matrix rows = args["rows"].matrix(), result = args["result"].matrix();
  MapRuns op{readRuns(args, smaller(rows.rows, result.rows)), {}, {}, {}, rows, result, args["back"].flag(), args["relu"].flag()};
  const int64_t outputs = op.back ? rows.columns : result.columns, inputs = op.back ? result.columns : rows.columns;
  const auto weights = args["weights"].each([&](Argument item) { return item.matrix(outputs, inputs); });
  const auto biases = args["biases"].each([&](Argument item) { return item.matrix(1, result.columns); });
  require(static_cast<int32_t>(weights.size()) == op.runs.count && (biases.empty() || biases.size() == weights.size()), "a run without its weight or its bias");
  for (int32_t i = 0; i < op.runs.count; i++) {
    op.weights[i] = weights[i].data;
    op.biases[i] = biases.empty() ? nullptr : biases[i].data;
    op.firstTile[i + 1] = op.firstTile[i] + ceilDiv(op.runs.starts[i + 1] - op.runs.starts[i], MapRuns::TILE);
  }
  launch(op.firstTile[op.runs.count], result.columns, op);
}

void runGradients(Argument args) {
  const Matrix gradient = args["gradient"].matrix(), rows = args["rows"].matrix(), sums = args["sums"].matrix();
  const RowRuns runs = readRuns(args, args["rows"] ? smaller(gradient.rows, rows.rows) : gradient.rows);
  require(sums.rows > 0 && sums.rows % runs.count == 0 && sums.columns == gradient.columns * (rows.columns + 1), "sums of the wrong shape");
  launch(sums.rows, sums.columns, RunGradients{runs, static_cast<int32_t>(sums.rows / runs.count), gradient, rows, sums});
}

}  // namespace

void exportRuns(Napi::Object exports) {
  define(exports, "mapRuns", mapRuns);
  define(exports, "runGradients", runGradients);
}
