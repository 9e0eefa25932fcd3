// Runs a portable kernel on the host: threads share out the rows, and the compiler vectorises the lanes.
#pragma once
#include "cpu/threads.h"

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define WIDEST_VECTORS __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define WIDEST_VECTORS
#endif

// A kernel may offer `row`, for the part of its work that all of a row's lanes share.
template <typename Kernel>
INLINE auto rowOf(const Kernel& kernel, int64_t r, int) -> decltype(kernel.row(r)) {
  return kernel.row(r);
}

template <typename Kernel>
INLINE int64_t rowOf(const Kernel&, int64_t r, long) {
  return r;
}

template <typename Kernel>
WIDEST_VECTORS static void runRows(const Kernel kernel, int64_t from, int64_t to, int32_t lanes) {
  for (int64_t r = from; r < to; r++) {
    const auto row = rowOf(kernel, r, 0);
#pragma GCC ivdep
    for (int32_t lane = 0; lane < lanes; lane++) kernel(row, lane);
  }
}

// Kernel::WORK is roughly a lane's cost, in copies of a value.
template <typename Kernel>
void launch(int64_t rows, int64_t lanes, const Kernel& kernel) {
  parallelRanges(rows, 1 + (1 << 16) / (Kernel::WORK * lanes + 1), [&](int64_t from, int64_t to) { runRows(kernel, from, to, lanes); });
}
