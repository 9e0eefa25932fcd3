// A sum along a row.
#pragma once
#include "shared/operands.h"

// In eight running sums, which a compiler can keep in one vector.
template <typename Value>
INLINE float totalOf(int32_t count, const Value& value) {
  float sums[8] = {};
  int32_t c = 0;
  for (; c + 8 <= count; c += 8) {
    for (int32_t i = 0; i < 8; i++) sums[i] += value(c + i);
  }
  float rest = 0;
  for (; c < count; c++) rest += value(c);
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7])) + rest;
}
