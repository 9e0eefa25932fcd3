// Binds the kernels that any model is composed of, for portable.h: arithmetic, segments and norms.
#pragma once
#include "shared/arguments.h"
#include "shared/kernels/arithmetic.h"
#include "shared/kernels/optimize_rows.h"
#include "shared/kernels/segments.h"
#include "shared/kernels/standardize.h"

namespace {

template <typename Function>
void launchUnary(Argument args) {
  const Matrix values = args["values"].matrix();
  launch(values.rows, values.columns, Unary<Function>{values, args["gradient"].matrixLike(values), args["result"].matrixLike(values), args["parameter"].single()});
}

void unary(Argument args) {
  static const std::pair<const char*, void (*)(Argument)> FUNCTIONS[] = {
      {"leakyRelu", launchUnary<LeakyRelu>}, {"sigmoid", launchUnary<Sigmoid>}, {"tanh", launchUnary<Tanh>},  {"exp", launchUnary<Exp>},
      {"log1p", launchUnary<Log1p>},         {"gelu", launchUnary<Gelu>},       {"rsqrt", launchUnary<Rsqrt>}};
  const std::string wanted = args["name"].text();
  for (const auto& [name, run] : FUNCTIONS) {
    if (wanted == name) return run(args);
  }
  refuse("an unknown function");
}

void binary(Argument args) {
  const Matrix left = args["left"].matrix(), right = args["right"].matrix(), result = args["result"].matrixLike(left);
  require(right.columns > 0 && left.columns % right.columns == 0 && (right.rows == 1 || right.rows == left.rows), "operands that do not fit");
  const bool adds = args["adds"].flag();
  if (right.columns == left.columns) return launch(left.rows, left.columns, Binary<false>{left, right, result, adds});
  const int64_t groups = left.rows * right.columns, width = left.columns / right.columns;
  launch(groups, width, Binary<true>{{left.data, groups, width}, right, {result.data, groups, width}, adds});
}

void groupSums(Argument args) {
  const Matrix values = args["values"].matrix(), result = args["result"].matrix();
  require(result.rows == values.rows && result.columns > 0 && values.columns % result.columns == 0, "columns that are not whole groups");
  launch(result.rows, result.columns, GroupSums{values, args["factors"].matrixLike(values), result});
}

// The columns that one lane takes.
int32_t spanOf(Matrix rows) { return DEVICE_KERNELS ? 1 : larger(rows.columns, 1); }

void countUp(Argument args) {
  const int64_t count = args["offsets"].length();
  require(count <= INT32_MAX, "more edges than can have a row each");
  launch(count, 1, CountUp{args["offsets"].integers(count)});
}

// Edges that have one of `rows` each.
Edges readSegments(Argument args, Matrix rows) {
  const Edges edges = args["edges"].edges();
  require(rows.rows == args["edges"]["sources"].length(), "rows that are not one for each edge");
  require(DEVICE_KERNELS || (edges.offsets[0] == 0 && edges.offsets[edges.destinations] == rows.rows), "edges that no destination has");
  return edges;
}

void sumSegments(Argument args) {
  const Matrix rows = args["rows"].matrix(), result = args["result"].matrix();
  const Edges edges = readSegments(args, rows);
  require(result.columns == rows.columns && result.rows >= edges.destinations, "rows of the wrong shape");
  launch(result.rows, rows.columns / spanOf(rows), SumSegments{{edges, rows, result, spanOf(rows)}});
}

void spreadSegments(Argument args) {
  const Matrix rows = args["rows"].matrix(), result = args["result"].matrix();
  const Edges edges = readSegments(args, result);
  require(result.columns == rows.columns && rows.rows >= edges.destinations, "rows of the wrong shape");
  launch(edges.destinations, rows.columns / spanOf(rows), SpreadSegments{{edges, rows, result, spanOf(rows)}});
}

void segmentSoftmax(Argument args) {
  const Matrix rows = args["rows"].matrix();
  const Edges edges = readSegments(args, rows);
  launch(edges.destinations, rows.columns, SegmentSoftmax{edges, rows, args["result"].matrixLike(rows)});
}

void segmentSoftmaxGradient(Argument args) {
  const Matrix rows = args["rows"].matrix();
  const Edges edges = readSegments(args, rows);
  launch(edges.destinations, rows.columns, SegmentSoftmaxGradient{edges, rows, args["gradient"].matrixLike(rows), args["result"].matrixLike(rows)});
}

void dropEdges(Argument args) {
  const Matrix rows = args["rows"].matrix();
  const Edges edges = readSegments(args, rows);
  const Thinning thinning(args.activation(larger(args["edges"]["sourceCount"].integer(), edges.destinations)));
  launch(edges.destinations, rows.columns, DropEdges{edges, thinning, rows, args["result"].matrixLike(rows)});
}

Chunks readChunks(Argument args, Matrix rows) { return {args["partials"].matrix(ceilDiv(rows.rows, CHUNK_ROWS), 2 * rows.columns), spanOf(rows)}; }

void moments(Argument args) {
  const Matrix rows = args["rows"].matrix();
  const bool byRow = args["byRow"].flag();
  const Matrix mean = args["mean"].matrix(1, byRow ? rows.rows : rows.columns), variance = args["variance"].matrixLike(mean);
  if (byRow) return launch(rows.rows, 1, RowMoments{rows, mean, variance});
  const Chunks chunks = readChunks(args, rows);
  launch(chunks.partials.rows, rows.columns / chunks.span, ChunkMoments{chunks, rows});
  launch(1, rows.columns, FoldMoments{chunks.partials, mean, variance, rows.rows});
}

template <bool ByRow>
Standardization<ByRow> readStandardization(Argument args) {
  const Matrix rows = args["rows"].matrix();
  const auto vector = [&](const char* name, int64_t length) { return args[name].matrix(1, length).data; };
  const int64_t count = ByRow ? rows.rows : rows.columns;
  return {rows, vector("mean", count), vector("inverse", count), vector("weight", rows.columns), vector("bias", rows.columns)};
}

void standardize(Argument args) {
  const Matrix result = args["result"].matrixLike(args["rows"].matrix());
  const Thinning thinning(args["activation"].activation(result.rows));
  if (args["byRow"].flag()) launch(result.rows, result.columns, Standardize<true>{readStandardization<true>(args), thinning, result});
  else launch(result.rows, result.columns, Standardize<false>{readStandardization<false>(args), thinning, result});
}

void standardizeGradient(Argument args) {
  const Matrix rows = args["rows"].matrix(), gradient = args["gradient"].matrixLike(rows), ofRows = args["ofRows"].matrixLike(rows);
  const Matrix ofWeight = args["ofWeight"].matrix(1, rows.columns), ofBias = args["ofBias"].matrixLike(ofWeight);
  const Chunks chunks = readChunks(args, rows);
  const bool byRow = args["byRow"].flag();
  const int64_t lanes = rows.columns / chunks.span;
  if (byRow) launch(chunks.partials.rows, lanes, ChunkGradients<true>{chunks, readStandardization<true>(args), gradient});
  else launch(chunks.partials.rows, lanes, ChunkGradients<false>{chunks, readStandardization<false>(args), gradient});
  launch(2, rows.columns, FoldGradients{chunks.partials, ofWeight, ofBias});
  const float share = args["measured"].flag() ? 1.0f / larger(byRow ? rows.columns : rows.rows, 1) : 0;
  if (byRow) launch(rows.rows, 1, LayerNormGradient{readStandardization<true>(args), gradient, ofRows, share});
  else launch(rows.rows, rows.columns, BatchNormGradient{readStandardization<false>(args), gradient, ofWeight, ofBias, ofRows, share});
}

void optimizeRows(Argument args) {
  const Matrix weights = args["weights"].matrix();
  const int64_t count = args["rows"].length(), width = weights.columns;
  const OptimizerStep step = args.optimizerStep(weights, count);
  const int32_t* rows = args["rows"].indices(count, weights.rows);
  const float coupledDecay = args["decay"]["coupledDecay"].single(), shrink = args["decay"]["shrink"].single();
  if (step.first) launch(count, width, OptimizeRows<true>{step, rows, width, coupledDecay, shrink});
  else launch(count, width, OptimizeRows<false>{step, rows, width, coupledDecay, shrink});
}

void exportGeneralKernels(Napi::Object exports) {
  define(exports, "optimizeRows", optimizeRows);
  define(exports, "unary", unary);
  define(exports, "binary", binary);
  define(exports, "groupSums", groupSums);
  define(exports, "countUp", countUp);
  define(exports, "sumSegments", sumSegments);
  define(exports, "spreadSegments", spreadSegments);
  define(exports, "segmentSoftmax", segmentSoftmax);
  define(exports, "segmentSoftmaxGradient", segmentSoftmaxGradient);
  define(exports, "dropEdges", dropEdges);
  define(exports, "moments", moments);
  define(exports, "standardize", standardize);
  define(exports, "standardizeGradient", standardizeGradient);
}

}  // namespace
