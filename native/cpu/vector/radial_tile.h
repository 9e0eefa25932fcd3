// A tile of pairs' hidden units, in the cheapest form for multiplying by the radial weights. Pairs come sorted by kind
// and length, which helps twice. Their ReLUs are off together, so about half the units are skipped. And between two kinks
// a radial network's outputs span only four dimensions, so the tile is the product of two thin matrices.
#pragma once
#include "cpu/vector/small_product.h"

namespace {

constexpr int64_t TILE_PAIRS = 24, MOST_UNITS = 64, MOST_RANK = 8;
// Of a row's norm: a few times the rounding that it has already.
constexpr float RANK_TOLERANCE = 0x1p-19f;

struct RadialTile {
  int32_t pairs, count, units[MOST_UNITS];
  // The units that are on for any of the pairs.
  float values[TILE_PAIRS][MOST_UNITS];
  // Where `rank` is above zero, values = mix · basis.
  int32_t rank;
  float mix[TILE_PAIRS][MOST_RANK], basis[MOST_RANK][MOST_UNITS];

  INLINE void read(Matrix hidden, int64_t first, int64_t end, bool factored) {
    pairs = smaller(TILE_PAIRS, end - first);
    count = 0;
    for (int64_t k = 0; k < hidden.columns; k += LANES) {
      uint32_t on = 0;
      for (int32_t p = 0; p < pairs; p++) on |= nonZeroBits(loadSome(hidden.row(first + p) + k, hidden.columns - k));
      for (; on; on &= on - 1) units[count++] = k + __builtin_ctz(on);
    }
    for (int32_t k = 0; k < count; k++) {
      const float* column = hidden.row(first) + units[k];
      for (int32_t p = 0; p < pairs; p++) values[p][k] = column[p * hidden.columns];
    }
    rank = factored ? factor() : 0;
  }

  INLINE float dot(const float* a, const float* b) const {
    Vec sum{};
    for (int32_t k = 0; k < count; k += LANES) sum += load(a + k) * load(b + k);
    const Quad quad = folded(sum);
    return (quad[0] + quad[1]) + (quad[2] + quad[3]);
  }

  // Gram–Schmidt, taking the row that is worst served first. Zero if it would save nothing.
  INLINE int32_t factor() {
    float rest[TILE_PAIRS][MOST_UNITS], allowed[TILE_PAIRS], left[TILE_PAIRS];
    for (int32_t p = 0; p < pairs; p++) {
      for (int32_t k = 0; k < count; k += LANES) store(rest[p] + k, loadSome(values[p] + k, count - k));
      allowed[p] = RANK_TOLERANCE * RANK_TOLERANCE * (left[p] = dot(rest[p], rest[p]));
      if (!(left[p] < 1e30f)) return 0;
    }
    for (int32_t found = 0;; found++) {
      int32_t worst = -1;
      for (int32_t p = 0; p < pairs; p++) {
        if (left[p] > allowed[p] && (worst < 0 || left[p] > left[worst])) worst = p;
      }
      if (worst < 0) return found;
      if (found == MOST_RANK || (found + 1) * (count + pairs) >= count * pairs) return 0;
      const float scale = 1 / __builtin_sqrtf(left[worst]);
      for (int32_t k = 0; k < count; k += LANES) store(basis[found] + k, scale * load(rest[worst] + k));
      for (int32_t p = 0; p < pairs; p++) {
        const float share = mix[p][found] = dot(rest[p], basis[found]);
        for (int32_t k = 0; k < count; k += LANES) store(rest[p] + k, load(rest[p] + k) - share * load(basis[found] + k));
        left[p] = dot(rest[p], rest[p]);
      }
    }
  }

  INLINE RowsAt<true> of(const float* rows, int64_t stride) const { return {const_cast<float*>(rows), stride, units}; }

  // kernels [pairs, size] = values · weights
  INLINE void expand(const float* weights, RowsAt<false> kernels, int64_t size) const {
    if (!rank) return smallProduct<false>({values[0], MOST_UNITS, 1}, of(weights, kernels.stride), kernels, pairs, size, count);
    const RowsAt<false> thin = rowsAt(scratch<float>(Slot::right, MOST_RANK * kernels.stride), kernels.stride);
    smallProduct<false>({basis[0], MOST_UNITS, 1}, of(weights, kernels.stride), thin, rank, size, count);
    smallProduct<false>({mix[0], MOST_RANK, 1}, thin, kernels, pairs, size, rank);
  }

  // sums += valuesᵀ · kernels
  INLINE void collect(RowsAt<false> kernels, float* sums, int64_t size) const {
    if (!rank) return smallProduct<true>({values[0], 1, MOST_UNITS}, kernels, of(sums, kernels.stride), count, size, pairs);
    const RowsAt<false> thin = rowsAt(scratch<float>(Slot::right, MOST_RANK * kernels.stride), kernels.stride);
    smallProduct<false>({mix[0], 1, MOST_RANK}, kernels, thin, rank, size, pairs);
    smallProduct<true>({basis[0], 1, MOST_UNITS}, thin, of(sums, kernels.stride), count, size, rank);
  }
};

// Factoring pays only where a pair's kernel is large.
INLINE const RadialTile* radialTiles(const Coupling& op, int64_t begin, int64_t end) {
  RadialTile* tiles = scratch<RadialTile>(Slot::masks, ceilDiv(end - begin, TILE_PAIRS));
  for (int64_t first = begin; first < end; first += TILE_PAIRS) {
    tiles[(first - begin) / TILE_PAIRS].read(op.hidden, first, end, op.training && op.inputs * op.outputs > 512);
  }
  return tiles;
}

}  // namespace
