// Binds the portable kernels that molecule models use.
#pragma once
#include "shared/arguments.h"
#include "shared/kernels/edge_attention.h"
#include "shared/kernels/largest.h"
#include "shared/kernels/normalize.h"

namespace {

// Calls run(the normalisation), in the form for a radial network's 32 units where it is one.
template <typename Run>
void withNormalization(Argument args, const Run& run) {
  const Matrix rows = args["rows"].matrix(), scale = args["scale"].matrix(), shift = args["shift"].matrixLike(scale);
  const int32_t components = args["components"].integer();
  require(scale.rows == 1 && components >= 0 && rows.columns == larger(components, 1) * scale.columns, "rows of the wrong width");
  if (components == 0 && rows.columns == 32) run(Normalization<32>{rows, scale, shift, 0});
  else run(Normalization<0>{rows, scale, shift, components});
}

template <int Plain>
void normalizeRows(Argument args, const Normalization<Plain>& layer) {
  launch(layer.rows.rows, 1, Normalize<Plain>{layer, args["result"].matrixLike(layer.rows)});
}

template <int Plain>
void normalizeBack(Argument args, const Normalization<Plain>& layer) {
  const Matrix rows = layer.rows, ofScale = args["ofScale"].matrix(rows.rows, layer.scale.columns);
  launch(rows.rows, 1, NormalizeGradient<Plain>{layer, args["gradient"].matrixLike(rows), args["ofRows"].matrixLike(rows), ofScale, args["ofShift"].matrixLike(ofScale)});
}

void normalize(Argument args) {
  withNormalization(args, [&](const auto& layer) { normalizeRows(args, layer); });
}

void normalizeGradient(Argument args) {
  withNormalization(args, [&](const auto& layer) { normalizeBack(args, layer); });
}

std::vector<Matrix> matricesOf(Argument list) {
  return list.each([](Argument item) { return item.matrix(); });
}

EdgeAttention readEdgeAttention(Argument args) {
  const auto messages = matricesOf(args["messages"]), queries = matricesOf(args["queries"]);
  require(!queries.empty() && queries.size() <= messages.size() && messages.size() <= EdgeAttention::MOST_DEGREES, "too many degrees, or too few");
  EdgeAttention own{{}, {}, static_cast<int32_t>(messages.size()), static_cast<int32_t>(queries.size()), static_cast<int32_t>(queries[0].columns),
                    args["incoming"].edges(messages[0].rows), args["shares"].matrix()};
  require(own.shares.columns > 0 && own.width % own.shares.columns == 0, "values that are not whole heads");
  own.channels = own.width / own.shares.columns;
  for (int32_t l = 0; l < own.degrees; l++) {
    own.messages[l] = messages[l];
    require(messages[l].rows == own.shares.rows && messages[l].columns == (2 * l + 1) * own.width * (l < own.keyed ? 2 : 1), "messages of the wrong shape");
    if (l >= own.keyed) continue;
    own.queries[l] = queries[l];
    require(queries[l].rows == own.incoming.destinations * (2 * l + 1) && queries[l].columns == own.width, "queries of the wrong shape");
  }
  return own;
}

void attendToEdges(Argument args) {
  const EdgeAttention own = readEdgeAttention(args);
  const int64_t nodes = own.incoming.destinations;
  launch(nodes, own.shares.columns, AttendToEdges{own, args["result"].matrix(nodes, own.degrees * own.degrees * own.width)});
}

void attendToEdgesGradient(Argument args) {
  const EdgeAttention own = readEdgeAttention(args);
  const Matrix output = args["output"].matrix(own.incoming.destinations, own.degrees * own.degrees * own.width);
  AttendToEdgesGradient kernel{own, output, args["gradient"].matrixLike(output), {}, {}};
  const auto results = matricesOf(args["results"]);
  require(static_cast<int32_t>(results.size()) == own.degrees + own.keyed, "results of the wrong shape");
  for (int32_t i = 0; i < own.degrees + own.keyed; i++) {
    const bool message = i < own.degrees;
    const Matrix like = message ? own.messages[i] : own.queries[i - own.degrees];
    require(results[i].rows == like.rows && results[i].columns == like.columns, "results of the wrong shape");
    (message ? kernel.ofMessages[i] : kernel.ofQueries[i - own.degrees]) = results[i];
  }
  launch(output.rows, own.shares.columns, kernel);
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
