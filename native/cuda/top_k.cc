// Scores a catalogue, ranks each short part of it, and merges the parts' lists in a tree.
#include "cuda/kernels/top_k.h"

#include "cuda/exports.h"
#include "cuda/launch.h"
#include "shared/top_k_arguments.h"

namespace {

constexpr int64_t FAN_IN = 8;

template <int QUERIES>
void scoreItems(Matrix catalogue, Matrix turned, Matrix scores) {
  const int64_t lanes = ceilDiv(turned.columns, QUERIES);
  launch(ceilDiv(catalogue.rows, ScoreItems<QUERIES>::ITEMS), lanes, ScoreItems<QUERIES>{catalogue, turned, scores, lanes});
}

void topK(Argument args) {
  const TopK op = readTopK(args);
  const int64_t queries = op.queries.rows, items = op.catalogue.rows, width = op.catalogue.columns, k = op.result.k;
  const int64_t length = args["partLength"].integer();
  require(length > 0, "parts without items");
  Work work(args["work"]);
  const auto floats = [&](int64_t count) { return reinterpret_cast<float*>(work.take(count)); };
  const auto listsFor = [&](int64_t parts) { return parts == 1 ? op.result : Leaders{work.take(parts * queries * k), floats(parts * queries * k), k}; };

  const Matrix turned{floats(width * queries), width, queries}, scores{floats(items * queries), items, queries};
  launch(width, queries, TurnQueries{op.queries, turned});
  if (queries < 4) scoreItems<1>(op.catalogue, turned, scores);
  else scoreItems<4>(op.catalogue, turned, scores);

  int64_t parts = ceilDiv(items, length);
  Leaders lists = listsFor(parts);
  launch(parts, queries, RankParts{op, scores, lists, length});
  while (parts > 1) {
    const int64_t groups = ceilDiv(parts, FAN_IN);
    const Leaders merged = listsFor(groups);
    launch(groups, queries, MergeLeaders{lists, merged, parts, queries, FAN_IN});
    lists = merged;
    parts = groups;
  }
}

}  // namespace

void exportTopK(Napi::Object exports) { define(exports, "topK", topK); }
