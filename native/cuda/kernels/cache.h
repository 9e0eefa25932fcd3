// The least-recently-used cache of features/cache.ts, in parallel passes. After a lookup, the order of the slots is:
// those that stayed idle, the hits, and those given to misses.
#pragma once
#include "shared/operands.h"

struct Lookup {
  const int32_t* ids;
  int64_t count, size;
  // −1 where there is none.
  int32_t *slotOf, *rowOf;
  // Slots from least to most recently used, before and after. The first lookup has no `order`, and counts up.
  const int32_t* order;
  int32_t* nextOrder;
  // By id: the slot of a hit, −2 − slot for a miss that gets one, or −1.
  int32_t* slots;
  // By slot: whether it was hit. Zero at the start.
  int32_t* hit;
  // How many misses come before each id, and how many idle slots before each place in the order. Both end in the total.
  int32_t *missRanks, *idleRanks;

  INLINE int32_t slotAt(int64_t place) const { return order ? order[place] : place; }
  INLINE int64_t hits() const { return count - missRanks[count]; }
  INLINE int64_t admitted() const { return smaller(missRanks[count], size - hits()); }
};

struct FindSlots : Lookup {
  INLINE void operator()(int64_t i, int64_t) const {
    missRanks[i] = i < count && (slots[i] = slotOf[ids[i]]) < 0;
    if (i < count && slots[i] >= 0) hit[slots[i]] = 1;
  }
};

struct MarkIdle : Lookup {
  INLINE void operator()(int64_t place, int64_t) const { idleRanks[place] = place < size && !hit[slotAt(place)]; }
};

struct Evict : Lookup {
  INLINE void operator()(int64_t place, int64_t) const {
    const int32_t slot = slotAt(place), rank = idleRanks[place];
    if (hit[slot]) return;
    const bool evicted = rank < admitted();
    nextOrder[rank - admitted() + (evicted ? size : 0)] = slot;
    if (evicted && rowOf[slot] >= 0) slotOf[rowOf[slot]] = -1;
  }
};

struct Admit : Lookup {
  INLINE void operator()(int64_t i, int64_t) const {
    const int64_t firstAdmitted = size - admitted(), rank = missRanks[i];
    if (slots[i] >= 0) {
      nextOrder[firstAdmitted - hits() + i - rank] = slots[i];
    } else if (rank < admitted()) {
      const int32_t slot = nextOrder[firstAdmitted + rank];
      rowOf[slot] = ids[i];
      slotOf[ids[i]] = slot;
      slots[i] = -2 - slot;
    }
  }
};

struct ReadThrough {
  const int32_t *ids, *slots;
  Matrix store, cache, result;

  INLINE void operator()(int64_t i, int64_t c) const {
    const int32_t slot = slots[i];
    const float value = result.row(i)[c] = slot >= 0 ? cache.row(slot)[c] : store.row(ids[i])[c];
    if (slot < -1) cache.row(-2 - slot)[c] = value;
  }
};
