// Every kernel is a functor over a grid of rows and lanes, whose calls may run in any order. Nothing here waits.
#pragma once
#include "shared/operands.h"

// Queues kernel(row, lane) for each pair, on `stream()`. Neighbouring lanes run in neighbouring threads.
template <typename Kernel>
void launch(int64_t rows, int64_t lanes, const Kernel& kernel);

// Replaces each value by the sum of those before it.
void scan(int32_t* values, int64_t count);

// Stable. The keys are at least 0 and less than `bound`. No two of the arrays may overlap.
void sortByKey(const int32_t* keys, const int32_t* values, int64_t count, int64_t bound, int32_t* sortedKeys, int32_t* sortedValues);

// Integer atomics only: their results do not depend on the order.
INLINE void lowerTo(int32_t* place, int32_t value) {
#ifdef __CUDA_ARCH__
  atomicMin(place, value);
#else
  if (value < *place) *place = value;
#endif
}
