// The inner loops of LABOR and LADIES. They give the same bits as src/engine/samplers/layer-loops.ts.
#if defined(__x86_64__)
#include <immintrin.h>
#endif
#include <algorithm>
#include <array>

#include "cpu/exports.h"
#include "shared/hash.h"

namespace {

constexpr int64_t ROWS_AHEAD = 8, LINE_WORDS = 16, PREFETCHED_WORDS = 16 * LINE_WORDS, SLACK = 8;

// A value for each node, or none. A layer reads few of a graph's edges, so each source is checked as it is met.
template <typename T>
struct ByNode {
  T* values = nullptr;
  uint32_t size = 0;
  ByNode(Argument array, napi_typedarray_type type) {
    if (array) values = array.array<T>(type, 0), size = smaller(array.length(), INT32_MAX);
  }
  INLINE explicit operator bool() const { return values; }
  INLINE T& operator[](int32_t node) const {
    require(static_cast<uint32_t>(node) < size, "a node that the graph lacks");
    return values[node];
  }
};

// The in-edges of a layer's destinations, a row for each.
struct Rows {
  int64_t count, size, total = 0;
  int32_t widest = 0;
  const int32_t *firsts, *degrees, *stored;
  const float* weights;

  explicit Rows(Argument args) : count(args["firsts"].length()), size(args["stored"].length()) {
    firsts = args["firsts"].integers(count);
    degrees = args["degrees"].integers(count);
    stored = args["stored"].integers(size);
    weights = args["weights"].optionalFloats(size);
    for (int64_t i = 0; i < count; i++) {
      require(firsts[i] >= 0 && degrees[i] >= 0 && degrees[i] <= size - firsts[i], "edges that the graph lacks");
      total += degrees[i];
      widest = std::max(widest, degrees[i]);
    }
  }

  // Fetches the start of a later row; the processor follows a long one by itself.
  INLINE void lookAhead(int64_t i) const {
    if (i + ROWS_AHEAD >= count) return;
    const int64_t first = firsts[i + ROWS_AHEAD], words = std::min<int64_t>(degrees[i + ROWS_AHEAD], PREFETCHED_WORDS);
    for (int64_t at = 0; at < words + LINE_WORDS - 1; at += LINE_WORDS) {
      __builtin_prefetch(stored + first + at);
      if (weights) __builtin_prefetch(weights + first + at);
    }
  }

  INLINE double weight(int64_t edge) const { return weights ? weights[edge] : 1; }

  // Calls take(edge), in order, for the edges of row i that pass. Verdicts are gathered first: the usual
  // branch-free filter, whose every store waits on the verdict before it, measured twice as slow.
  template <typename Passes, typename Take>
  INLINE void filter(int64_t i, const Passes& passes, const Take& take) const {
    for (int64_t first = firsts[i], end = first + degrees[i]; first < end; first += 64) {
      uint64_t passed = 0;
      for (int64_t e = std::min(first + 64, end); e-- > first;) passed = 2 * passed + passes(e);
      for (; passed; passed &= passed - 1) take(first + __builtin_ctzll(passed));
    }
  }
};

struct Variates {
  uint32_t key;
  ByNode<int32_t> words;
  explicit Variates(Argument args) : key(args["key"].integer()), words(args["words"], napi_int32_array) {}
  INLINE uint32_t of(int32_t node) const { return words ? words[node] : hash(key, node); }
};

struct Odds {
  double* scales;
  ByNode<double> values;
  Odds(Argument args, const Rows& rows)
      : scales(args["scales"].doubles(rows.count)), values(args["importance"], napi_float64_array) {}
  INLINE double importance(const Rows& rows, int64_t edge) const { return values ? values[rows.stored[edge]] : rows.weight(edge); }
};

void sift(const Rows rows, const Variates variates, int32_t fanout, int32_t* offsets, int32_t* sources, int32_t* positions) {
  for (int64_t i = 0, kept = 0; i < rows.count; i++) {
    rows.lookAhead(i);
    const uint32_t limit = limitOf(fanout, rows.degrees[i]);
    rows.filter(i, [&](int64_t e) { return variates.of(rows.stored[e]) <= limit; }, [&](int64_t e) {
      if (positions) positions[kept] = e;
      sources[kept++] = rows.stored[e];
    });
    offsets[i + 1] = kept;
  }
}

#if defined(__x86_64__)
// For each set of eight lanes, its members' numbers, a byte each.
constexpr std::array<uint64_t, 256> PACKINGS = [] {
  std::array<uint64_t, 256> packings{};
  for (int set = 0; set < 256; set++)
    for (int lane = 7; lane >= 0; lane--)
      if (set >> lane & 1) packings[set] = packings[set] << 8 | lane;
  return packings;
}();

// `sift` for hashed variates, eight edges at a time.
template <bool Positions>
__attribute__((target("avx2,popcnt"))) void siftWide(const Rows rows, uint32_t key, int32_t fanout, int32_t* offsets, int32_t* sources, int32_t* positions) {
  using Words = uint32_t __attribute__((vector_size(32)));
  const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
  for (int64_t i = 0, kept = 0; i < rows.count; i++) {
    rows.lookAhead(i);
    const uint32_t limit = limitOf(fanout, rows.degrees[i]);
    const int32_t* row = rows.stored + rows.firsts[i];
    // Masked loads are slow on some processors, and only the graph's last edges need them.
    const bool last = rows.size - rows.firsts[i] - rows.degrees[i] < 8;
    for (int32_t left = rows.degrees[i]; left > 0; left -= 8, row += 8) {
      const __m256i present = _mm256_cmpgt_epi32(_mm256_set1_epi32(left), lanes);
      const __m256i nodes = last ? _mm256_maskload_epi32(row, present) : _mm256_loadu_si256(reinterpret_cast<const __m256i*>(row));
      Words words = (Words)nodes + GOLDEN_RATIO;
      mixInPlace(words);
      words ^= key;
      mixInPlace(words);
      const int set = _mm256_movemask_ps((__m256)((__m256i)(words <= limit) & present));
      const __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(PACKINGS[set]));
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(sources + kept), _mm256_permutevar8x32_epi32(nodes, order));
      if (Positions) _mm256_storeu_si256(reinterpret_cast<__m256i*>(positions + kept), _mm256_add_epi32(_mm256_set1_epi32(row - rows.stored), order));
      kept += __builtin_popcount(set);
    }
    offsets[i + 1] = kept;
  }
}
#endif

void keepUniformly(Argument args) {
  const Rows rows(args);
  const Variates variates(args);
  const int32_t fanout = args["fanout"].integer();
  int32_t *offsets = args["offsets"].integers(rows.count + 1), *sources = args["sources"].integers(rows.total + SLACK);
  int32_t* positions = args["positions"].optionalIntegers(rows.total + SLACK);
#if defined(__x86_64__)
  if (!variates.words && __builtin_cpu_supports("avx2"))
    return (positions ? siftWide<true> : siftWide<false>)(rows, variates.key, fanout, offsets, sources, positions);
#endif
  sift(rows, variates, fanout, offsets, sources, positions);
}

void keepByOdds(Argument args) {
  const Rows rows(args);
  const Variates variates(args);
  const Odds odds(args, rows);
  int32_t *offsets = args["offsets"].integers(rows.count + 1), *sources = args["sources"].integers(rows.total + SLACK);
  int32_t* positions = args["positions"].optionalIntegers(rows.total + SLACK);
  float* shares = args["shares"].floats(rows.total);
  std::vector<double> raw(rows.widest);
  for (int64_t i = 0, start = 0; i < rows.count; i++) {
    rows.lookAhead(i);
    const double scale = odds.scales[i];
    int64_t kept = 0;
    double sum = 0;
    const auto passes = [&](int64_t e) { return variates.of(rows.stored[e]) * 0x1p-32 < scale * odds.importance(rows, e); };
    rows.filter(i, passes, [&](int64_t e) {
      sum += raw[kept] = rows.weight(e) / std::min(1.0, scale * odds.importance(rows, e));
      if (positions) positions[start + kept] = e;
      sources[start + kept++] = rows.stored[e];
    });
    const double mean = sum / kept;
    for (int64_t j = 0; j < kept; j++) shares[start + j] = raw[j] / mean;
    offsets[i + 1] = start += kept;
  }
}

template <bool Squares>
int64_t spreadOver(const Rows rows, const double* scales, const ByNode<double> values, int32_t* ids) {
  int64_t count = 0;
  for (int64_t i = 0; i < rows.count; i++) {
    rows.lookAhead(i);
    const double scale = scales[i];
    for (int64_t e = rows.firsts[i], end = e + rows.degrees[i]; e < end; e++) {
      const int32_t node = rows.stored[e];
      const double old = values[node], weight = rows.weight(e);
      const double value = Squares ? old + weight * weight / scale : std::max(old, weight * scale);
      values[node] = value;
      if (!ids || old != 0 || !(value > 0)) continue;
      require(count < values.size, "scales of both signs");
      ids[count++] = node;
    }
  }
  return count;
}

Napi::Value spread(Argument args) {
  const Rows rows(args);
  const int64_t size = args["values"].length();
  const auto loop = args["squares"].flag() ? spreadOver<true> : spreadOver<false>;
  const int64_t count = loop(rows, args["scales"].doubles(rows.count), {args["values"], napi_float64_array}, args["ids"].optionalIntegers(size));
  return Napi::Number::New(args.value.Env(), count);
}

// What an edge adds to its destination's sum: `square` once it is certain, and until then `ratio` over the scale.
struct Share {
  double importance, square, ratio;
};

INLINE double solveScale(const Rows& rows, const Odds& odds, int64_t i, double target, Share* shares) {
  const int64_t first = rows.firsts[i], degree = rows.degrees[i];
  double sum = 0, largest = 0;
  for (int64_t j = 0; j < degree; j++) {
    const double importance = odds.importance(rows, first + j), square = rows.weight(first + j) * rows.weight(first + j);
    shares[j] = {importance, square, square / importance};
    sum += shares[j].ratio;
    largest = std::max(largest, importance);
  }
  double scale = sum / target;
  if (scale * largest < 1) return scale;
  for (int64_t before = 0;;) {
    double open = 0, closed = 0;
    int64_t certain = 0;
    for (int64_t j = 0; j < degree; j++) {
      if (scale * shares[j].importance < 1) open += shares[j].ratio;
      else closed += shares[j].square, certain++;
    }
    if (certain <= before || certain == degree) return scale;
    before = certain;
    scale = open / (target - closed);
  }
}

void solveScales(Argument args) {
  const Rows rows(args);
  const Odds odds(args, rows);
  const double* targets = args["targets"].doubles(rows.count);
  const int32_t fanout = args["fanout"].integer();
  std::vector<Share> shares(rows.widest);
  for (int64_t i = 0; i < rows.count; i++) {
    rows.lookAhead(i);
    double& scale = odds.scales[i];
    if (rows.degrees[i] > fanout) scale = solveScale(rows, odds, i, targets[i], shares.data());
    else for (int64_t j = 0; j < rows.degrees[i]; j++) scale = std::max(scale, 1 / odds.importance(rows, rows.firsts[i] + j));
  }
}

}  // namespace

void exportLayerSampling(Napi::Object exports) {
  define(exports, "keepUniformly", keepUniformly);
  define(exports, "keepByOdds", keepByOdds);
  define(exports, "spread", spread);
  define(exports, "solveScales", solveScales);
}
