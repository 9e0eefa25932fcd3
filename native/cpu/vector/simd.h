// A vector of the widest kind that this compilation allows, and the register tiles that suit it.
#pragma once
#if defined(__AVX__)
#include <immintrin.h>
#endif
#include <cstring>

#include "cpu/threads.h"

namespace {

#if defined(__AVX512F__)
constexpr int LANES = 16, TILE_VECTORS = 4, PANEL_VECTORS = 8;
#elif defined(__AVX2__)
constexpr int LANES = 8, TILE_VECTORS = 2, PANEL_VECTORS = 13;
#else
constexpr int LANES = 4, TILE_VECTORS = 2, PANEL_VECTORS = 12;
#endif
constexpr int LINE_FLOATS = 16;

using Vec = float __attribute__((vector_size(LANES * 4)));
using Words = uint32_t __attribute__((vector_size(LANES * 4)));
using Integers = int32_t __attribute__((vector_size(LANES * 4)));
using UnalignedVec = float __attribute__((vector_size(LANES * 4), aligned(4)));

#define UNROLL _Pragma("GCC unroll 16")

INLINE int64_t padded(int64_t floats) { return ceilDiv(floats, LANES) * LANES; }

INLINE Vec load(const float* from) { return *reinterpret_cast<const UnalignedVec*>(from); }
INLINE void store(float* to, Vec value) { *reinterpret_cast<UnalignedVec*>(to) = value; }
INLINE void zero(float* to, int64_t floats) { std::memset(to, 0, floats * sizeof(float)); }

// The first `count` lanes, which may be more than a vector holds; the others read as zero and are not written.
INLINE Vec loadSome(const float* from, int64_t count) {
  if (count >= LANES) return load(from);
#if defined(__AVX512F__)
  return _mm512_maskz_loadu_ps((1 << larger(count, 0)) - 1, from);
#elif defined(__AVX2__)
  return _mm256_maskload_ps(from, (__m256i)(Integers{0, 1, 2, 3, 4, 5, 6, 7} < static_cast<int32_t>(count)));
#else
  Vec value{};
  for (int i = 0; i < count; i++) value[i] = from[i];
  return value;
#endif
}

INLINE void storeSome(float* to, Vec value, int64_t count) {
  if (count >= LANES) return store(to, value);
  // Unrolled, or the compiler calls memcpy.
  UNROLL for (int i = 0; i < LANES - 1; i++) {
    if (i < count) to[i] = value[i];
  }
}

// Writes past the cache, without first reading the line. `to` is aligned. Call `fence` before another thread reads it.
INLINE void stream(float* to, Vec value) {
#if defined(__AVX512F__)
  _mm512_stream_ps(to, value);
#elif defined(__AVX2__)
  _mm256_stream_ps(to, value);
#else
  store(to, value);
#endif
}

INLINE void fence() {
#if defined(__AVX2__)
  _mm_sfence();
#endif
}

// Bit i is set where lane i is not zero.
INLINE uint32_t nonZeroBits(Vec value) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(value, Vec{}, _CMP_NEQ_UQ);
#elif defined(__AVX2__)
  return _mm256_movemask_ps((Vec)(value != 0));
#else
  uint32_t bits = 0;
  for (int i = 0; i < LANES; i++) bits |= uint32_t{value[i] != 0} << i;
  return bits;
#endif
}

// to[c][r] = from[r][c], in strips that keep both sides' lines in the cache.
void transposeRows(const float* from, int64_t fromStride, float* to, int64_t toStride, int64_t rows, int64_t columns) {
  for (int64_t first = 0; first < rows; first += LANES) {
    const int64_t count = smaller(LANES, rows - first);
    const float* strip = from + first * fromStride;
    for (int64_t c = 0; c < columns; c++) {
      Vec column{};
      if (count == LANES) UNROLL for (int r = 0; r < LANES; r++) column[r] = strip[r * fromStride + c];
      else for (int r = 0; r < count; r++) column[r] = strip[r * fromStride + c];
      storeSome(to + c * toStride + first, column, count);
    }
  }
}

template <int N>
struct Constant {
  static constexpr int value = N;
};

// Calls body(Constant<count>), so that it can keep `count` vectors in registers.
template <int Max, typename Body>
INLINE void withConstant(int count, const Body& body) {
  if (count == Max) body(Constant<Max>{});
  else if constexpr (Max > 1) withConstant<Max - 1>(count, body);
}

// Columns cut into the fewest panels of at most `limit` vectors, as evenly as can be.
struct Panels {
  int64_t vectors, count;
  INLINE Panels(int64_t columns, int limit) : vectors(ceilDiv(columns, LANES)), count(ceilDiv(vectors, limit)) {}
  INLINE int64_t start(int64_t panel) const { return vectors * panel / count; }
  INLINE int size(int64_t panel) const { return start(panel + 1) - start(panel); }
};

}  // namespace
