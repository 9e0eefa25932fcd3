// One destination's weighted draw without replacement: `pickByWeight` of src/engine/samplers/loops.ts, in its order.
#pragma once
#include <cmath>

#include "shared/hash.h"

constexpr int64_t TRIES_PER_EDGE = 2;

// The heap of samplers/race.ts, slowest on top.
INLINE void enterRace(int32_t* items, double* times, int32_t places, int32_t item, double time) {
  int32_t at = 0;
  for (int32_t child = 1; child < places; child = 2 * at + 1) {
    if (child + 1 < places && times[child + 1] > times[child]) child++;
    if (times[child] <= time) break;
    times[at] = times[child];
    items[at] = items[child];
    at = child;
  }
  times[at] = time;
  items[at] = item;
}

// Writes `count` places among the `degree` edges, and needs as many `times`. `taken.has(edge, n)` says whether the
// first n picks hold the edge, and `taken.add(edge, accepted)` hears of every try.
template <typename Taken>
INLINE void pickWeighted(int32_t* picks, double* times, int32_t count, const float* weights, int32_t degree, float peak,
                         uint32_t key, const Taken& taken) {
  const uint32_t placeKey = hash(key, 0), trialKey = hash(key, 1), raceKey = hash(key, 2);
  int32_t picked = 0;
  for (int64_t t = 0; picked < count && t < TRIES_PER_EDGE * degree; t++) {
    const int32_t edge = below(placeKey, t, degree);
    const bool accepted = (uniform(trialKey, t) * peak < weights[edge]) & !taken.has(edge, picked);
    picks[picked] = edge;
    taken.add(edge, accepted);
    picked += accepted;
  }
  const int32_t places = count - picked;
  if (places == 0) return;
  for (int32_t j = 0; j < places; j++) times[j] = INFINITY;
  for (int32_t edge = 0; edge < degree; edge++) {
    const double variate = uniform(raceKey, edge);
    if (!(variate < times[0] * weights[edge]) || taken.has(edge, picked)) continue;
    const double time = -log1p(-variate) / weights[edge];
    if (time < times[0]) enterRace(picks + picked, times, places, edge, time);
  }
}
