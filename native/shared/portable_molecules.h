// Binds the portable kernels that molecule models use.
#pragma once
#include "shared/arguments.h"
#include "shared/kernels/edge_attention.h"
#include "shared/kernels/largest.h"
#include "shared/kernels/normalize.h"

namespace {

// The listed matrices' values, cut into rows of `channels`.
std::vector<Matrix> byRun(Argument list, int64_t channels) {
  std::vector<Matrix> rows;
  for (const Matrix values : list.each([](Argument item) { return item.matrix(); })) {
    require(channels > 0 && values.size() % channels == 0, "rows of the wrong width");
    for (int64_t at = 0; at < values.size(); at += channels) rows.push_back({values.data + at, 1, channels});
  }
  return rows;
}

// Runs of `count` rows each. With `vectors`, those of run l have 2l + 1 components.
struct NormalizedRuns {
  Matrix rows;
  std::vector<Matrix> scales, shifts;
  bool vectors;
  int64_t runs, count;

  explicit NormalizedRuns(Argument args)
      : rows(args["rows"].matrix()), scales(byRun(args["scales"], rows.columns)), shifts(byRun(args["shifts"], rows.columns)), vectors(args["vectors"].flag()), runs(scales.size()) {
    require(runs > 0 && runs <= EachRun<Normalize<0>>::MOST_RUNS && shifts.size() == scales.size(), "too many runs, or none");
    count = rows.rows / (vectors ? runs * runs : runs);
    require(rows.rows == count * (vectors ? runs * runs : runs), "rows that are not whole runs");
  }

  // A radial network's 32 units have a form of their own.
  bool isRadial() const { return !vectors && rows.columns == 32; }

  // Of a matrix that is laid out as the rows are.
  Matrix runOf(Matrix whole, int64_t l) const { return {whole.row(count * (vectors ? l * l : l)), count, whole.columns * (vectors ? 2 * l + 1 : 1)}; }

  template <int Plain>
  Normalization<Plain> layer(int32_t l) const {
    return {runOf(rows, l), scales[l], shifts[l], vectors ? 2 * l + 1 : 0};
  }
};

template <int Plain>
void normalizeRuns(Argument args, const NormalizedRuns& op) {
  const Matrix result = args["result"].matrixLike(op.rows);
  EachRun<Normalize<Plain>> kernel{op.count, {}};
  for (int32_t l = 0; l < op.runs; l++) kernel.runs[l] = {op.layer<Plain>(l), op.runOf(result, l)};
  launch(op.runs * op.count, 1, kernel);
}

template <int Plain>
void normalizeRunsBack(Argument args, const NormalizedRuns& op) {
  const Matrix gradient = args["gradient"].matrixLike(op.rows), ofRows = args["ofRows"].matrixLike(op.rows);
  const Matrix parts = args["parts"].matrix(2 * op.runs * op.count, op.rows.columns);
  const auto partsOf = [&](int64_t run) { return Matrix{parts.row(run * op.count), op.count, parts.columns}; };
  EachRun<NormalizeGradient<Plain>> kernel{op.count, {}};
  for (int32_t l = 0; l < op.runs; l++) kernel.runs[l] = {op.layer<Plain>(l), op.runOf(gradient, l), op.runOf(ofRows, l), partsOf(l), partsOf(op.runs + l)};
  launch(op.runs * op.count, 1, kernel);
}

void normalize(Argument args) {
  const NormalizedRuns op(args);
  if (op.isRadial()) normalizeRuns<32>(args, op);
  else normalizeRuns<0>(args, op);
}

void normalizeGradient(Argument args) {
  const NormalizedRuns op(args);
  if (op.isRadial()) normalizeRunsBack<32>(args, op);
  else normalizeRunsBack<0>(args, op);
}

EdgeAttention readEdgeAttention(Argument args) {
  const int64_t degrees = args["degrees"].integer(), keyed = args["keyed"].integer();
  require(keyed > 0 && keyed <= degrees && degrees <= EdgeAttention::MOST_DEGREES, "too many degrees, or too few");
  const Matrix messages = args["messages"].matrix(), queries = args["queries"].matrix(), shares = args["shares"].matrix();
  const Edges incoming = args["incoming"].edges(shares.rows);
  const int64_t width = queries.columns;
  require(shares.columns > 0 && width % shares.columns == 0, "values that are not whole heads");
  require(messages.size() == shares.rows * (degrees * degrees + keyed * keyed) * width, "messages of the wrong shape");
  require(queries.rows == incoming.destinations * keyed * keyed, "queries of the wrong shape");
  return {messages, queries, static_cast<int32_t>(degrees), static_cast<int32_t>(keyed), static_cast<int32_t>(width), incoming, shares, static_cast<int32_t>(width / shares.columns)};
}

void attendToEdges(Argument args) {
  const EdgeAttention op = readEdgeAttention(args);
  const int64_t atoms = op.incoming.destinations;
  launch(atoms, op.shares.columns, AttendToEdges{op, args["result"].matrix(atoms * op.degrees * op.degrees, op.width)});
}

void attendToEdgesGradient(Argument args) {
  const EdgeAttention op = readEdgeAttention(args);
  const int64_t atoms = op.incoming.destinations;
  const Matrix output = args["output"].matrix(atoms * op.degrees * op.degrees, op.width);
  launch(atoms, op.shares.columns,
         AttendToEdgesGradient{op, output, args["gradient"].matrixLike(output), args["ofMessages"].matrixLike(op.messages), args["ofQueries"].matrixLike(op.queries)});
}

void largest(Argument args) {
  const Matrix rows = args["rows"].matrix();
  const int64_t runs = args["starts"].length() - 1;
  require(args["starts"].risesTo(rows.rows), "offsets that fall, or that leave their array");
  const Matrix gradient = args["gradient"].matrix(runs, rows.columns);
  launch(runs, rows.columns, Largest{rows, gradient, args["result"].matrix(gradient.data ? rows.rows : runs, rows.columns), args["starts"].integers(runs + 1)});
}

void exportMoleculeKernels(Napi::Object exports) {
  define(exports, "normalize", normalize);
  define(exports, "normalizeGradient", normalizeGradient);
  define(exports, "attendToEdges", attendToEdges);
  define(exports, "attendToEdgesGradient", attendToEdgesGradient);
  define(exports, "largest", largest);
}

}  // namespace
