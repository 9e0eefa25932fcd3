// Top-k on the device. Neighbouring lanes are neighbouring queries, so a warp reads an item once, and its queries and
// scores side by side. The product is not cuBLAS's, whose rounding depends on how many queries share a call.
#pragma once
#include "shared/leaders.h"

// turned [width, queries] = queriesᵀ
struct TurnQueries {
  Matrix queries, turned;

  INLINE void operator()(int64_t column, int32_t query) const { turned.row(column)[query] = queries.row(query)[column]; }
};

// scores [items, queries] = catalogue · turned. A thread takes ITEMS items, and QUERIES queries that are `lanes` apart.
template <int QUERIES>
struct ScoreItems {
  static constexpr int ITEMS = 4;
  Matrix catalogue, turned, scores;
  int64_t lanes;

  INLINE void operator()(int64_t tile, int32_t lane) const {
    const float *items[ITEMS], *queries[QUERIES];
    for (int i = 0; i < ITEMS; i++) items[i] = catalogue.row(smaller(tile * ITEMS + i, catalogue.rows - 1));
    for (int q = 0; q < QUERIES; q++) queries[q] = turned.data + smaller(lane + q * lanes, turned.columns - 1);
    float sums[ITEMS][QUERIES] = {};
    for (int64_t c = 0; c < catalogue.columns; c++) {
      for (int i = 0; i < ITEMS; i++) {
        for (int q = 0; q < QUERIES; q++) sums[i][q] += items[i][c] * queries[q][c * turned.columns];
      }
    }
    for (int i = 0; i < ITEMS; i++) {
      for (int q = 0; q < QUERIES; q++) {
        if (tile * ITEMS + i < scores.rows && lane + q * lanes < scores.columns) scores.row(tile * ITEMS + i)[lane + q * lanes] = sums[i][q];
      }
    }
  }
};

// lists [parts, queries]: the best of each part of `length` items.
struct RankParts {
  TopK op;
  Matrix scores;
  Leaders lists;
  int64_t length;

  INLINE void operator()(int64_t part, int32_t query) const {
    const Leaders leaders = lists.list(part * scores.columns + query);
    leaders.clear();
    for (int64_t item = part * length; item < smaller(scores.rows, (part + 1) * length); item++) op.offer(leaders, query, item, scores.row(item)[query]);
    leaders.sort();
  }
};
