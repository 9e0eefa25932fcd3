// The addon's entry: picks an instruction set, and hands each kernel its checked arguments.
#include <algorithm>

#include "cpu/exports.h"
#include "cpu/kernels.h"
#include "cpu/threads.h"
#include "shared/top_k_arguments.h"

const bool DEVICE_KERNELS = false;

namespace {

struct InstructionSet {
  const char* name;
  const VectorKernels* kernels;
  bool bfloat16 = false;
};

// Those that this processor runs, widest first.
std::vector<InstructionSet> supportedSets() {
  std::vector<InstructionSet> sets;
#if defined(__x86_64__)
  __builtin_cpu_init();
#define HAS __builtin_cpu_supports
  const bool hasAvx2 = HAS("avx2") && HAS("fma") && HAS("bmi");
  if (hasAvx2 && HAS("avx512f") && HAS("avx512dq") && HAS("avx512bw") && HAS("avx512vl")) {
    sets.push_back({"avx512", &avx512::kernels, HAS("avx512bf16") != 0});
  }
  if (hasAvx2) sets.push_back({"avx2", &avx2::kernels});
#endif
  sets.push_back({"baseline", &baseline::kernels});
  return sets;
}

const std::vector<InstructionSet> supported = supportedSets();
const VectorKernels* active = supported[0].kernels;
bool activeHasBfloat16 = supported[0].bfloat16;

void configure(Argument args) {
  setThreadCount(args["threads"].integer());
  const std::string name = args["instructionSet"].text();
  const auto set = std::find_if(supported.begin(), supported.end(), [&](auto one) { return name == one.name; });
  require(set != supported.end(), "an instruction set that this processor lacks");
  active = set->kernels;
  activeHasBfloat16 = set->bfloat16;
}

Term readTerm(Argument term, Matrix output) {
  Term result{};
  result.table = term["table"].matrix();
  result.weight = term["weight"].matrix(output.columns, result.table.columns);
  result.bias = term["bias"].matrix(1, output.columns);
  require(result.weight.data || result.table.columns == output.columns, "an unweighted term of the wrong width");
  int64_t rowsRead = output.rows;
  if (const Argument edges = term["edges"]) {
    result.aggregated = true;
    result.reversed = term["reversed"].flag();
    result.edges = edges.edges();
    const int64_t destinations = result.edges.destinations, sources = edges["sourceCount"].integer();
    require(result.reversed ? sources <= output.rows : destinations == output.rows, "edges to other rows than its result's");
    require(!result.reversed || result.edges.offsets[0] == 0, "offsets that do not start at zero");
    rowsRead = result.reversed ? destinations : sources;
    require(term["ids"] || rowsRead <= result.table.rows, "edges from rows that its table lacks");
  }
  result.ids = term["ids"].optionalIndices(rowsRead, result.table.rows);
  return result;
}

SparseRows readSparseRows(Argument rows, int64_t count) {
  const int64_t stored = rows["offsets"].length() - 1;
  const double* offsets = rows["offsets"].doubles(1);
  require(rows["ids"] || count <= stored, "more sparse rows than are stored");
  require(rows["offsets"].risesTo(rows["indices"].length()), "offsets that fall, or that leave their array");
  const int64_t entries = offsets[stored];
  require(rows["indices"].allBelow(rows["width"].integer(), offsets[0], entries), "a sparse index out of range");
  return {count, entries, rows["ids"].optionalIndices(count, stored), offsets, rows["indices"].integers(entries), rows["values"].floats(entries), rows.activation(count)};
}

std::vector<Matrix> readMatrices(Argument list, int64_t rows) {
  return list.each([&](Argument item) { return item.matrix(rows, item["columns"].integer()); });
}

void linearSum(Argument args) {
  const Matrix output = args["output"].matrix();
  auto terms = args["terms"].each([&](Argument term) { return readTerm(term, output); });
  require(!terms.empty(), "a sum of no terms");
  int64_t depth = 0;
  for (const Term& term : terms) depth += term.weight.columns;
  const Activation activation = args["activation"].activation(output.rows);
  reverseEdges(listOf(terms), output.rows);
  const Product product = !args["bfloat16"].flag() ? Product::float32 : activeHasBfloat16 ? Product::bfloat16 : Product::emulatedBfloat16;
  active->linearSum({listOf(terms), activation, output, args["joined"].matrix(output.rows, depth), product,
                     args["order"].optionalIndices(output.rows, output.rows)});
}

void reverse(Argument args) {
  const int64_t count = args["edges"]["sources"].length(), rows = args["edges"]["sourceCount"].integer();
  const Argument result = args["result"];
  const Edges edges = args["edges"].edges();
  require(edges.offsets[0] == 0, "offsets that do not start at zero");
  transposeEdges(edges, rows, result["offsets"].integers(rows + 2), result["sources"].integers(count), result["weights"].floats(count));
}

void denseAggregate(Argument args) {
  const Matrix result = args["result"].matrix();
  const Term term = readTerm(args["term"], result);
  require(term.aggregated && !term.reversed && !term.weight.data, "more or less than an aggregation");
  active->denseAggregate(term, args["term"]["edges"]["sourceCount"].integer(), result);
}

void weightGradients(Argument args) {
  const Upstream upstream = args["upstream"].upstream();
  auto weights = readMatrices(args["weights"], upstream.gradient.columns);
  const Matrix joined = args["joined"].matrix();
  int64_t depth = 0;
  for (const Matrix& weight : weights) depth += weight.columns;
  require(depth == joined.columns && (!depth || joined.rows >= upstream.gradient.rows), "inputs of the wrong shape");
  active->weightGradients(upstream, joined, listOf(weights), args["bias"].matrix(1, upstream.gradient.columns));
}

void inputGradients(Argument args) {
  const Upstream upstream = args["upstream"].upstream();
  auto weights = readMatrices(args["weights"], upstream.gradient.columns);
  auto inputs = readMatrices(args["inputs"], upstream.gradient.rows);
  const auto sameWidth = [](Matrix a, Matrix b) { return a.columns == b.columns; };
  require(std::equal(weights.begin(), weights.end(), inputs.begin(), inputs.end(), sameWidth), "results of the wrong shape");
  active->inputGradients(upstream, listOf(weights), listOf(inputs));
}

void activationGradient(Argument args) {
  const Upstream upstream = args["upstream"].upstream();
  active->activationGradient(upstream, args["result"].matrix(upstream.gradient.rows, upstream.gradient.columns));
}

void sparseLinear(Argument args) {
  const Matrix output = args["output"].matrix();
  const Matrix weight = args["weight"].matrix(output.columns, args["rows"]["width"].integer());
  active->sparseLinear(readSparseRows(args["rows"], output.rows), weight, output);
}

void sparseWeightGradient(Argument args) {
  const Matrix gradient = args["gradient"].matrix();
  const Matrix weight = args["weight"].matrix(gradient.columns, args["rows"]["width"].integer());
  active->sparseWeightGradient(readSparseRows(args["rows"], gradient.rows), gradient, weight);
}

Coupling readCoupling(Argument args) {
  const Coupling op = args.coupling();
  require(op.hidden.columns <= 64, "a radial network that is too wide");
  return op;
}

void convolve(Argument args) {
  const Coupling op = readCoupling(args);
  active->convolve(op, args["messages"].matrix(2 * op.hidden.rows, op.to * op.outputs), args["add"].flag());
}

void convolveGradient(Argument args) {
  const Coupling op = readCoupling(args);
  active->convolveGradient(op, args["gradient"].matrix(2 * op.hidden.rows, op.to * op.outputs), args["ofSent"].matrix(2 * op.hidden.rows, op.from * op.inputs),
                           args["ofHidden"].matrixLike(op.hidden), args["ofWeight"].matrixLike(op.weight));
}

void lossOf(Argument args) {
  const Matrix outputs = args["outputs"].matrix();
  const Targets targets = args["targets"].targets(outputs);
  // A negative class marks a row without a label.
  const auto exists = [&](int32_t label) { return label < outputs.columns; };
  require(!targets.classes || std::all_of(targets.classes, targets.classes + outputs.rows, exists), "a class out of range");
  loss(outputs, targets, args["gradient"].matrixLike(outputs), args["summary"].matrix(1, 4));
}

void pack(Argument args) {
  const Matrix flat = args["flat"].matrix();
  const std::vector<Piece> pieces = args["pieces"].pieces(flat.size());
  parallelRanges(flat.size(), 1 << 16, [&](int64_t from, int64_t to) {
    auto piece = std::partition_point(pieces.begin(), pieces.end(), [&](const Piece& earlier) { return earlier.end <= from; });
    for (; piece != pieces.end() && piece->start < to; ++piece) {
      const int64_t start = larger(piece->start, from), end = smaller(piece->end, to);
      std::fill(flat.data + from, flat.data + start, 0.0f);
      std::copy_n(piece->values + (start - piece->start), end - start, flat.data + start);
      from = end;
    }
    std::fill(flat.data + from, flat.data + to, 0.0f);
  });
}

void optimize(Argument args) {
  const Matrix weights = args["weights"].matrix();
  const OptimizerStep step = args.optimizerStep(weights);
  for (const Segment& segment : args["segments"].segments(weights.size())) active->optimize(step, segment);
}

void addScaled(Argument args) {
  const Matrix target = args["target"].matrix();
  active->addScaled(target, args["keep"].number(), args["source"].matrix(target.rows, target.columns), args["scale"].number());
}

void putRows(Argument args) {
  const Matrix target = args["target"].matrix(), source = args["source"].matrix();
  const int64_t count = args["rows"].length();
  const int32_t *rows = args["rows"].integers(count), *sourceRows = args["sourceRows"].optionalIntegers(count);
  require(source.columns == target.columns, "rows of the wrong width");
  for (int64_t i = 0; i < count; i++) {
    const int64_t from = sourceRows ? sourceRows[i] : i;
    require(rows[i] >= 0 && rows[i] < target.rows && from >= 0 && from < source.rows, "a row that its matrix lacks");
  }
  parallelRanges(count, 1 + (1 << 16) / (target.columns + 1), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; i++) std::copy_n(source.row(sourceRows ? sourceRows[i] : i), target.columns, target.row(rows[i]));
  });
}

void topK(Argument args) { active->topK(readTopK(args)); }

Napi::Value sumSquares(Argument args) {
  return Napi::Number::New(args.value.Env(), active->sumSquares(args["values"].matrix()));
}

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  Napi::Array names = Napi::Array::New(env), bfloat16Names = Napi::Array::New(env);
  for (const InstructionSet& set : supported) {
    names.Set(names.Length(), set.name);
    if (set.bfloat16) bfloat16Names.Set(bfloat16Names.Length(), set.name);
  }
  exports.Set("instructionSets", names);
  exports.Set("bfloat16Sets", bfloat16Names);
  exportIndices(exports);
  exportMemory(exports);
  exportPortable(exports);
  exportMetis(exports);
  exportSampling(exports);
  exportTimeline(exports);
  exportSheets(exports);
  define(exports, "configure", configure);
  define(exports, "linearSum", linearSum);
  define(exports, "reverse", reverse);
  define(exports, "denseAggregate", denseAggregate);
  define(exports, "weightGradients", weightGradients);
  define(exports, "inputGradients", inputGradients);
  define(exports, "activationGradient", activationGradient);
  define(exports, "sparseLinear", sparseLinear);
  define(exports, "sparseWeightGradient", sparseWeightGradient);
  define(exports, "convolve", convolve);
  define(exports, "convolveGradient", convolveGradient);
  define(exports, "loss", lossOf);
  define(exports, "pack", pack);
  define(exports, "optimize", optimize);
  define(exports, "addScaled", addScaled);
  define(exports, "putRows", putRows);
  define(exports, "topK", topK);
  define(exports, "sumSquares", sumSquares);
  return exports;
}

}  // namespace

NODE_API_MODULE(nodewise, initialise)
