// Reads a term's rows: copied, or summed along edges, straight from the table by id.
#pragma once
#include "cpu/vector/prefetch.h"

namespace {

constexpr int GATHER_VECTORS = 13;
constexpr int EDGES_AHEAD = 8;

INLINE const float* tableRow(const Term& term, int64_t row) { return term.table.row(term.ids ? term.ids[row] : row); }

INLINE float rowScale(const Edges& edges, int64_t degree) { return edges.mean && degree > 0 ? 1.0f / degree : 1.0f; }

// A run of result rows, and where they go.
struct Destination {
  int64_t from, to;
  float* rows;
  int64_t stride;
  bool add;
  INLINE float* row(int64_t r) const { return rows + (r - from) * stride; }
};

// V vectors from `column` on. The last is pulled back to end with the row, so it may overlap the one before.
template <int V, bool Weighted>
void aggregatePanel(const Term& term, const Destination& into, int64_t column) {
  const Edges& edges = term.edges;
  const int64_t last = smaller((V - 1) * LANES, term.table.columns - column - LANES);
  const int64_t lastEdge = edges.offsets[edges.destinations] - 1;
  const auto place = [&](int v) { return v == V - 1 ? last : v * LANES; };
  for (int64_t r = into.from; r < into.to; r++) {
    const int64_t begin = edges.offsets[r], end = edges.offsets[r + 1];
    Vec sum[V] = {};
    for (int64_t e = begin; e < end; e++) {
      const float* ahead = tableRow(term, edges.sources[smaller(e + EDGES_AHEAD, lastEdge)]) + column;
      UNROLL for (int at = 0; at < V * LANES; at += LINE_FLOATS) __builtin_prefetch(ahead + at);
      const float* source = tableRow(term, edges.sources[e]) + column;
      UNROLL for (int v = 0; v < V; v++) {
        if constexpr (Weighted) sum[v] += edges.weights[e] * load(source + place(v));
        else sum[v] += load(source + place(v));
      }
    }
    float* row = into.row(r) + column;
    const float scale = rowScale(edges, end - begin);
    UNROLL for (int v = 0; v < V; v++) sum[v] = into.add ? sum[v] * scale + load(row + place(v)) : sum[v] * scale;
    UNROLL for (int v = 0; v < V; v++) store(row + place(v), sum[v]);
  }
}

void aggregateNarrow(const Term& term, const Destination& into) {
  const Edges& edges = term.edges;
  const int64_t width = term.table.columns;
  for (int64_t r = into.from; r < into.to; r++) {
    const int64_t begin = edges.offsets[r], end = edges.offsets[r + 1];
    float sum[LANES] = {};
    for (int64_t e = begin; e < end; e++) {
      const float* source = tableRow(term, edges.sources[e]);
      const float weight = edges.weights ? edges.weights[e] : 1.0f;
      for (int64_t c = 0; c < width; c++) sum[c] += weight * source[c];
    }
    float* row = into.row(r);
    for (int64_t c = 0; c < width; c++) row[c] = sum[c] * rowScale(edges, end - begin) + (into.add ? row[c] : 0);
  }
}

void copyRows(const Term& term, const Destination& into) {
  const int64_t width = term.table.columns;
  for (int64_t r = into.from; r < into.to; r++) {
    float* __restrict row = into.row(r);
    if (!term.ids && r >= term.table.rows) {
      if (!into.add) zero(row, width);
      continue;
    }
    const float* source = tableRow(term, r);
    if (into.add) for (int64_t c = 0; c < width; c++) row[c] += source[c];
    else std::memcpy(row, source, width * sizeof(float));
  }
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

void queueRows(const Term& term, int64_t from, int64_t to, PrefetchQueue& queue) {
  // A prefetch that misses the TLB stalls the processor. Touching every row now lets those page walks overlap.
  const auto add = [&](int64_t r) {
    const float* row = tableRow(term, r);
    __builtin_prefetch(row, 0, 2);
    return queue.add(row, term.table.columns);
  };
  if (term.aggregated) {
    for (int64_t e = term.edges.offsets[from], end = term.edges.offsets[to]; e < end && add(term.edges.sources[e]);) e++;
  } else {
    for (int64_t r = from; r < to && (term.ids || r < term.table.rows) && add(r);) r++;
  }
}

}  // namespace
