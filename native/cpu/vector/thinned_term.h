// The forward product of a term that reads a dropped-out layer's own rows, which are mostly zeros.
#pragma once
#include "cpu/vector/masked_product.h"
#include "cpu/vector/product.h"

namespace {

// Judged by the first rows, so that the choice, and with it every bit, depends on the data alone.
bool isThinned(const Term& term, Matrix output) {
  if (!term.weight.data || term.aggregated || term.ids || output.rows < 256) return false;
  if (term.table.columns < BLOCK || output.columns < 8 * LANES) return false;
  const int64_t sample = smaller(term.table.rows, 32) * term.table.columns;
  int64_t present = 0;
  for (int64_t i = 0; i < sample; i++) present += term.table.data[i] != 0;
  return present < 0.36 * sample;
}

// The transposed weight, as [panel][input][the panel's vectors].
const Vec* packThinned(Matrix weight) {
  const Panels panels(weight.rows, PANEL_VECTORS);
  Vec* packed = scratch<Vec>(Slot::partials, panels.vectors * weight.columns);
  parallelFor(panels.count, [&](int64_t p) {
    const int64_t first = panels.start(p) * LANES, width = panels.size(p) * LANES;
    float* into = reinterpret_cast<float*>(packed + panels.start(p) * weight.columns);
    if (first + width > weight.rows) zero(into, width * weight.columns);
    transposeRows(weight.row(first), weight.columns, into, width, smaller(width, weight.rows - first), weight.columns);
  });
  return packed;
}

// tile.result += the first `width` columns of tile.left · packed
void addThinned(const Tile& tile, int64_t width, const Vec* packed, PrefetchQueue& queue) {
  uint64_t* masks = scratch<uint64_t>(Slot::masks, width + BLOCK);
  for (int64_t r = 0; r < tile.count; r++) {
    for (int64_t first = 0; first < width; first += BLOCK) {
      uint64_t mask = 0;
      for (int64_t c = first; c < smaller(first + BLOCK, width); c += LANES) {
        mask |= uint64_t{nonZeroBits(loadSome(tile.left + r * tile.leftStride + c, width - c))} << (c - first);
      }
      masks[first + r] = mask;
    }
  }
  Vec* sums = scratch<Vec>(Slot::right, TILE_ROWS * PANEL_VECTORS);
  const Panels panels(tile.stride, PANEL_VECTORS);
  for (int64_t p = 0; p < panels.count; p++) {
    const int64_t size = panels.size(p), bytes = size * sizeof(Vec);
    float* result = tile.result + panels.start(p) * LANES;
    for (int64_t r = 0; r < tile.count; r++) std::memcpy(sums + r * size, result + r * tile.stride, bytes);
    for (int64_t first = 0; first < width; first += BLOCK) {
      const MaskedBlock left{tile.count, masks + first, tile.left + first, tile.leftStride, 1};
      addMaskedProduct(size, sums, left, packed + panels.start(p) * width + first * size, queue);
    }
    for (int64_t r = 0; r < tile.count; r++) std::memcpy(result + r * tile.stride, sums + r * size, bytes);
  }
}

}  // namespace
