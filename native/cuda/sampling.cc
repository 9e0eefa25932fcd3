// The samplers' passes. Between a `count…` and its second pass, the caller reads the total and makes room.
#include "cuda/kernels/sampling.h"

#include "cuda/exports.h"
#include "cuda/kernels/exclusion.h"
#include "cuda/kernels/numbering.h"

namespace {

InEdges readInEdges(Argument args) {
  const int64_t count = args["destinations"].length();
  return {args["stored"].edges(INT32_MAX), args["destinations"].integers(count), count, static_cast<int32_t>(args["fanout"].integer())};
}

Drawn readDrawn(Argument drawn, const InEdges& edges) {
  const int64_t total = drawn["sources"].length();
  require(edges.stored.weights || !drawn["weights"], "room for weights that the graph lacks");
  return {drawn["offsets"].integers(edges.count + 1), drawn["sources"].integers(total), drawn["weights"].optionalFloats(total)};
}

void countNeighbors(Argument args) {
  const InEdges edges = readInEdges(args);
  int32_t* starts = args["starts"].integers(edges.count + 1);
  launch(edges.count + 1, 1, CountNeighbors{edges, starts});
  scan(starts, edges.count + 1);
}

void drawNeighbors(Argument args) {
  const InEdges edges = readInEdges(args);
  const Drawn drawn = readDrawn(args["drawn"], edges);
  if (edges.fanout > 0) {
    const float* peaks = edges.stored.weights ? args["peaks"].floats(edges.stored.destinations) : nullptr;
    double* times = edges.stored.weights ? args["times"].doubles(args["drawn"]["sources"].length()) : nullptr;
    launch(edges.count, 1, PickNeighbors{edges, static_cast<uint32_t>(args["key"].integer()), drawn, peaks, times});
  }
  launch(edges.count, SAMPLING_LANES, ReadNeighbors{edges, drawn});
}

Sift readSift(Argument args) {
  const InEdges edges = readInEdges(args);
  const Argument drift = args["drift"];
  Variates variates{static_cast<uint32_t>(args["key"].integer())};
  if (drift) variates = {variates.key, static_cast<uint32_t>(drift["next"].integer()), true, drift["cos"].single(), drift["sin"].single()};
  const float* scales = edges.stored.weights ? args["scales"].floats(edges.count) : nullptr;
  return {edges, variates, scales, args["starts"].integers((edges.count + 1) * SAMPLING_LANES), {}};
}

void countLabor(Argument args) {
  const Sift sift = readSift(args);
  const int64_t count = sift.edges.count;
  if (sift.scales) launch(count, 1, SolveScales{sift.edges, args["scales"].floats(count)});
  launch(count + 1, SAMPLING_LANES, sift);
  scan(sift.starts, (count + 1) * SAMPLING_LANES);
}

void drawLabor(Argument args) {
  Sift sift = readSift(args);
  sift.drawn = readDrawn(args["drawn"], sift.edges);
  require(!sift.scales || sift.drawn.weights, "no room for weights");
  launch(sift.edges.count + 1, SAMPLING_LANES, sift);
  if (sift.scales) launch(sift.edges.count, 1, NormalizeWeights{sift.drawn});
}

void countKept(Argument args) {
  const Edges drawn = args["drawn"].edges(INT32_MAX);
  const int64_t total = args["drawn"]["sources"].length(), pairCount = args["pairs"].length() / 2;
  int32_t* ranks = args["ranks"].integers(total + 1);
  const int32_t *destinations = args["destinations"].integers(drawn.destinations), *pairs = args["pairs"].integers(2 * pairCount);
  launch(drawn.destinations + 1, SAMPLING_LANES, MarkKept{drawn, destinations, pairs, pairCount, ranks});
  scan(ranks, total + 1);
}

void moveKept(Argument args) {
  const Edges drawn = args["drawn"].edges(INT32_MAX);
  const Drawn kept = readDrawn(args["kept"], {drawn, nullptr, drawn.destinations, -1});
  launch(drawn.destinations + 1, SAMPLING_LANES, MoveKept{drawn, args["ranks"].integers(args["drawn"]["sources"].length() + 1), kept});
  if (kept.weights) launch(drawn.destinations, 1, NormalizeWeights{kept});
}

void numberNodes(Argument args) {
  const int64_t count = args["nodes"].length(), most = smaller(count, args["firsts"].length());
  require(count < UNSEEN, "too many nodes to number");
  const Numbering numbering{args["nodes"].integers(count), count, args["firsts"].integers(0), args["ranks"].integers(count + 1)};
  int32_t* ids = args["ids"].integers(most);
  launch(count, 1, FindFirsts{numbering});
  launch(count + 1, 1, MarkFirsts{numbering});
  scan(numbering.ranks, count + 1);
  launch(count, 1, Renumber{numbering, ids});
  launch(most, 1, ForgetFirsts{numbering, ids});
}

}  // namespace

void exportSampling(Napi::Object exports) {
  exports.Set("samplingLanes", SAMPLING_LANES);
  define(exports, "countNeighbors", countNeighbors);
  define(exports, "drawNeighbors", drawNeighbors);
  define(exports, "countLabor", countLabor);
  define(exports, "drawLabor", drawLabor);
  define(exports, "countKept", countKept);
  define(exports, "moveKept", moveKept);
  define(exports, "numberNodes", numberNodes);
}
