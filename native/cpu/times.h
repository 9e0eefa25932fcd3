// What the loops over the by-time index share.
#pragma once
#include <atomic>
#include <cstring>

#include "cpu/threads.h"
#include "shared/arguments.h"

// An integer that is ordered as the time is. The pool's threads read subnormal numbers as zero, and "just after 0" is
// one, so times are never compared as doubles.
INLINE int64_t rankOf(double time) {
  int64_t bits;
  std::memcpy(&bits, &time, sizeof bits);
  return bits < 0 ? -(bits & INT64_MAX) : bits;
}

// The same for a time that the index is read at. Nothing is at or before NaN.
INLINE int64_t readingRankOf(double time) { return time != time ? INT64_MIN : rankOf(time); }

// This many binary searches take their steps in turn, so that they wait for memory together.
constexpr int64_t SEARCHES = 32;

// Moves each of `count` places on, as far as its end at most, to the first that holds more than the time of its rank.
inline void findFirstLater(const double* times, const int64_t* ranks, int32_t* places, const int32_t* ends, int32_t count) {
  // Search searches[s] has its answer within lefts[s] of its place.
  int32_t searches[SEARCHES], lefts[SEARCHES], open = 0;
  for (int32_t i = 0; i < count; i++) {
    searches[open] = i, lefts[open] = ends[i] - places[i];
    __builtin_prefetch(times + places[i] + lefts[open] / 2);
    open += lefts[open] > 0;
  }
  while (open > 0) {
    int32_t kept = 0;
    for (int32_t s = 0; s < open; s++) {
      const int32_t i = searches[s], half = lefts[s] / 2, isPast = rankOf(times[places[i] + half]) <= ranks[i];
      const int32_t left = half - (isPast & ~lefts[s]);
      places[i] += (half + 1) & -isPast;
      __builtin_prefetch(times + places[i] + left / 2);
      searches[kept] = i, lefts[kept] = left;
      kept += left > 0;
    }
    open = kept;
  }
}

INLINE bool isWithin(int64_t index, int64_t limit) { return index >= 0 && index < limit; }
INLINE bool isRange(int32_t first, int32_t end, int64_t limit) { return first >= 0 && first <= end && end <= limit; }

// As parallelRanges, whose tasks cannot throw: these return whether every index that they met was in range.
template <typename Task>
void checkedRanges(int64_t count, int64_t size, const Task& task) {
  std::atomic<bool> valid{true};
  parallelRanges(count, size, [&](int64_t from, int64_t to) {
    if (!task(from, to)) valid = false;
  });
  require(valid, "an index out of range");
}
