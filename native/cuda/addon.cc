// The addon's entry: hands each kernel its checked arguments. src/engine/native/cuda-binding.ts declares them.
#include <cstring>

#include "cuda/exports.h"
#include "cuda/kernels/cache.h"
#include "cuda/kernels/reverse.h"
#include "cuda/kernels/rows.h"
#include "cuda/kernels/sums.h"
#include "cuda/kernels/updates.h"
#include "cuda/launch.h"
#include "cuda/runtime.h"

const bool DEVICE_KERNELS = true;

// The host cannot read a device's arrays. One that was uploaded brings the `bound` of all its values.
bool Argument::allBelow(int64_t limit, int64_t from, int64_t to) const {
  return from > 0 || to < length() || !(*this)["bound"] || (*this)["bound"].integer() <= smaller(limit, int64_t{1} << 31);
}
bool Argument::risesTo(int64_t) const { return true; }

namespace {

bool isPacked(Matrix matrix, int64_t column = 0) {
  return matrix.columns % 4 == 0 && reinterpret_cast<uintptr_t>(matrix.data + column) % 16 == 0;
}

TermRows readTerm(Argument term, int64_t count) {
  const Matrix table = term["table"].matrix();
  const bool aggregated = static_cast<bool>(term["edges"]);
  const int64_t rowsRead = aggregated ? term["edges"]["sourceCount"].integer() : count;
  const int32_t* ids = term["ids"].optionalIndices(rowsRead, table.rows);
  require(ids || !aggregated || rowsRead <= table.rows, "edges from rows that its table lacks");
  return {table, ids, aggregated, aggregated ? term["edges"].edges() : Edges{}};
}

void gather(Argument args) {
  const Matrix into = args["into"].matrix();
  const int64_t first = args["first"].integer(), column = args["column"].integer();
  const bool paired = static_cast<bool>(args["second"]), add = args["add"].flag();
  const TermRows term = readTerm(args, first + into.rows), second = paired ? readTerm(args["second"], first + into.rows) : term;
  const int64_t width = term.table.columns;
  require(first >= 0 && column >= 0 && column + width <= into.columns && second.table.columns == width, "a term of the wrong width");
  if (isPacked(term.table) && isPacked(second.table) && isPacked(into, column)) launch(into.rows, width / 4, Gather<4>{term, second, paired, first, into, column, add});
  else launch(into.rows, width, Gather<1>{term, second, paired, first, into, column, add});
}

void activate(Argument args) {
  const Matrix rows = args["rows"].matrix(), bias = args["bias"].matrix(1, rows.columns);
  const Thinning thinning(args["activation"].activation(rows.rows));
  if (isPacked(rows)) launch(rows.rows, rows.columns / 4, Activate<4>{rows, bias, thinning});
  else launch(rows.rows, rows.columns, Activate<1>{rows, bias, thinning});
}

void activationGradient(Argument args) {
  const Upstream upstream = args["upstream"].upstream();
  const Matrix result = args["result"].matrixLike(upstream.gradient);
  if (isPacked(result) && isPacked(upstream.gradient) && isPacked(upstream.output)) launch(result.size() / 4, 1, MaskGradient<4>{upstream, result});
  else launch(result.size(), 1, MaskGradient<1>{upstream, result});
}

void maskAndSum(Argument args) {
  const Upstream upstream = args["upstream"].upstream();
  const Matrix result = args["result"].matrixLike(upstream.gradient), sums = args["sums"].matrix();
  require(args["upstream"]["output"] && sums.rows > 0 && sums.columns == result.columns, "no output to mask by, or sums of the wrong shape");
  const int64_t run = ceilDiv(result.rows, sums.rows);
  if (isPacked(result) && isPacked(sums) && isPacked(upstream.gradient) && isPacked(upstream.output)) launch(sums.rows, sums.columns / 4, MaskAndSum<4>{upstream, result, sums, run});
  else launch(sums.rows, sums.columns, MaskAndSum<1>{upstream, result, sums, run});
}

void dropEntries(Argument args) {
  const Edges rows = args["rows"].edges(INT32_MAX);
  launch(rows.destinations, DropEntries::LANES, DropEntries{rows, Thinning(args.activation(rows.destinations)), args["result"].floats(args["rows"]["sources"].length())});
}

void putRows(Argument args) {
  const Matrix target = args["target"].matrix(), source = args["source"].matrix();
  const int64_t count = args["rows"].length();
  const int32_t* sourceRows = args["sourceRows"].optionalIndices(count, source.rows);
  require(source.columns == target.columns && (sourceRows || count <= source.rows), "rows of the wrong shape");
  launch(count, target.columns, PutRows{target, source, args["rows"].indices(count, target.rows), sourceRows});
}

void transpose(Argument args) {
  const Matrix source = args["source"].matrix();
  launch(source.columns, source.rows, Transpose{source, args["result"].matrix(source.columns, source.rows)});
}

// A launch's arguments hold only 4 KB, so a list goes to the device's `table`, through the pinned `staging`.
template <typename T>
List<const T> sendList(Argument args, const std::vector<T>& items) {
  const int64_t bytes = items.size() * sizeof(T);
  char *staging = args["staging"].reach(bytes), *table = args["table"].reach(bytes);
  require(args["staging"]["region"].region()->onHost, "a staging buffer that is not pinned");
  if (bytes > 0) {
    std::memcpy(staging, items.data(), bytes);
    check(cudaMemcpyAsync(table, staging, bytes, cudaMemcpyDefault, stream()), "copy a list");
  }
  return {reinterpret_cast<const T*>(table), static_cast<int>(items.size())};
}

void pack(Argument args) {
  const Matrix flat = args["flat"].matrix();
  launch(flat.size(), 1, PackPieces{sendList(args, args["pieces"].pieces(flat.size())), flat.data});
}

void optimize(Argument args) {
  const Matrix weights = args["weights"].matrix();
  launch(weights.size(), 1, Optimize{args.optimizerStep(weights), sendList(args, args["segments"].segments(weights.size()))});
}

void addScaled(Argument args) {
  const Matrix target = args["target"].matrix();
  launch(target.size(), 1, AddScaled{target.data, args["source"].matrixLike(target).data, args["keep"].single(), args["scale"].single()});
}

void sumRuns(Argument args) {
  const Matrix values = args["values"].matrix(), result = args["result"].matrix();
  require(result.rows > 0 && result.columns == values.columns, "sums of the wrong shape");
  launch(result.rows, result.columns, SumRuns{values, result, ceilDiv(values.rows, result.rows)});
}

void sumSquares(Argument args) {
  const int64_t count = args["sums"].length(), kept = args["kept"].integer();
  double* sums = args["sums"].doubles(larger(count, kept));
  check(cudaMemsetAsync(sums, 0, 8 * count, stream()), "clear the sums");
  for (const Matrix values : args["matrices"].each([](Argument item) { return item.matrix(); })) {
    launch(smaller(count, values.size()), 1, AddSquares{values, sums, count});
  }
  launch(kept, 1, FoldSums{sums, count, kept});
}

void loss(Argument args) {
  const Matrix outputs = args["outputs"].matrix();
  launch(outputs.rows, 1, Loss{outputs, args["targets"].targets(outputs), args["gradient"].matrixLike(outputs), args["summaries"].matrix(outputs.rows, 4)});
}

void reverse(Argument args) {
  const Edges edges = args["edges"].edges();
  const int64_t count = args["edges"]["sources"].length(), rows = args["edges"]["sourceCount"].integer();
  const Argument result = args["result"];
  Work work(args["work"]);
  int32_t *keys = work.take(count), *order = work.take(count);
  // The result's sources hold the edges' places until they are sorted.
  int32_t* sources = result["sources"].integers(count);
  launch(count, 1, ListEdges{sources});
  sortByKey(edges.sources, sources, count, rows, keys, order);
  launch(rows + 1, 1, ReversedOffsets{keys, count, result["offsets"].integers(rows + 1)});
  launch(count, 1, ReversedEdges{edges, order, sources, result["weights"].floats(count)});
}

void readThroughCache(Argument args) {
  const Matrix store = args["store"].matrix(), cache = args["cache"].matrix();
  const int64_t count = args["ids"].length(), size = cache.rows;
  require(cache.columns == store.columns, "a cache of the wrong width");
  Work work(args["work"]);
  const Lookup lookup{args["ids"].indices(count, store.rows), count, size, args["slotOf"].integers(store.rows), args["rowOf"].integers(size),
                      args["order"].optionalIntegers(size), args["nextOrder"].integers(size), work.take(count), work.take(size),
                      args["missRanks"].integers(count + 1), work.take(size + 1)};
  check(cudaMemsetAsync(lookup.hit, 0, 4 * size, stream()), "clear the hits");
  launch(count + 1, 1, FindSlots{lookup});
  scan(lookup.missRanks, count + 1);
  launch(size + 1, 1, MarkIdle{lookup});
  scan(lookup.idleRanks, size + 1);
  launch(size, 1, Evict{lookup});
  launch(count, 1, Admit{lookup});
  launch(count, store.columns, ReadThrough{lookup.ids, lookup.slots, store, cache, args["result"].matrix(count, store.columns)});
}

Napi::Object initialise(Napi::Env, Napi::Object exports) {
  exportRuntime(exports);
  exportBlas(exports);
  exportNccl(exports);
  exportPortable(exports);
  exportTopK(exports);
  exportConvolution(exports);
  exportRuns(exports);
  exportSampling(exports);
  define(exports, "gather", gather);
  define(exports, "activate", activate);
  define(exports, "activationGradient", activationGradient);
  define(exports, "maskAndSum", maskAndSum);
  define(exports, "dropEntries", dropEntries);
  define(exports, "putRows", putRows);
  define(exports, "transpose", transpose);
  define(exports, "pack", pack);
  define(exports, "optimize", optimize);
  define(exports, "addScaled", addScaled);
  define(exports, "sumRuns", sumRuns);
  define(exports, "sumSquares", sumSquares);
  define(exports, "loss", loss);
  define(exports, "reverse", reverse);
  define(exports, "readThroughCache", readThroughCache);
  return exports;
}

}  // namespace

NODE_API_MODULE(nodewise_cuda, initialise)
