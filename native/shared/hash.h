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

INLINE int32_t below(uint32_t key, uint32_t index, int32_t bound) { return hash(key, index) * 0x1p-32 * bound; }

// In (0, 1).
INLINE double uniform(uint32_t key, uint32_t index) { return (hash(key, index) + 0.5) * 0x1p-32; }

// LABOR-0 keeps an edge whose source's word is at most this.
INLINE uint32_t limitOf(int32_t fanout, int32_t degree) { return degree <= fanout ? UINT32_MAX : fanout * 0x1p32 / degree; }

// Dropout keeps a value whose word is at least its rate's threshold: the mask of src/engine/tensor/reference/dropout.ts.
INLINE int32_t dropoutThreshold(double rate) { return (static_cast<int32_t>(rate * 65536) - 32768) * 65536; }

template <typename Word>
INLINE Word dropoutWord(uint32_t rowKey, Word column) {
  return mix(rowKey + ((column >> 5) * 16 + (column & 15)) * GOLDEN_RATIO) << (column & 16);
}
