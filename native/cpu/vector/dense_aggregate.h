// Aggregation where nodes have hundreds of sources, so that every row is read many times. A narrow piece of a range
// of rows is packed to fit the L2 cache, and all the edges that leave it are summed before the next is read.
#pragma once
#include "cpu/vector/gather.h"

namespace {

constexpr int PIECE_FLOATS = LANES == 16 ? 64 : 32, PIECE_VECTORS = PIECE_FLOATS / LANES;
constexpr int64_t RANGE_ROWS = 2048, SHORTEST_RUN = 32, ROWS_AHEAD = 6;

struct Piece {
  int64_t column, width;
  // The destinations, each one's next edge, and its sums so far.
  int64_t from, to;
  int64_t* cursors;
  Vec* sums;
};

// Sums each destination's next edges, for as long as their sources are among the `count` packed rows from `first`.
template <bool Weighted>
void sumRange(const Edges edges, const Piece piece, const Vec* packed, uint32_t first, uint32_t count) {
  for (int64_t i = 0, rows = piece.to - piece.from; i < rows; i++) {
    const int32_t* ahead = edges.sources + piece.cursors[smaller(i + ROWS_AHEAD, rows - 1)];
    UNROLL for (int line = 0; line < 4; line++) __builtin_prefetch(ahead + line * LINE_FLOATS);
    Vec sum[PIECE_VECTORS];
    UNROLL for (int v = 0; v < PIECE_VECTORS; v++) sum[v] = piece.sums[i * PIECE_VECTORS + v];
    int64_t e = piece.cursors[i];
    for (const int64_t end = edges.offsets[piece.from + i + 1]; e < end; e++) {
      const uint64_t place = edges.sources[e] - first;
      if (place >= count) break;
      const Vec* row = packed + place * PIECE_VECTORS;
      UNROLL for (int v = 0; v < PIECE_VECTORS; v++) sum[v] += Weighted ? edges.weights[e] * row[v] : row[v];
    }
    piece.cursors[i] = e;
    UNROLL for (int v = 0; v < PIECE_VECTORS; v++) piece.sums[i * PIECE_VECTORS + v] = sum[v];
  }
}

void aggregatePiece(const Term& term, int64_t sourceCount, const Piece& piece, Matrix result) {
  const Edges& edges = term.edges;
  const auto read = [&](int64_t u, int v) { return loadSome(tableRow(term, u) + piece.column + v * LANES, piece.width - v * LANES); };
  const int64_t meanDegree = edges.offsets[edges.destinations] / edges.destinations;
  const int64_t rangeRows = larger(RANGE_ROWS, sourceCount * SHORTEST_RUN / larger(meanDegree, SHORTEST_RUN));
  Vec* packed = scratch<Vec>(Slot::right, rangeRows * PIECE_VECTORS);
  for (int64_t first = 0; first < sourceCount; first += rangeRows) {
    const int64_t count = smaller(rangeRows, sourceCount - first);
    for (int64_t u = 0; u < count; u++) {
      UNROLL for (int v = 0; v < PIECE_VECTORS; v++) packed[u * PIECE_VECTORS + v] = read(first + u, v);
    }
    (edges.weights ? sumRange<true> : sumRange<false>)(edges, piece, packed, first, count);
  }
  for (int64_t r = piece.from; r < piece.to; r++) {
    const float scale = rowScale(edges, edges.offsets[r + 1] - edges.offsets[r]);
    for (int v = 0; v < PIECE_VECTORS; v++) {
      Vec sum = piece.sums[(r - piece.from) * PIECE_VECTORS + v];
      // Edges are left only where a destination's sources do not rise.
      for (int64_t e = piece.cursors[r - piece.from]; e < edges.offsets[r + 1]; e++) {
        sum += (edges.weights ? edges.weights[e] : 1.0f) * read(edges.sources[e], v);
      }
      storeSome(result.row(r) + piece.column + v * LANES, sum * scale, piece.width - v * LANES);
    }
  }
}

void denseAggregate(const Term& term, int64_t sourceCount, Matrix result) {
  if (result.size() == 0) return;
  const int64_t pieces = ceilDiv(result.columns, PIECE_FLOATS);
  const int64_t chunks = larger(ceilDiv(result.rows, 1 << 15), ceilDiv(4 * threadCount(), pieces));
  parallelFor(pieces * chunks, [&](int64_t task) {
    const int64_t column = task % pieces * PIECE_FLOATS, chunk = task / pieces;
    const int64_t from = result.rows * chunk / chunks, to = result.rows * (chunk + 1) / chunks;
    const Piece piece{column, smaller(PIECE_FLOATS, result.columns - column), from, to,
                      scratch<int64_t>(Slot::masks, to - from), scratch<Vec>(Slot::result, (to - from) * PIECE_VECTORS)};
    std::memset(piece.sums, 0, (to - from) * PIECE_VECTORS * sizeof(Vec));
    for (int64_t r = from; r < to; r++) piece.cursors[r - from] = term.edges.offsets[r];
    aggregatePiece(term, sourceCount, piece, result);
  });
}

}  // namespace
