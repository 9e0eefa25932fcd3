// The best items for each query. A tile of items is turned so that each has a lane, and its scores go from the
// registers to the lists. Every score is one chain of multiply-adds, whatever queries share the call.
// Tiles hold only allowed items, so the rows of the others are never read.
#pragma once
#include <cstring>

#include "cpu/vector/simd.h"
#include "shared/leaders.h"

namespace {

constexpr int TILE_ITEMS = TILE_VECTORS * LANES;
constexpr int REGISTER_QUERIES = 6;
// They share the cost of turning a tile, and stay in the L2 cache.
constexpr int TASK_QUERIES = 40 * REGISTER_QUERIES;

// Swaps the runs of SPAN lanes at odd places of `low` with those at even places of `high`.
template <int SPAN>
INLINE void swapRuns(Vec& low, Vec& high) {
  const Vec a = low, b = high;
#if defined(__clang__)
  UNROLL for (int i = 0; i < LANES; i++) {
    if (i & SPAN) low[i] = b[i - SPAN];
    else high[i] = a[i + SPAN];
  }
#else
  Integers picks{};
  UNROLL for (int i = 0; i < LANES; i++) picks[i] = i & SPAN ? LANES + i - SPAN : i;
  low = __builtin_shuffle(a, b, picks);
  high = __builtin_shuffle(a, b, picks + SPAN);
#endif
}

template <int SPAN = LANES / 2>
INLINE void transposeSquare(Vec (&square)[LANES]) {
  UNROLL for (int r = 0; r < LANES; r++) {
    if (!(r & SPAN)) swapRuns<SPAN>(square[r], square[r + SPAN]);
  }
  if constexpr (SPAN > 1) transposeSquare<SPAN / 2>(square);
}

struct ItemTile {
  // Rising.
  int32_t items[TILE_ITEMS];
  int count;

  // Takes the next allowed items before `end`, and returns where it stopped.
  INLINE int64_t fill(const uint8_t* allowed, int64_t item, int64_t end) {
    if (!allowed) {
      count = smaller(TILE_ITEMS, end - item);
      for (int i = 0; i < count; i++) items[i] = item + i;
      return item + count;
    }
    int taken = 0;
    while (taken < TILE_ITEMS && item < end) {
      uint64_t eight = 1;
      if (item + 8 <= end) std::memcpy(&eight, allowed + item, 8);
      if (eight == 0) {
        item += 8;
        continue;
      }
      for (const int64_t stop = smaller(end, item + smaller(8, TILE_ITEMS - taken)); item < stop; item++) {
        items[taken] = item;
        taken += allowed[item] != 0;
      }
    }
    count = taken;
    return item;
  }
};

// The lines of the next tile that have not been asked for: from `next` to `end`, and then the rows of `items`.
struct NextTile {
  const float *next, *end;
  const int32_t *items, *itemsEnd;
  const Matrix* catalogue;

  static INLINE NextTile of(const Matrix& catalogue, const ItemTile& tile) {
    const bool isRun = tile.count > 0 && tile.items[tile.count - 1] - tile.items[0] == tile.count - 1;
    if (isRun) return {catalogue.row(tile.items[0]), catalogue.row(tile.items[0] + tile.count), nullptr, nullptr, nullptr};
    return {nullptr, nullptr, tile.items, tile.items + tile.count, &catalogue};
  }

  INLINE void issue() {
    if (next >= end) {
      if (items == itemsEnd) return;
      next = catalogue->row(*items++);
      end = next + catalogue->columns;
    }
    __builtin_prefetch(next, 0, 2);
    next += LINE_FLOATS;
  }
};

// turned [padded width, TILE_ITEMS] = the tile's items, transposed. Past its last, that one is repeated.
void turnItems(Matrix catalogue, const ItemTile& tile, float* turned, NextTile ahead) {
  const int64_t width = catalogue.columns;
  for (int v = 0; v < TILE_VECTORS; v++) {
    const float* rows[LANES];
    UNROLL for (int r = 0; r < LANES; r++) rows[r] = catalogue.row(tile.items[smaller(v * LANES + r, tile.count - 1)]);
    for (int64_t c = 0; c < width; c += LANES) {
      Vec square[LANES];
      if (c + LANES <= width) UNROLL for (int r = 0; r < LANES; r++) square[r] = load(rows[r] + c);
      else UNROLL for (int r = 0; r < LANES; r++) square[r] = loadSome(rows[r] + c, width - c);
      UNROLL for (int line = 0; line < LANES * LANES / LINE_FLOATS; line++) ahead.issue();
      transposeSquare(square);
      UNROLL for (int r = 0; r < LANES; r++) store(turned + (c + r) * TILE_ITEMS + v * LANES, square[r]);
    }
  }
}

INLINE uint32_t bitsAbove(Vec value, float bar) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(value, _mm512_set1_ps(bar), _CMP_GT_OQ);
#else
  return nonZeroBits(value > bar ? Vec{} + 1 : Vec{});
#endif
}

// Offers a query the tile's item i, for each bit i of `promising`.
__attribute__((noinline)) void offerItems(const TopK& op, const Leaders leaders, int64_t query, const ItemTile& tile, const float* scores, uint64_t promising) {
  for (; promising; promising &= promising - 1) {
    const int i = __builtin_ctzll(promising);
    if (i < tile.count) op.offer(leaders, query, tile.items[i], scores[i]);
  }
}

// Sets R queries against a turned tile. Items come in rising order, so one that ties with a list's worst is behind it.
template <int R>
__attribute__((noinline)) void rankTile(const TopK& op, const Leaders lists, int64_t query, const ItemTile& tile, const float* turned, NextTile& shared) {
  const int64_t width = op.queries.columns;
  const float* queries = op.queries.row(query);
  NextTile ahead = shared;
  Vec sum[R][TILE_VECTORS] = {};
  for (int64_t c = 0; c < width; c++) {
    ahead.issue();
    Vec items[TILE_VECTORS];
    UNROLL for (int v = 0; v < TILE_VECTORS; v++) items[v] = load(turned + c * TILE_ITEMS + v * LANES);
    UNROLL for (int r = 0; r < R; r++) {
      UNROLL for (int v = 0; v < TILE_VECTORS; v++) sum[r][v] += queries[r * width + c] * items[v];
    }
  }
  shared = ahead;
  float scores[R][TILE_ITEMS];
  uint64_t promising[R] = {};
  UNROLL for (int r = 0; r < R; r++) {
    UNROLL for (int v = 0; v < TILE_VECTORS; v++) {
      store(scores[r] + v * LANES, sum[r][v]);
      promising[r] |= uint64_t{bitsAbove(sum[r][v], lists.list(query + r).scores[0])} << v * LANES;
    }
  }
  for (int r = 0; r < R; r++) {
    if (promising[r]) offerItems(op, lists.list(query + r), query + r, tile, scores[r], promising[r]);
  }
}

// Fills the lists of the queries `from` to `to`, from the items `begin` to `end`.
void rankPart(const TopK& op, const Leaders lists, int64_t from, int64_t to, int64_t begin, int64_t end) {
  const Matrix catalogue = op.catalogue;
  float* turned = scratch<float>(Slot::left, padded(catalogue.columns) * TILE_ITEMS);
  // The products of a few queries are over before memory could deliver the next tile.
  const bool isBrief = to - from < 2 * REGISTER_QUERIES;
  for (int64_t query = from; query < to; query++) lists.list(query).clear();
  ItemTile tiles[2];
  int64_t reached = tiles[0].fill(op.allowed, begin, end);
  for (int turn = 0; tiles[turn].count > 0; turn = 1 - turn) {
    const ItemTile& tile = tiles[turn];
    reached = tiles[1 - turn].fill(op.allowed, reached, end);
    const NextTile nextTile = NextTile::of(catalogue, tiles[1 - turn]);
    turnItems(catalogue, tile, turned, isBrief ? nextTile : NextTile{});
    NextTile ahead = isBrief ? NextTile{} : nextTile;
    for (int64_t query = from; query < to; query += REGISTER_QUERIES) {
      withConstant<REGISTER_QUERIES>(smaller(REGISTER_QUERIES, to - query), [&](auto count) { rankTile<count.value>(op, lists, query, tile, turned, ahead); });
    }
  }
  for (int64_t query = from; query < to; query++) lists.list(query).sort();
}

// Threads share out the queries, and the catalogue too where the queries are few.
void topK(const TopK& op) {
  const int64_t queries = op.queries.rows, k = op.result.k;
  if (queries == 0) return;
  const int64_t groups = ceilDiv(queries, TASK_QUERIES), tiles = ceilDiv(op.catalogue.rows, TILE_ITEMS);
  // A part fills lists of its own, which pays only when it is much longer than they are.
  const int64_t parts = larger(1, smaller(ceilDiv(2 * threadCount(), groups), op.catalogue.rows / larger(4096, 16 * k)));
  const int64_t places = parts * queries * k;
  const Leaders lists = parts == 1 ? op.result : Leaders{scratch<int32_t>(Slot::masks, places), scratch<float>(Slot::partials, places), k};
  parallelFor(groups * parts, [&](int64_t task) {
    const int64_t group = task / parts, part = task % parts;
    const int64_t begin = tiles * part / parts * TILE_ITEMS, end = smaller(tiles * (part + 1) / parts * TILE_ITEMS, op.catalogue.rows);
    rankPart(op, lists.list(part * queries), queries * group / groups, queries * (group + 1) / groups, begin, end);
  });
  if (parts == 1) return;
  const MergeLeaders merge{lists, op.result, parts, queries, parts};
  parallelRanges(queries, 1 + 1024 / k, [&](int64_t from, int64_t to) {
    for (int64_t query = from; query < to; query++) merge(0, query);
  });
}

}  // namespace
