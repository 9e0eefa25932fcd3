// Reads a term's rows: copied, or summed along edges, straight from the table by id.
#pragma once
#include "cpu/vector/prefetch.h"

namespace {

constexpr int GATHER_VECTORS = 13;
constexpr int EDGES_AHEAD = 8;
// A table this small is in the L2 cache already.
constexpr int64_t CACHED_FLOATS = 1 << 16;
// In floats. In a larger table even one community's rows outgrow the cache, and are worth prefetching.
constexpr int64_t LARGEST_ORDERED_TABLE = 1 << 27;

INLINE const float* tableRow(const Term& term, int64_t row) { return term.table.row(term.ids ? term.ids[row] : row); }

INLINE float rowScale(const Edges& edges, int64_t degree) { return edges.mean && degree > 0 ? 1.0f / degree : 1.0f; }

// The result rows at places `from` to `to` of an order.
struct Run {
  int64_t from, to;
  const int32_t* order;
  INLINE int64_t row(int64_t place) const { return order ? order[place] : place; }
};

// Where a run's rows go, one after another.
struct Destination {
  Run run;
  float* rows;
  int64_t stride;
  bool add;
};

// Calls body(result row, where it goes).
template <typename Body>
INLINE void forEachRow(const Destination& into, const Body& body) {
  for (int64_t i = into.run.from; i < into.run.to; i++) body(into.run.row(i), into.rows + (i - into.run.from) * into.stride);
}

// Walks a run's edges a few ahead of their use.
struct Lookahead {
  const Edges& edges;
  const Run run;
  int64_t place, edge = 0, end = 0;

  INLINE Lookahead(const Edges& edges, const Run& run) : edges(edges), run(run), place(run.from) {
    for (int i = 0; i < EDGES_AHEAD; i++) next();
  }

  // An edge's source, or 0 when none is left.
  INLINE int32_t next() {
    while (edge == end) {
      if (place == run.to) return 0;
      const int64_t r = run.row(place++);
      edge = edges.offsets[r];
      end = edges.offsets[r + 1];
    }
    return edges.sources[edge++];
  }
};

// V vectors from `column` on. The last is pulled back to end with the row, so it may overlap the one before.
template <int V, bool Weighted>
void aggregatePanel(const Term& term, const Destination& into, int64_t column) {
  const Edges& edges = term.edges;
  const int64_t last = smaller((V - 1) * LANES, term.table.columns - column - LANES);
  const auto place = [&](int v) { return v == V - 1 ? last : v * LANES; };
  const bool cached = term.table.size() <= CACHED_FLOATS;
  Lookahead lookahead(edges, into.run);
  forEachRow(into, [&](int64_t r, float* target) __attribute__((always_inline)) {
    const int64_t begin = edges.offsets[r], end = edges.offsets[r + 1];
    Vec sum[V] = {};
    for (int64_t e = begin; e < end; e++) {
      if (!cached) {
        const float* ahead = tableRow(term, lookahead.next()) + column;
        UNROLL for (int at = 0; at < V * LANES; at += LINE_FLOATS) __builtin_prefetch(ahead + at);
      }
      const float* source = tableRow(term, edges.sources[e]) + column;
      UNROLL for (int v = 0; v < V; v++) {
        if constexpr (Weighted) sum[v] += edges.weights[e] * load(source + place(v));
        else sum[v] += load(source + place(v));
      }
    }
    float* row = target + column;
    const float scale = rowScale(edges, end - begin);
    UNROLL for (int v = 0; v < V; v++) sum[v] = into.add ? sum[v] * scale + load(row + place(v)) : sum[v] * scale;
    UNROLL for (int v = 0; v < V; v++) store(row + place(v), sum[v]);
  });
}

void aggregateNarrow(const Term& given, const Destination& into) {
  // A copy, which the compiler can keep in registers.
  const Term term = given;
  const Edges& edges = term.edges;
  const int64_t width = term.table.columns;
  const float* tableEnd = term.table.row(term.table.rows);
  forEachRow(into, [&](int64_t r, float* row) __attribute__((always_inline)) {
    const int64_t begin = edges.offsets[r], end = edges.offsets[r + 1];
    Vec sum{};
    for (int64_t e = begin; e < end; e++) {
      // The lanes past the row's end are summed too, and never stored.
      const float* source = tableRow(term, edges.sources[e]);
      sum += edges.weight(e) * loadSome(source, tableEnd - source);
    }
    sum *= rowScale(edges, end - begin);
    storeSome(row, into.add ? sum + loadSome(row, width) : sum, width);
  });
}

INLINE bool hasRow(const Term& term, int64_t r) { return term.ids || r < term.table.rows; }

void copyRows(const Term& term, const Destination& into) {
  const int64_t width = term.table.columns;
  forEachRow(into, [&](int64_t r, float* __restrict row) {
    if (!hasRow(term, r)) {
      if (!into.add) zero(row, width);
      return;
    }
    const float* source = tableRow(term, r);
    if (into.add) for (int64_t c = 0; c < width; c++) row[c] += source[c];
    else if (width <= 2 * LANES) for (int64_t c = 0; c < width; c += LANES) storeSome(row + c, loadSome(source + c, width - c), width - c);
    else std::memcpy(row, source, width * sizeof(float));
  });
}

void gather(const Term& term, const Destination& into) {
  if (!term.aggregated) return copyRows(term, into);
  if (term.table.columns < LANES) return aggregateNarrow(term, into);
  const Panels panels(term.table.columns, GATHER_VECTORS);
  for (int64_t p = 0; p < panels.count; p++) {
    withConstant<GATHER_VECTORS>(panels.size(p), [&](auto size) {
      if (term.edges.weights) aggregatePanel<size.value, true>(term, into, panels.start(p) * LANES);
      else aggregatePanel<size.value, false>(term, into, panels.start(p) * LANES);
    });
  }
}

void queueRows(const Term& term, const Run& run, PrefetchQueue& queue) {
  // A prefetch that misses the TLB stalls the processor. Touching every row now lets those page walks overlap.
  const auto add = [&](int64_t r) {
    const float* row = tableRow(term, r);
    __builtin_prefetch(row, 0, 2);
    return queue.add(row, term.table.columns);
  };
  for (int64_t i = run.from; i < run.to; i++) {
    const int64_t r = run.row(i);
    if (!term.aggregated) {
      if (hasRow(term, r)) add(r);
    } else if (run.order && term.table.size() < LARGEST_ORDERED_TABLE) {
      // In an order, most sources are in the cache already, but the lists of edges are scattered.
      const int64_t first = term.edges.offsets[r];
      queue.add(reinterpret_cast<const float*>(term.edges.sources + first), term.edges.offsets[r + 1] - first);
    } else {
      for (int64_t e = term.edges.offsets[r], end = term.edges.offsets[r + 1]; e < end; e++) {
        if (!add(term.edges.sources[e])) return;
      }
    }
  }
}

}  // namespace
