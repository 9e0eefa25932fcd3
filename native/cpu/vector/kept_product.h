// The forward product before a heavy dropout. The mask is known beforehand, so only the outputs that it keeps are
// computed, each as a dot product of a row, held in registers, with weights from the L1 cache.
#pragma once
#include "cpu/vector/product.h"
#include "shared/hash.h"

namespace {

// A block of outputs' weights, for this many vectors of inputs, takes 26 KiB.
constexpr int HELD_VECTORS = 13, KEPT_BLOCK = 64;
constexpr int WAITING_DOTS = 2 * KEPT_BLOCK;

// Each multiplication loads a vector, and with AVX-512 the loads take as long as the whole dense product.
INLINE bool skipsDropped(const Activation& activation, int64_t depth, int64_t outputs) {
  return LANES == 8 && activation.dropout >= 0.45 && depth >= 10 * LANES && outputs >= KEPT_BLOCK;
}

// Lane i is the sum of the lanes of vectors[i].
INLINE Vec sumLanes(const Vec* vectors) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  const auto pairs = [](Vec a, Vec b) -> Vec { return _mm256_shuffle_ps(a, b, 0x88) + _mm256_shuffle_ps(a, b, 0xdd); };
  const auto four = [&](const Vec* v) { return pairs(pairs(v[0], v[1]), pairs(v[2], v[3])); };
  const Vec low = four(vectors), high = four(vectors + 4);
  return _mm256_permute2f128_ps(low, high, 0x20) + _mm256_permute2f128_ps(low, high, 0x31);
#else
  Vec sums{};
  for (int i = 0; i < LANES * LANES; i++) sums[i / LANES] += vectors[i / LANES][i % LANES];
  return sums;
#endif
}

// The terms' weights side by side, as [panel of inputs][output][the panel's vectors].
const float* packByOutput(List<Term> terms, int64_t depth, int64_t outputs) {
  const Panels panels(depth, HELD_VECTORS);
  float* packed = scratch<float>(Slot::weights, padded(depth) * outputs);
  parallelRanges(outputs, ceilDiv(1 << 16, depth), [&](int64_t from, int64_t to) {
    float* joined = scratch<float>(Slot::pairs, padded(depth));
    zero(joined, padded(depth));
    for (int64_t o = from; o < to; o++) {
      float* into = joined;
      for (const Term& term : terms) {
        if (!term.weight.data) continue;
        std::memcpy(into, term.weight.row(o), term.weight.columns * sizeof(float));
        into += term.weight.columns;
      }
      for (int64_t p = 0; p < panels.count; p++) {
        const int64_t start = panels.start(p) * LANES, width = panels.size(p) * LANES;
        std::memcpy(packed + start * outputs + o * width, joined + start, width * sizeof(float));
      }
    }
  });
  return packed;
}

// Bit i says whether dropout keeps output first + i, of the `count` from there.
INLINE uint64_t keptOutputs(uint32_t rowKey, int32_t threshold, int64_t first, int64_t count) {
  Words columns;
  UNROLL for (int i = 0; i < LANES; i++) columns[i] = first + i;
  uint64_t mask = 0;
  UNROLL for (int c = 0; c < KEPT_BLOCK; c += LANES) {
    const Integers random = (Integers)dropoutWord(rowKey, columns + c);
    mask |= uint64_t{nonZeroBits(random < threshold ? Vec{} : Vec{} + 1)} << c;
  }
  return count < KEPT_BLOCK ? mask & ((uint64_t{1} << count) - 1) : mask;
}

// Adds to `dots` the products of each row's first `tile.depth` values with the weights that its mask names, in order.
template <int V>
__attribute__((noinline)) void addKeptDots(const Tile& tile, const uint64_t* masks, Vec* dots, PrefetchQueue& queue) {
  // A ring of products whose lanes are still to be summed.
  Vec waiting[WAITING_DOTS];
  uint64_t made = 0, summed = 0;
  for (int64_t r = 0; r < tile.count; r++) {
    const float* row = tile.left + r * tile.leftStride;
    Vec held[V];
    UNROLL for (int v = 0; v < V - 1; v++) held[v] = load(row + v * LANES);
    held[V - 1] = loadSome(row + (V - 1) * LANES, tile.depth - (V - 1) * LANES);
    queue.issue(12);
    const Vec* weights = reinterpret_cast<const Vec*>(tile.packed);
    for (uint64_t mask = masks[r]; mask; mask &= mask - 1) {
      const Vec* weight = weights + __builtin_ctzll(mask) * V;
      asm("" : "+r"(weight));
      Vec sums[2] = {held[0] * weight[0], V > 1 ? held[V > 1] * weight[V > 1] : Vec{}};
      UNROLL for (int v = 2; v < V; v++) sums[v % 2] += held[v] * weight[v];
      waiting[made++ % WAITING_DOTS] = sums[0] + sums[1];
    }
    for (; summed + LANES <= made; summed += LANES) *dots++ += sumLanes(waiting + summed % WAITING_DOTS);
  }
  while (made < summed + LANES) waiting[made++ % WAITING_DOTS] = Vec{};
  *dots += sumLanes(waiting + summed % WAITING_DOTS);
}

// As multiplyTile, with zeros for the dropped outputs. `rowKeys` are the rows' dropout keys.
void multiplyKept(const Tile& tile, int64_t outputs, const uint32_t* rowKeys, double dropout, PrefetchQueue& queue) {
  const Panels panels(tile.depth, HELD_VECTORS);
  const int32_t threshold = dropoutThreshold(dropout);
  zero(tile.result, tile.count * tile.stride);
  for (int64_t first = 0; first < outputs; first += KEPT_BLOCK) {
    uint64_t masks[TILE_ROWS];
    for (int64_t r = 0; r < tile.count; r++) masks[r] = keptOutputs(rowKeys[r], threshold, first, outputs - first);
    Vec dots[TILE_ROWS * KEPT_BLOCK / LANES + 1] = {};
    for (int64_t p = 0; p < panels.count; p++) {
      const int64_t start = panels.start(p) * LANES;
      const float* weights = tile.packed + start * outputs + first * panels.size(p) * LANES;
      const Tile part{tile.left + start, tile.leftStride, tile.count, tile.depth - start, weights};
      withConstant<HELD_VECTORS>(panels.size(p), [&](auto size) { addKeptDots<size.value>(part, masks, dots, queue); });
    }
    const float* next = reinterpret_cast<const float*>(dots);
    for (int64_t r = 0; r < tile.count; r++) {
      float* into = tile.result + r * tile.stride + first;
      for (uint64_t mask = masks[r]; mask; mask &= mask - 1) into[__builtin_ctzll(mask)] = *next++;
    }
  }
}

}  // namespace
