// A product whose left side is mostly zeros: it walks bit masks of the other entries, and multiplies only those.
#pragma once
#include "cpu/vector/prefetch.h"

namespace {

constexpr int BLOCK = 64;

// `count` rows of BLOCK entries: entry (i, k) is values[i·rowStride + k·entryStride], and counts if masks[i] has bit k.
struct MaskedBlock {
  int64_t count;
  const uint64_t* masks;
  const float* values;
  int64_t rowStride, entryStride;
};

// result [count][V] += left · right [BLOCK][V]
template <int V>
__attribute__((noinline)) void addMaskedProduct(Vec* result, const MaskedBlock left, const Vec* right,
                                                PrefetchQueue& shared) {
  PrefetchQueue queue = shared;
  for (int64_t i = 0; i < left.count; i++, result += V) {
    UNROLL for (int line = 0; line < 4; line++) queue.issue();
    Vec sum[V];
    UNROLL for (int v = 0; v < V; v++) sum[v] = result[v];
    const float* values = left.values + i * left.rowStride;
    for (uint64_t mask = left.masks[i]; mask; mask &= mask - 1) {
      const int64_t k = __builtin_ctzll(mask);
      const float value = values[k * left.entryStride];
      const Vec* row = right + k * V;
      // Keeps the address in one register: indexed operands cost an extra micro-op each on some processors.
      asm("" : "+r"(row));
      UNROLL for (int v = 0; v < V; v++) sum[v] += value * row[v];
    }
    UNROLL for (int v = 0; v < V; v++) result[v] = sum[v];
  }
  shared.next = queue.next;
}

INLINE void addMaskedProduct(int vectors, Vec* result, const MaskedBlock& left, const Vec* right, PrefetchQueue& queue) {
  withConstant<PANEL_VECTORS>(vectors, [&](auto size) { addMaskedProduct<size.value>(result, left, right, queue); });
}

// Rows [from, to) as [panel][capacity rows][the panel's vectors].
void packPanels(Matrix matrix, int64_t from, int64_t to, const Panels& panels, int64_t capacity, Vec* packed) {
  for (int64_t p = 0; p < panels.count; p++) {
    const int64_t first = panels.start(p) * LANES, end = smaller(panels.start(p + 1) * LANES, matrix.columns);
    Vec* into = packed + panels.start(p) * capacity;
    for (int64_t r = from; r < to; r++) {
      for (int64_t c = first; c < end; c += LANES) *into++ = loadSome(matrix.row(r) + c, end - c);
    }
  }
}

}  // namespace
