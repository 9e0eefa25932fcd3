// The hash of src/engine/random.ts, bit for bit.
#pragma once
#include "shared/operands.h"

constexpr uint32_t GOLDEN_RATIO = 0x9e3779b9u;

// Word is uint32_t or a vector of them. By reference, it may be a wider vector than this compilation passes by value.
template <typename Word>
INLINE void mixInPlace(Word& x) {
  x = (x ^ (x >> 16)) * 0x21f0aaadu;
  x = (x ^ (x >> 15)) * 0x735a2d97u;
  x ^= x >> 15;
}

template <typename Word>
INLINE Word mix(Word x) {
  mixInPlace(x);
  return x;
}

INLINE uint32_t hash(uint32_t key, uint32_t index) { return mix(key ^ mix(index + GOLDEN_RATIO)); }
