// Memory that the next tile needs, asked for a line at a time between this tile's multiplications, so that waiting for
// memory and arithmetic overlap.
#pragma once
#include "cpu/vector/simd.h"

namespace {

struct PrefetchQueue {
  const float **first, **next, **end, **limit;

  INLINE explicit PrefetchQueue(int64_t capacity) {
    first = next = end = scratch<const float*>(Slot::prefetch, capacity + 8);
    limit = first + capacity;
  }

  INLINE void clear() { next = end = first; }

  // False once the queue is full.
  INLINE bool add(const float* from, int64_t floats) {
    const float* line = reinterpret_cast<const float*>(reinterpret_cast<uintptr_t>(from) & ~uintptr_t{63});
    const int64_t lines = smaller(ceilDiv(from + floats - line, LINE_FLOATS), limit - end);
    // Eight at a time, so that the loop's length does not depend on how a short row lies across lines.
    using Addresses = uint64_t __attribute__((vector_size(64)));
    Addresses eight = Addresses{0, 1, 2, 3, 4, 5, 6, 7} * 64 + reinterpret_cast<uintptr_t>(line);
    for (int64_t i = 0; i < lines; i += 8, eight += 8 * 64) std::memcpy(end + i, &eight, sizeof eight);
    end += lines;
    return end < limit;
  }

  INLINE void issue(int lines) {
    if (next >= end) return;
    UNROLL for (int i = 0; i < lines; i++) __builtin_prefetch(next[smaller(i, end - next - 1)], 0, 2);
    next += lines;
  }

  INLINE void issue() {
    if (next < end) __builtin_prefetch(*next++, 0, 2);
  }
};

}  // namespace
