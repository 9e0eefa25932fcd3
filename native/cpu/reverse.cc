// The gradient of an aggregation is an aggregation along the reversed edges: each row is then written once, by one
// thread, in a fixed order, where a scatter would need atomics.
#include <algorithm>

#include "cpu/kernels.h"
#include "cpu/threads.h"

namespace {

int64_t wordsFor(const Edges& edges, int64_t rows) { return rows + 2 + 2 * edges.offsets[edges.destinations]; }

}  // namespace

Edges transposeEdges(const Edges& edges, int64_t rows, int32_t* offsets, int32_t* sources, float* weights) {
  const int64_t count = edges.offsets[edges.destinations];
  // Counted two places up, so that offsets[u + 1] is u's cursor while filling and its end afterwards.
  std::fill_n(offsets, rows + 2, 0);
  for (int64_t e = 0; e < count; e++) offsets[edges.sources[e] + 2]++;
  for (int64_t u = 2; u < rows + 2; u++) offsets[u] += offsets[u - 1];
  for (int64_t v = 0; v < edges.destinations; v++) {
    const int64_t from = edges.offsets[v], to = edges.offsets[v + 1];
    const float scale = edges.mean && to > from ? 1.0f / (to - from) : 1.0f;
    for (int64_t e = from; e < to; e++) {
      const int32_t at = offsets[edges.sources[e] + 1]++;
      sources[at] = v;
      weights[at] = edges.weights ? scale * edges.weights[e] : scale;
    }
  }
  return {rows, {offsets, nullptr}, sources, weights, false};
}

void reverseEdges(List<Term> terms, int64_t rows) {
  int64_t words = 0;
  for (const Term& term : terms) words += term.reversed ? wordsFor(term.edges, rows) : 0;
  int32_t* memory = scratch<int32_t>(Slot::reversed, words);
  for (Term& term : terms) {
    if (!term.reversed) continue;
    int32_t* sources = memory + rows + 2;
    term.edges = transposeEdges(term.edges, rows, memory, sources, reinterpret_cast<float*>(sources + term.edges.offsets[term.edges.destinations]));
    term.reversed = false;
    memory += wordsFor(term.edges, rows);
  }
}
