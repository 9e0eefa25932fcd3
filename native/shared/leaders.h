// Lists of the best items of a catalogue, for top-k on either addon.
#pragma once
#include <cmath>

#include "shared/operands.h"

// The k best items so far: a heap whose root is the worst of them, until it is sorted. Vacant places score −∞.
// Of equal scores the lower row is ahead, so the list does not depend on the order in which items are offered.
struct Leaders {
  int32_t* rows;
  float* scores;
  int64_t k;

  // Lists lie one after another.
  INLINE Leaders list(int64_t i) const { return {rows + i * k, scores + i * k, k}; }

  INLINE void clear() const {
    for (int64_t place = 0; place < k; place++) put(place, -1, -INFINITY);
  }

  // Never for NaN or −∞.
  INLINE bool wouldAdmit(int32_t row, float score) const { return score > -INFINITY && isBehind(0, row, score); }

  INLINE void admit(int32_t row, float score) const { replaceWorst(row, score, k); }

  // Admits what it can of a sorted list.
  INLINE void merge(const Leaders& other) const {
    for (int64_t place = 0; place < k && wouldAdmit(other.rows[place], other.scores[place]); place++) admit(other.rows[place], other.scores[place]);
  }

  // Best first.
  INLINE void sort() const {
    for (int64_t last = k - 1; last > 0; last--) {
      const int32_t row = rows[0];
      const float score = scores[0];
      replaceWorst(rows[last], scores[last], last);
      put(last, row, score);
    }
  }

 private:
  INLINE void put(int64_t place, int32_t row, float score) const {
    rows[place] = row;
    scores[place] = score;
  }

  INLINE bool isBehind(int64_t place, int32_t row, float score) const { return scores[place] < score || (scores[place] == score && rows[place] > row); }

  INLINE void replaceWorst(int32_t row, float score, int64_t size) const {
    int64_t place = 0;
    for (int64_t child = 1; child < size; child = 2 * place + 1) {
      if (child + 1 < size && isBehind(child + 1, rows[child], scores[child])) child++;
      if (!isBehind(child, row, score)) break;
      put(place, rows[child], scores[child]);
      place = child;
    }
    put(place, row, score);
  }
};

// See `topK` in src/engine/tensor/kernels.ts.
struct TopK {
  Matrix queries, catalogue;
  // Each query's in-edges are the items that it is not offered, rising.
  Edges excluded;
  // For each item, 0 if no query is offered it. Null allows all.
  const uint8_t* allowed;
  // A list for each query.
  Leaders result;

  // Every rule that keeps an item from a query belongs here. Only items that score well enough are looked up.
  INLINE bool isOffered(int64_t query, int32_t item) const {
    if (allowed && !allowed[item]) return false;
    const int64_t end = excluded.offsets[query + 1];
    int64_t low = excluded.offsets[query];
    for (int64_t high = end; low < high;) {
      const int64_t middle = (low + high) / 2;
      if (excluded.sources[middle] < item) low = middle + 1;
      else high = middle;
    }
    return low == end || excluded.sources[low] != item;
  }

  INLINE void offer(const Leaders& leaders, int64_t query, int32_t item, float score) const {
    if (leaders.wouldAdmit(item, score) && isOffered(query, item)) leaders.admit(item, score);
  }
};

// Merges each `fanIn` neighbouring parts of a catalogue. Both sides are sorted lists, [parts, queries].
struct MergeLeaders {
  Leaders given, merged;
  int64_t parts, queries, fanIn;

  INLINE void operator()(int64_t group, int32_t query) const {
    const Leaders leaders = merged.list(group * queries + query);
    leaders.clear();
    for (int64_t part = group * fanIn; part < smaller(parts, (group + 1) * fanIn); part++) leaders.merge(given.list(part * queries + query));
    leaders.sort();
  }
};
