// The inner loops of the by-time index and of time-aware sampling. Each gives the same bits as its TypeScript form, in
// src/engine/graph/sort-entries.ts or src/engine/samplers/subgraph-loops.ts. The index changes between calls, so each
// index is checked as it is met.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "cpu/exports.h"
#include "cpu/times.h"
#include "shared/hash.h"

namespace {

constexpr int64_t AHEAD = 16;

struct Entries {
  double* times;
  int32_t *sources, *rows, *ties;

  Entries(Argument lists, int64_t count)
      : times(lists["times"].doubles(count)), sources(lists["sources"].integers(count)), rows(lists["rows"].integers(count)), ties(lists["ties"].integers(count)) {}
};

struct SortKey {
  int64_t rank;
  int32_t tie, row, entry, source;
  bool operator<(const SortKey& other) const { return std::tie(rank, tie, row, entry) < std::tie(other.rank, other.tie, other.row, other.entry); }
};

void sortEntries(Argument args) {
  const int64_t count = args["entries"]["times"].length(), nodes = args["offsets"].length() - 1;
  require(nodes >= 0 && count <= INT32_MAX, "no offsets, or too many entries");
  const Entries given(args["entries"], count), sorted(args["sorted"], count);
  const int32_t* destinations = args["entries"]["destinations"].integers(count);
  int32_t* offsets = args["offsets"].integers(nodes + 1);
  std::fill_n(offsets, nodes + 1, 0);
  for (int64_t i = 0; i < count; i++) {
    if (!(given.times[i] < INFINITY)) continue;
    require(isWithin(destinations[i], nodes), "a node that the graph lacks");
    offsets[destinations[i] + 1]++;
  }
  for (int64_t v = 0; v < nodes; v++) offsets[v + 1] += offsets[v];
  std::vector<int32_t> next(offsets, offsets + nodes), order(offsets[nodes]);
  for (int64_t i = 0; i < count; i++) if (given.times[i] < INFINITY) order[next[destinations[i]]++] = i;

  // A task takes the nodes whose runs start in its range of entries.
  parallelRanges(order.size(), 1 << 14, [&](int64_t from, int64_t to) {
    std::vector<SortKey> keys;
    for (int64_t v = std::lower_bound(offsets, offsets + nodes, from) - offsets; offsets[v] < to; v++) {
      keys.clear();
      for (int64_t at = offsets[v]; at < offsets[v + 1]; at++) {
        const int32_t entry = order[at], later = order[smaller(at + AHEAD, order.size() - 1)];
        __builtin_prefetch(given.times + later);
        for (const int32_t* list : {given.ties, given.rows, given.sources}) __builtin_prefetch(list + later);
        keys.push_back({rankOf(given.times[entry]), given.ties[entry], given.rows[entry], entry, given.sources[entry]});
      }
      std::sort(keys.begin(), keys.end());
      int64_t at = offsets[v];
      for (const SortKey& key : keys) {
        sorted.times[at] = given.times[key.entry];
        sorted.sources[at] = key.source;
        sorted.rows[at] = key.row;
        sorted.ties[at++] = key.tie;
      }
    }
  });
}

void findPast(Argument args) {
  const int64_t count = args["nodes"].length(), nodeCount = args["starts"].length();
  const int64_t entryCount = args["times"].length(), groupCount = args["groupTimes"].length();
  const int32_t *nodes = args["nodes"].integers(count), *groups = args["groups"].integers(count);
  const int32_t *starts = args["starts"].integers(nodeCount), *ends = args["ends"].integers(nodeCount);
  const double *times = args["times"].doubles(entryCount), *groupTimes = args["groupTimes"].doubles(groupCount);
  int32_t *firsts = args["firsts"].integers(count), *lasts = args["lasts"].integers(count);
  checkedRanges(count, 64 * SEARCHES, [&](int64_t from, int64_t to) {
    for (int64_t base = from; base < to; base += SEARCHES) {
      const int32_t size = smaller(SEARCHES, to - base);
      int64_t ranks[SEARCHES];
      int32_t limits[SEARCHES];
      for (int64_t s = 0, i = base; s < size; s++, i++) {
        const int32_t node = nodes[i], later = nodes[smaller(i + SEARCHES, count - 1)];
        __builtin_prefetch(starts + later), __builtin_prefetch(ends + later);
        firsts[i] = lasts[i] = limits[s] = 0;
        if (node == -1) continue;
        if (!isWithin(node, nodeCount) || !isWithin(groups[i], groupCount) || !isRange(starts[node], ends[node], entryCount)) return false;
        firsts[i] = lasts[i] = starts[node];
        ranks[s] = readingRankOf(groupTimes[groups[i]]), limits[s] = ends[node];
      }
      findFirstLater(times, ranks, lasts + base, limits, size);
    }
    return true;
  });
}

void pickEntries(Argument args) {
  const int64_t count = args["firsts"].length(), entryCount = args["stored"].length(), room = args["entries"].length();
  const int32_t *firsts = args["firsts"].integers(count), *lasts = args["lasts"].integers(count), *groups = args["groups"].integers(count);
  const int32_t *nodeKeys = args["nodeKeys"].optionalIntegers(count), *skipped = args["skipped"].optionalIntegers(count);
  const int32_t* stored = args["stored"].integers(entryCount);
  int32_t *offsets = args["offsets"].integers(count + 1), *entries = args["entries"].integers(room);
  int32_t *sources = args["sources"].integers(room), *sourceGroups = args["sourceGroups"].integers(room);
  const int64_t fanout = args["fanout"].integer();
  const uint32_t key = args["key"].integer();
  offsets[0] = 0;
  for (int64_t i = 0; i < count; i++) {
    require(isRange(firsts[i], lasts[i], entryCount), "edges that the graph lacks");
    const int64_t size = smaller(fanout, lasts[i] - firsts[i]);
    require(size >= 0 && offsets[i] + size <= smaller(room, INT32_MAX), "more picks than there is room for, or fewer than none");
    offsets[i + 1] = offsets[i] + size;
  }

  parallelRanges(count, 1024, [&](int64_t from, int64_t to) {
    // Entries become sources a few destinations later, by when their lines have arrived.
    for (int64_t i = from, read = offsets[from]; i < to + AHEAD; i++) {
      if (i < to) {
        const int32_t size = offsets[i + 1] - offsets[i], degree = lasts[i] - firsts[i];
        int32_t* picks = entries + offsets[i];
        if (nodeKeys && size < degree) {
          const double phase = uniform(key, nodeKeys[i]);
          for (int32_t j = 0; j < size; j++) picks[j] = firsts[i] + smaller((j + phase) * degree / size, degree - 1);
        } else for (int32_t j = 0; j < size; j++) picks[j] = lasts[i] - size + j;
        for (int32_t j = 0; j < size; j++) __builtin_prefetch(stored + picks[j]);
        std::fill_n(sourceGroups + offsets[i], size, groups[i]);
      }
      if (i >= from + AHEAD) for (; read < offsets[i - AHEAD + 1]; read++) sources[read] = stored[entries[read]];
    }
  });

  for (int64_t i = 0, read = 0, kept = 0; skipped && i < count; offsets[++i] = kept)
    for (; read < offsets[i + 1]; read++) {
      entries[kept] = entries[read], sources[kept] = sources[read], sourceGroups[kept] = groups[i];
      kept += sources[read] != skipped[i];
    }
}

// Rows are numbered in the order in which they are met, so this runs on one thread.
Napi::Value numberRows(Argument args) {
  const int64_t length = args["nodes"].length(), room = args["rowNodes"].length(), size = args["slots"].length();
  const int32_t *nodes = args["nodes"].integers(length), *groups = args["groups"].integers(length);
  int32_t *into = args["into"].integers(length), *slots = args["slots"].integers(size);
  int32_t *rowNodes = args["rowNodes"].integers(room), *rowGroups = args["rowGroups"].integers(room);
  int64_t count = args["count"].integer();
  require(count >= 0 && count + length <= room && size >= room && size <= INT32_MAX && (size & (size - 1)) == 0, "too little room for its rows");
  const uint32_t mask = size - 1;
  const auto slotOf = [&](int64_t i) { return mix(nodes[i] + groups[i] * GOLDEN_RATIO) & mask; };
  for (int64_t i = 0; i < length; i++) {
    __builtin_prefetch(slots + slotOf(smaller(i + AHEAD, length - 1)));
    const int32_t node = nodes[i], group = groups[i];
    uint32_t slot = slotOf(i);
    for (int64_t tries = 0; slots[slot] != 0; slot = (slot + 1) & mask) {
      require(isWithin(slots[slot] - int64_t{1}, count) && ++tries <= size, "a table of rows that it lacks");
      if (rowNodes[slots[slot] - 1] == node && rowGroups[slots[slot] - 1] == group) break;
    }
    if (slots[slot] == 0) {
      rowNodes[count] = node, rowGroups[count] = group;
      slots[slot] = ++count;
    }
    into[i] = slots[slot] - 1;
  }
  return Napi::Number::New(args.value.Env(), count);
}

}  // namespace

void exportTimeline(Napi::Object exports) {
  define(exports, "sortEntries", sortEntries);
  define(exports, "findPast", findPast);
  define(exports, "pickEntries", pickEntries);
  define(exports, "numberRows", numberRows);
}
