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

// The first place from `from` to `to` of a rising list that holds more than the time of this rank.
INLINE int32_t firstLater(const double* times, int64_t rank, int32_t from, int32_t to) {
  if (from == to) return from;
  for (int32_t left = to - from; left > 1; left -= left / 2) from += rankOf(times[from + left / 2]) <= rank ? left / 2 : 0;
  return from + (rankOf(times[from]) <= rank);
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
