// Binds the kernels that are written once for both addons. The file that includes this has declared `launch`.
#pragma once
#include "shared/arguments.h"
#include "shared/kernels/attention.h"
#include "shared/kernels/summary.h"
#include "shared/kernels/weigh.h"
#include "shared/portable_general.h"
#include "shared/portable_links.h"
#include "shared/portable_molecules.h"

namespace {

void pointwise(Argument args) {
  const Matrix result = args["result"].matrix(), table = args["table"].matrix();
  const int64_t first = args["first"].integer(), count = args["count"].integer();
  const int32_t* ids = args["ids"].optionalIndices(count, table.rows);
  require(table.columns == result.columns && first >= 0 && first + count <= result.rows && (ids || count <= table.rows), "rows of the wrong shape");
  const Argument map = args["map"];
  const Thinning thinning(map.activation(result.rows));
  if (map["elu"].flag()) launch(count, result.columns, Pointwise<true>{table, ids, map["scale"].single(), thinning, result, first});
  else launch(count, result.columns, Pointwise<false>{table, ids, map["scale"].single(), thinning, result, first});
}

void pointwiseGradient(Argument args) {
  const Matrix gradient = args["gradient"].matrix(), result = args["result"].matrix();
  require(result.columns == gradient.columns && result.rows <= gradient.rows, "rows of the wrong shape");
  const Thinning thinning(args["map"].activation(result.rows));
  const Matrix output = args["output"].matrixLike(gradient);
  const float scale = args["map"]["scale"].single();
  if (output.data) launch(result.rows, result.columns, PointwiseGradient<true>{gradient, output, scale, thinning, result});
  else launch(result.rows, result.columns, PointwiseGradient<false>{gradient, output, scale, thinning, result});
}

void copyColumns(Argument args) {
  const Matrix source = args["source"].matrix(), result = args["result"].matrix();
  const int64_t from = args["from"].integer(), to = args["to"].integer(), width = args["width"].integer();
  require(from >= 0 && to >= 0 && to + width <= result.columns, "columns that a matrix lacks");
  require(!source.data || (source.rows >= result.rows && from + width <= source.columns), "columns that a matrix lacks");
  launch(result.rows, width, CopyColumns{source, result, from, to});
}

void weighEdges(Argument args) {
  const Edges edges = args["edges"].edges();
  const bool loops = args["loops"].flag();
  const int64_t sourceCount = args["edges"]["sourceCount"].integer();
  // Only norms and loops take the sources to be of the destinations' type.
  const int64_t rows = loops || args["norms"] ? sourceCount : edges.destinations, nodes = args["ids"] ? 0 : rows;
  const int64_t total = args["edges"]["sources"].length() + (loops ? edges.destinations : 0);
  require(edges.destinations <= rows && total <= INT32_MAX, "edges that are not a block's");
  const Argument result = args["result"];
  const int64_t known = smaller(args["degrees"].length(), args["norms"] ? args["norms"].length() : INT64_MAX);
  launch(edges.destinations + 1, 1,
         WeighEdges{edges, args["ids"].optionalIndices(rows, known), args["degrees"].floats(nodes), args["norms"].optionalFloats(nodes),
                    args["scale"].single(), loops, result["offsets"].integers(edges.destinations + 1), result["sources"].integers(total),
                    result["weights"].floats(total)});
}

Edges readReversed(Argument args, int64_t sourceCount, int64_t destinations) {
  const Edges reversed = args["reversed"].edges(destinations);
  require(reversed.destinations == sourceCount, "edges to other rows than its result's");
  return reversed;
}

Attention readAttention(Argument args) {
  const Edges edges = args["edges"].edges();
  const Matrix values = args["values"].matrix(), sourceScores = args["sourceScores"].matrix();
  const int64_t heads = sourceScores.columns, count = edges.destinations;
  require(heads > 0 && values.columns % heads == 0, "values that are not whole heads");
  require(values.rows == args["edges"]["sourceCount"].integer() && sourceScores.rows == values.rows, "edges from rows that its table lacks");
  return {values, sourceScores, args["destinationScores"].matrix(count, heads), args["output"].matrix(count, values.columns),
          args["logSums"].matrix(count, heads), edges, Thinning(args.activation(larger(values.rows, count)))};
}

void attend(Argument args) {
  const Attention attention = readAttention(args);
  launch(attention.logSums.rows, attention.logSums.columns, Attend{attention});
}

void attendGradient(Argument args) {
  const Attention own = readAttention(args);
  const AttentionGradient shared{own, args["gradient"].matrixLike(own.output), args["expected"].matrixLike(own.logSums),
                                 args["ofValues"].matrixLike(own.values), args["ofSourceScores"].matrixLike(own.sourceScores),
                                 args["ofDestinationScores"].matrixLike(own.logSums)};
  launch(own.logSums.rows, own.logSums.columns, AttendToDestinations{shared});
  launch(own.values.rows, own.logSums.columns, AttendToSources{shared, readReversed(args, own.values.rows, own.logSums.rows)});
}

Summary readSummary(Argument args) {
  const Edges edges = args["edges"].edges();
  const Matrix sent = args["sent"].matrix();
  require(sent.rows == args["edges"]["sourceCount"].integer(), "edges from rows that its table lacks");
  return {sent, args["own"].matrix(edges.destinations, sent.columns), edges, args["ids"].optionalIndices(edges.destinations, args["degrees"].length()),
          args["degrees"].floats(args["ids"] ? 0 : edges.destinations), args["meanLogDegree"].matrix(1, 1).data};
}

void summarize(Argument args) {
  const Summary summary = readSummary(args);
  launch(summary.own.rows, summary.own.columns, Summarize{summary, args["result"].matrix(summary.own.rows, 12 * summary.own.columns)});
}

void summarizeGradient(Argument args) {
  const Summary summary = readSummary(args);
  const Matrix own = summary.own, sent = summary.sent;
  auto* handouts = reinterpret_cast<Handout*>(args["handouts"].matrix(own.rows, own.columns * sizeof(Handout) / 4).data);
  launch(own.rows, own.columns, SummaryToDestinations{summary, args["gradient"].matrix(own.rows, 12 * own.columns), args["ofOwn"].matrixLike(own), handouts});
  launch(sent.rows, sent.columns, SummaryToSources{sent, args["ofSent"].matrixLike(sent), readReversed(args, sent.rows, own.rows), handouts});
}

}  // namespace

void exportPortable(Napi::Object exports) {
  exportGeneralKernels(exports);
  exportLinkKernels(exports);
  exportMoleculeKernels(exports);
  define(exports, "pointwise", pointwise);
  define(exports, "pointwiseGradient", pointwiseGradient);
  define(exports, "copyColumns", copyColumns);
  define(exports, "weighEdges", weighEdges);
  define(exports, "attend", attend);
  define(exports, "attendGradient", attendGradient);
  define(exports, "summarize", summarize);
  define(exports, "summarizeGradient", summarizeGradient);
}
