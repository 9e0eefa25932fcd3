// Memory that the next tile needs, asked for a line at a time between this tile's multiplications, so that waiting for
// memory and arithmetic overlap.
#pragma once
#include "cpu/vector/simd.h"

namespace {

struct PrefetchQueue {
  const float **first, **next, **end, **limit;

  INLINE explicit PrefetchQueue(int64_t capacity) {
    first = next = end = scratch<const float*>(Slot::prefetch, capacity);
    limit = first + capacity;
  }

  INLINE void clear() { next = end = first; }

  // False once the queue is full.
  INLINE bool add(const float* from, int64_t floats) {
    const float* line = reinterpret_cast<const float*>(reinterpret_cast<uintptr_t>(from) & ~uintptr_t{63});
    const int64_t lines = smaller(ceilDiv(from + floats - line, LINE_FLOATS), limit - end);
    for (int64_t i = 0; i < lines; i++) end[i] = line + i * LINE_FLOATS;
    end += lines;
    return end < limit;
  }

  INLINE void issue() {
    if (next < end) __builtin_prefetch(*next++, 0, 2);
  }
};

}  // namespace
