// A tile of rows times packed weights. In bfloat16, two neighbouring values share each 32-bit word on both sides, so
// the same loops run over half the depth; the sums stay float32.
#pragma once
#include "cpu/kernels.h"
#include "cpu/vector/prefetch.h"

namespace {

constexpr int REGISTER_ROWS = 6;
constexpr int TILE_ROWS = 4 * REGISTER_ROWS;
constexpr int TILE_FLOATS = TILE_VECTORS * LANES;
// Steps of the product between two prefetches: about the time in which memory delivers a line.
constexpr int PREFETCH_STEPS = LANES == 16 ? 1 : 4;

INLINE int64_t prefetchesPerTile(int64_t depth, int64_t stride) {
  return TILE_ROWS / REGISTER_ROWS * ceilDiv(stride, TILE_FLOATS) * (depth / PREFETCH_STEPS);
}

INLINE int64_t wordsOf(int64_t depth, Product product) { return product == Product::float32 ? depth : ceilDiv(depth, 2); }

// To nearest, ties to even; the result is in the upper half.
INLINE Words roundBfloat16(Vec value) {
  const Words bits = (Words)value;
  return (value != value ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000;
}

INLINE Vec pairOf(Vec low, Vec high) { return (Vec)(roundBfloat16(low) >> 16 | roundBfloat16(high)); }

template <Product P>
INLINE void multiplyAdd(Vec& sum, const float* left, Vec right) {
  if constexpr (P == Product::float32) {
    sum += *left * right;
  } else {
    uint32_t word;
    std::memcpy(&word, left, sizeof word);
    const Words pair = Words{} + word;
#if defined(__AVX512F__)
    if constexpr (P == Product::bfloat16) {
      asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(pair), "v"(right));
      return;
    }
#endif
    sum += (Vec)(pair & 0xffff0000) * (Vec)((Words)right & 0xffff0000);
    sum += (Vec)(pair << 16) * (Vec)((Words)right << 16);
  }
}

// For each run of TILE_FLOATS outputs, [words][the run's outputs], zero beyond the last. Runs start `depth` rows apart.
const float* packWeights(List<Term> terms, int64_t depth, int64_t outputs, Product product) {
  float* packed = scratch<float>(Slot::weights, depth * padded(outputs));
  const int64_t outputsPerTask = TILE_FLOATS * ceilDiv(2048, depth + 1), words = wordsOf(depth, product);
  parallelRanges(outputs, outputsPerTask, [&](int64_t from, int64_t to) {
    for (int64_t first = from; first < to; first += TILE_FLOATS) {
      const int64_t count = smaller(TILE_FLOATS, to - first), width = padded(count);
      float* const run = packed + first * depth;
      if (count < width) zero(run, depth * width);
      float* into = run;
      for (const Term& term : terms) {
        for (int64_t k = 0; term.weight.data && k < term.weight.columns; k++, into += width) {
          for (int64_t o = 0; o < count; o++) into[o] = term.weight.row(first + o)[k];
        }
      }
      // Word k pairs value k with value k + words, which needs no shuffle on either side.
      for (int64_t i = 0; product != Product::float32 && i < words * width; i += LANES) {
        store(run + i, pairOf(load(run + i), i < (depth - words) * width ? load(run + words * width + i) : Vec{}));
      }
    }
  });
  return packed;
}

// result [count, stride] = left [count, depth] · packed
struct Tile {
  const float* left;
  int64_t leftStride, count, depth;
  const float* packed;
  float* result;
  int64_t stride;
};

// REGISTER_ROWS x V vectors of the result. Past `count`, the last row is repeated.
template <int V, Product P>
__attribute__((noinline)) void multiplyRegisters(const Tile tile, PrefetchQueue& shared) {
  const float* rows[REGISTER_ROWS];
  UNROLL for (int r = 0; r < REGISTER_ROWS; r++) rows[r] = tile.left + smaller(r, tile.count - 1) * tile.leftStride;
  Vec sum[REGISTER_ROWS][V] = {};
  const auto step = [&](int64_t k) __attribute__((always_inline)) {
    Vec weights[V];
    UNROLL for (int v = 0; v < V; v++) weights[v] = load(tile.packed + (k * V + v) * LANES);
    UNROLL for (int r = 0; r < REGISTER_ROWS; r++) {
      UNROLL for (int v = 0; v < V; v++) multiplyAdd<P>(sum[r][v], rows[r] + k, weights[v]);
    }
  };
  PrefetchQueue queue = shared;
  int64_t k = 0;
  for (; k + PREFETCH_STEPS <= tile.depth; k += PREFETCH_STEPS) {
    queue.issue();
    UNROLL for (int i = 0; i < PREFETCH_STEPS; i++) step(k + i);
  }
  for (; k < tile.depth; k++) step(k);
  shared.next = queue.next;
  UNROLL for (int r = 0; r < REGISTER_ROWS; r++) {
    UNROLL for (int v = 0; v < V; v++) store(tile.result + r * tile.stride + v * LANES, sum[r][v]);
  }
}

const float* pairRows(const Tile& tile, int64_t words) {
  float* pairs = scratch<float>(Slot::pairs, tile.count * words);
  for (int64_t r = 0; r < tile.count; r++) {
    const float* row = tile.left + r * tile.leftStride;
    for (int64_t k = 0; k < words; k += LANES) {
      const Vec pair = pairOf(loadSome(row + k, words - k), loadSome(row + words + k, tile.depth - words - k));
      storeSome(pairs + r * words + k, pair, words - k);
    }
  }
  return pairs;
}

template <Product P>
void multiplyTile(const Tile& tile, PrefetchQueue& queue) {
  const int64_t words = wordsOf(tile.depth, P), stride = tile.stride, leftStride = P == Product::float32 ? tile.leftStride : words;
  const float* left = P == Product::float32 ? tile.left : pairRows(tile, words);
  for (int64_t first = 0; first < stride; first += TILE_FLOATS) {
    withConstant<TILE_VECTORS>(smaller(TILE_FLOATS, stride - first) / LANES, [&](auto size) {
      for (int64_t r = 0; r < tile.count; r += REGISTER_ROWS) {
        const Tile part{left + r * leftStride, leftStride, tile.count - r, words, tile.packed + first * tile.depth, tile.result + r * stride + first, stride};
        multiplyRegisters<size.value, P>(part, queue);
      }
    });
  }
}

INLINE void multiplyTile(const Tile& tile, Product product, PrefetchQueue& queue) {
  if (product == Product::float32) multiplyTile<Product::float32>(tile, queue);
  else if (LANES == 16 && product == Product::bfloat16) multiplyTile<Product::bfloat16>(tile, queue);
  else multiplyTile<Product::emulatedBfloat16>(tile, queue);
}

}  // namespace
