// The inputs that are made anew for each example. src/engine/network/subgraph/sheet-loops.ts has the reference forms,
// which these match but for the last bits. A row's values depend on that row alone.
#include <algorithm>
#include <cmath>

#include "cpu/exports.h"
#include "cpu/times.h"

namespace {

constexpr int64_t ROWS_A_TASK = 512;
constexpr double TURN = 6.283185307179586;

// The values are rounded to float32, for which this is close enough, and it is several times faster than log1p.
INLINE double logOnePlus(double value) { return std::fabs(value) < 0x1p-24 ? value : std::log(1 + value); }
INLINE double signedLog(double value) { return std::copysign(logOnePlus(std::fabs(value)), value); }

// `columns` of a sheet's columns, from its first free one.
struct Columns {
  float* values;
  int64_t width;

  Columns(Argument sheet, int64_t rows, int64_t columns) : width(sheet["width"].integer()) {
    const int64_t first = sheet["column"].integer();
    require(isWithin(width, INT32_MAX) && first >= 0 && first <= width - columns, "columns that its sheet lacks");
    values = sheet["values"].floats(rows * width) + (rows ? first : 0);
  }
  INLINE float* row(int64_t i) const { return values + i * width; }
};

struct Clock {
  double tick, span;
  std::vector<double> windows;

  explicit Clock(Argument clock) : tick(clock["tick"].number()), span(clock["span"].number()), windows(clock["windows"].each([](Argument window) { return window.number(); })) {}
  INLINE double logAge(double age) const { return logOnePlus((span < age ? span : age) / tick); }
};

// Row i is read at times[groups[i]].
struct Readings {
  int64_t count, groupCount;
  const int32_t* groups;
  const double* times;

  explicit Readings(Argument args)
      : count(args["groups"].length()), groupCount(args["groupTimes"].length()), groups(args["groups"].integers(count)), times(args["groupTimes"].doubles(groupCount)) {}
  INLINE bool has(int64_t i) const { return isWithin(groups[i], groupCount); }
  INLINE double operator[](int64_t i) const { return times[groups[i]]; }
};

void writeHistories(Argument args) {
  const Readings readings(args);
  const Clock clock(args["clock"]);
  const bool aged = args["aged"].flag(), timed = args["timed"].flag();
  const int64_t count = readings.count, summed = args["summed"].integer(), target = args["target"].integer();
  require(isWithin(summed, 1 << 16) && isWithin(target, 1 << 16), "values of an impossible width");
  const int64_t width = summed + target, windows = aged ? clock.windows.size() : 0;
  const int64_t entryCount = args["times"].length(), hiddenCount = args["hidden"].length() / (1 + width);
  const int32_t *firsts = args["firsts"].integers(count), *lasts = args["lasts"].integers(count), *hiddenRows = args["hiddenRows"].optionalIntegers(count);
  const double *times = args["times"].doubles(entryCount), *knownBefore = args["knownBefore"].doubles(readings.groupCount), *hidden = args["hidden"].doubles(1 + width);
  const int64_t totalCount = width ? smaller(entryCount, args["totals"].length() / width) : entryCount;
  const float* totals = args["totals"].floats(0);
  const Columns columns(args["sheet"], count, 1 + 2 * aged + windows + summed * (2 + windows) + (target ? 1 + (target - 1) * (2 + timed) : 0));

  // For the SEARCHES rows from `base` on: where each window starts, and after those where the known targets end.
  const auto findCuts = [&](int64_t base, int32_t size, int32_t* cuts) {
    for (int64_t i = base; i < base + size; i++) {
      if (!readings.has(i) || !isRange(firsts[i], lasts[i], totalCount) || !isWithin(hiddenRows ? hiddenRows[i] : 0, hiddenCount)) return false;
      __builtin_prefetch(times + firsts[i]), __builtin_prefetch(totals + (lasts[i] - 1) * width);
    }
    for (int64_t w = 0; w <= windows; w++, cuts += SEARCHES) {
      int64_t ranks[SEARCHES];
      // The windows shrink, so each starts where the one before it did, or later.
      std::copy_n(w > 0 && w < windows ? cuts - SEARCHES : firsts + base, size, cuts);
      for (int64_t s = 0, i = base; s < size; s++, i++) {
        ranks[s] = w < windows ? readingRankOf(readings[i] - clock.windows[w]) : timed && target ? readingRankOf(knownBefore[readings.groups[i]]) : INT64_MAX;
        if (cuts[s] < lasts[i] && rankOf(times[lasts[i] - 1]) <= ranks[s]) cuts[s] = lasts[i];
      }
      findFirstLater(times, ranks, cuts, lasts + base, size);
      for (int32_t s = 0; s < size; s++) __builtin_prefetch(totals + (cuts[s] - 1) * width);
    }
    return true;
  };

  checkedRanges(count, ROWS_A_TASK, [&](int64_t from, int64_t to) {
    std::vector<int32_t> cuts((windows + 1) * SEARCHES);
    for (int64_t i = from; i < to; i++) {
      const int64_t s = (i - from) % SEARCHES;
      if (s == 0 && !findCuts(i, smaller(SEARCHES, to - i), cuts.data())) return false;
      const int32_t first = firsts[i], end = lasts[i], hiddenRow = hiddenRows ? hiddenRows[i] : 0;
      const auto totalTo = [&](int32_t entry, int64_t c) -> double { return entry > first ? totals[(entry - 1) * width + c] : 0; };
      const double* less = hidden + hiddenRow * (1 + width);
      const double time = readings[i], degree = end - first - less[width];
      const bool hasAny = degree > 0 && end > first;
      float* into = columns.row(i);

      *into++ = logOnePlus(degree);
      if (aged) {
        *into++ = clock.logAge(hasAny ? time - times[end - 1] : INFINITY);
        *into++ = hasAny ? clock.logAge(time - times[first]) : 0;
      }
      for (int64_t c = 0; c < summed; c++) {
        const double total = hasAny ? totalTo(end, c) - less[c] : 0;
        *into++ = signedLog(total);
        *into++ = hasAny ? signedLog(total / degree) : NAN;
      }
      for (int64_t w = 0; w < windows; w++, into += 1 + summed) {
        const int32_t since = cuts[w * SEARCHES + s];
        if (since == end) continue;
        into[0] = logOnePlus(end - since);
        for (int64_t c = 0; c < summed; c++) into[1 + c] = signedLog(totalTo(end, c) - totalTo(since, c));
      }
      if (!target) continue;
      const int32_t knownEnd = cuts[windows * SEARCHES + s];
      const double known = totalTo(knownEnd, summed) - less[summed];
      *into++ = logOnePlus(known);
      for (int64_t c = summed + 1; c < width; c++) {
        const double total = totalTo(knownEnd, c);
        *into++ = signedLog(total - less[c]);
        *into++ = known > 0 ? (total - less[c]) / known : NAN;
        if (timed) *into++ = knownEnd > first ? total - totalTo(knownEnd - 1, c) : NAN;
      }
    }
    return true;
  });
}

void writeAges(Argument args) {
  const Readings readings(args);
  const Clock clock(args["clock"]);
  const double* dates = args["dates"].doubles(readings.count);
  const Columns columns(args["sheet"], readings.count, 1 + clock.windows.size());
  checkedRanges(readings.count, 4 * ROWS_A_TASK, [&](int64_t from, int64_t to) {
    for (int64_t i = from; i < to; i++) {
      if (!readings.has(i)) return false;
      const double age = readings[i] - dates[i];
      float* into = columns.row(i);
      *into++ = clock.logAge(age);
      for (const double window : clock.windows) *into++ = window / (window + age);
    }
    return true;
  });
}

void writeDates(Argument args) {
  const Readings readings(args);
  const Clock clock(args["clock"]);
  const double *dates = args["dates"].doubles(readings.count), oldest = args["oldest"].number();
  const std::vector<double> cycles = args["cycles"].each([](Argument cycle) { return cycle.number(); });
  const Columns columns(args["sheet"], readings.count, 3 + 2 * cycles.size());
  checkedRanges(readings.count, 2 * ROWS_A_TASK, [&](int64_t from, int64_t to) {
    for (int64_t i = from; i < to; i++) {
      if (!readings.has(i)) return false;
      const double elapsed = readings[i] - dates[i], age = oldest < elapsed ? oldest : elapsed;
      float* into = columns.row(i);
      *into++ = age >= 0;
      *into++ = age >= 0 ? logOnePlus(age / clock.tick) : NAN;
      *into++ = age >= 0 ? age / clock.span : NAN;
      for (size_t c = 0; age >= 0 && c < cycles.size(); c++) {
        const float angle = TURN * (dates[i] - std::rint(dates[i] / cycles[c]) * cycles[c]) / cycles[c];
        *into++ = std::sin(angle);
        *into++ = std::cos(angle);
      }
    }
    return true;
  });
}

void scaleColumns(Argument args) {
  const int64_t count = args["means"].length(), width = args["width"].integer();
  require(count <= width, "columns that its sheet lacks");
  if (count == 0) return;
  const double *means = args["means"].doubles(count), *factors = args["factors"].doubles(count);
  const float limit = args["limit"].single();
  float* values = args["values"].floats(0);
  parallelRanges(args["values"].length() / width, 1 + (1 << 15) / count, [=](int64_t from, int64_t to) {
    for (int64_t i = from; i < to; i++) {
      float* row = values + (i + 1) * width - count;
      for (int64_t c = 0; c < count; c++) {
        const float value = (row[c] - means[c]) * factors[c];
        const float known = value == value ? value : 0, capped = known < limit ? known : limit;
        row[c] = (capped > -limit ? capped : -limit) + 0.0f;
      }
    }
  });
}

}  // namespace

void exportSheets(Napi::Object exports) {
  define(exports, "writeHistories", writeHistories);
  define(exports, "writeAges", writeAges);
  define(exports, "writeDates", writeDates);
  define(exports, "scaleColumns", scaleColumns);
}
