// The samplers' inner loops. Each gives the same bits as its TypeScript form in src/engine/samplers, and runs on the
// calling thread, which may be a sampler worker's.
#include <algorithm>

#include "cpu/exports.h"
#include "shared/weighted.h"

namespace {

constexpr int64_t AHEAD = 16;

// `taken` has a zero for each of the `degree` edges, before and after.
INLINE void pickDistinct(int32_t* picks, int32_t count, int32_t first, int32_t degree, uint32_t key, bool* taken) {
  for (int32_t i = 0; i < count; i++) {
    const int32_t newest = degree - count + i, pick = below(key, i, newest + 1);
    const int32_t edge = pick + (-taken[pick] & (newest - pick));
    taken[edge] = true;
    picks[i] = first + edge;
  }
  for (int32_t i = 0; i < count; i++) taken[picks[i] - first] = false;
}

// A flag for each of a destination's edges.
struct Flags {
  bool* taken;
  INLINE bool has(int32_t edge, int32_t) const { return taken[edge]; }
  INLINE void add(int32_t edge, bool accepted) const { taken[edge] |= accepted; }
};

void pickNeighbors(Argument args) {
  const int64_t count = args["firsts"].length();
  const int32_t *destinations = args["destinations"].integers(count), *firsts = args["firsts"].integers(count);
  const int32_t *degrees = args["degrees"].integers(count), *offsets = args["offsets"].integers(count + 1);
  const int32_t* stored = args["stored"].integers(0);
  int32_t* sources = args["sources"].integers(offsets[count]);
  int32_t* positions = args["positions"].optionalIntegers(offsets[count]);
  const uint32_t key = args["key"].integer();
  const float* weights = args["peaks"] ? args["weights"].floats(args["stored"].length()) : nullptr;
  const float* peaks = args["peaks"].optionalFloats(0);
  const int64_t edges = args["stored"].length();
  require(offsets[0] == 0, "offsets that do not start at zero");
  for (int64_t i = 0; i < count; i++) {
    require(firsts[i] >= 0 && degrees[i] >= 0 && degrees[i] <= smaller(edges, INT32_MAX) - firsts[i], "edges that the graph lacks");
    require(offsets[i] <= offsets[i + 1] && offsets[i + 1] - offsets[i] <= degrees[i], "more picks than edges, or fewer than none");
  }
  require(!peaks || args["destinations"].allBelow(args["peaks"].length(), 0, count), "a node that the graph lacks");
  const auto taken = std::make_unique<bool[]>(count ? *std::max_element(degrees, degrees + count) : 0);
  std::vector<double> times;
  // Picks become sources a few destinations later, by when their lines have arrived.
  for (int64_t i = 0, read = 0; i < count + AHEAD; i++) {
    if (i < count) {
      int32_t* picks = sources + offsets[i];
      const int32_t size = offsets[i + 1] - offsets[i];
      const uint32_t own = hash(key, destinations[i]);
      if (size == degrees[i]) for (int32_t j = 0; j < size; j++) picks[j] = firsts[i] + j;
      else if (!weights) pickDistinct(picks, size, firsts[i], degrees[i], own, taken.get());
      else {
        times.resize(size);
        pickWeighted(picks, times.data(), size, weights + firsts[i], degrees[i], peaks[destinations[i]], own, Flags{taken.get()});
        for (int32_t j = 0; j < size; j++) {
          // A place that no edge won, for want of a positive weight, keeps what it held.
          require(picks[j] >= 0 && picks[j] < degrees[i], "weights that are not positive");
          taken[picks[j]] = false, picks[j] += firsts[i];
        }
      }
      for (int32_t j = 0; j < size; j++) __builtin_prefetch(stored + picks[j]);
      if (positions) std::copy_n(picks, size, positions + offsets[i]);
    }
    if (i >= AHEAD) for (; read < offsets[i - AHEAD + 1]; read++) sources[read] = stored[sources[read]];
  }
}

Napi::Value renumber(Argument args) {
  const int64_t size = args["numbers"].length(), length = args["nodes"].length();
  int32_t *numbers = args["numbers"].integers(size), *ids = args["ids"].integers(size + 1);
  const int32_t* nodes = args["nodes"].integers(length);
  int32_t* into = args["into"].integers(length);
  int32_t count = args["count"].integer();
  for (int64_t i = 0; i < length; i++) {
    __builtin_prefetch(numbers + nodes[std::min(i + 2 * AHEAD, length - 1)]);
    const int32_t id = nodes[i];
    require(id >= 0 && id < size, "a node that the graph lacks");
    require(count >= 0 && count <= size, "more known nodes than the graph has");
    const int32_t known = numbers[id], fresh = known == 0;
    ids[count] = id;
    count += fresh;
    into[i] = (numbers[id] = known | (count & -fresh)) - 1;
  }
  return Napi::Number::New(args.value.Env(), count);
}

}  // namespace

void exportSampling(Napi::Object exports) {
  define(exports, "pickNeighbors", pickNeighbors);
  define(exports, "renumber", renumber);
  exportLayerSampling(exports);
}
