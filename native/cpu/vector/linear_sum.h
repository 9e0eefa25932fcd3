// output = activation([rows of every weighted term, side by side] · weightsᵀ + unweighted terms + biases),
// a tile of rows at a time, so that nothing but the inputs and results leaves the cache.
#pragma once
#include "cpu/vector/gather.h"
#include "cpu/vector/kept_product.h"
#include "cpu/vector/thinned_term.h"
#include "shared/hash.h"

namespace {

const float* sumBiases(List<Term> terms, int64_t outputs) {
  float* bias = scratch<float>(Slot::bias, padded(outputs));
  zero(bias, padded(outputs));
  for (const Term& term : terms) {
    for (int64_t o = 0; term.bias.data && o < outputs; o++) bias[o] += term.bias.data[o];
  }
  return bias;
}

// Whether a result is whole cache lines, and too large to be in the cache when it is next read.
INLINE bool isStreamed(Matrix output) {
  return output.size() > (4 << 20) && output.columns % LINE_FLOATS == 0 && reinterpret_cast<uintptr_t>(output.data) % 64 == 0;
}

INLINE uint32_t rowKey(const Activation& activation, int64_t r) { return hash(activation.key, activation.ids ? activation.ids[r] : r); }

// Adds the bias and applies the activation. The dropout mask is that of src/engine/tensor/reference/dropout.ts.
template <bool Dropout>
void finishRow(const float* sums, const float* bias, const Activation& activation, int64_t r, Matrix output) {
  const int64_t width = output.columns;
  const bool relu = activation.relu, streamed = isStreamed(output);
  const int32_t threshold = dropoutThreshold(activation.dropout);
  const float scale = 1 / (1 - activation.dropout);
  float* row = output.row(r);
  const auto finish = [&](int64_t c, Words random) __attribute__((always_inline)) {
    Vec value = load(sums + c) + load(bias + c);
    // Written so that NaN passes through, and a diverged run shows in its loss.
    if (Dropout || relu) value = value < 0 ? Vec{} : value;
    if (Dropout) value = (Integers)random < threshold ? Vec{} : value * scale;
    if (streamed) stream(row + c, value);
    else storeSome(row + c, value, width - c);
  };

  Words counter{};
  if (Dropout) {
    UNROLL for (int i = 0; i < LANES; i++) counter[i] = i * GOLDEN_RATIO;
    counter += rowKey(activation, r);
  }
  for (int64_t group = 0; group < width; group += 32) {
    UNROLL for (int c = 0; c < 16; c += LANES, counter += LANES * GOLDEN_RATIO) {
      const Words random = Dropout ? mix(counter) : counter;
      if (group + c < width) finish(group + c, random);
      if (group + c + 16 < width) finish(group + c + 16, random << 16);
    }
  }
}

// Whole tiles, about a tenth of a millisecond of work at least, and several tasks for each thread.
int64_t rowsPerTask(List<Term> terms, int64_t depth, Matrix output) {
  double work = (depth + 8.0) * output.columns;
  for (const Term& term : terms) {
    if (term.aggregated) work += 8.0 * term.table.columns * term.edges.offsets[output.rows] / output.rows;
    else if (!term.weight.data) work += 16.0 * output.columns;
  }
  // Waking a thread for less costs more than it saves.
  const int64_t rows = work * output.rows < 6e6 ? output.rows : larger(2e6 / work, smaller(output.rows / (8 * threadCount()), 768));
  return TILE_ROWS * larger(ceilDiv(rows, TILE_ROWS), 1);
}

void linearSum(const LinearSum& op) {
  const Matrix output = op.output, joined = op.joined;
  if (output.size() == 0) return;
  int64_t depth = 0;
  for (const Term& term : op.terms) depth += term.weight.data ? term.weight.columns : 0;
  const int64_t stride = padded(output.columns);
  const bool thinned = op.product == Product::float32 && isThinned(op.terms[0], output);
  const int64_t thinnedWidth = thinned ? op.terms[0].table.columns : 0;
  const Vec* packedThinned = thinned ? packThinned(op.terms[0].weight) : nullptr;
  const List<Term> dense{op.terms.items + thinned, op.terms.size - thinned};
  const int64_t denseWidth = depth - thinnedWidth;
  const bool skips = op.product == Product::float32 && skipsDropped(op.activation, denseWidth, output.columns);
  const float* packed = skips   ? packByOutput(dense, denseWidth, output.columns)
                        : depth ? packWeights(dense, denseWidth, output.columns, op.product)
                                : nullptr;
  const float* bias = sumBiases(op.terms, output.columns);
  const auto finish = op.activation.dropout > 0 ? finishRow<true> : finishRow<false>;

  parallelRanges(output.rows, rowsPerTask(op.terms, depth, output), [&](int64_t begin, int64_t end) {
    float* sums = scratch<float>(Slot::result, TILE_ROWS * stride);
    zero(sums, TILE_ROWS * stride);
    PrefetchQueue queue(prefetchesPerTile(depth, stride));
    for (int64_t from = begin; from < end; from += TILE_ROWS) {
      const Run run{from, smaller(from + TILE_ROWS, end), op.order}, next{run.to, smaller(run.to + TILE_ROWS, end), op.order};
      if (depth) {
        const bool inPlace = joined.data && !op.order;
        float* left = inPlace ? joined.row(from) : scratch<float>(Slot::left, TILE_ROWS * depth);
        float* column = left;
        queue.clear();
        for (int64_t i = run.from; i < run.to && !isStreamed(output); i++) queue.add(output.row(run.row(i)), output.columns);
        if (inPlace) queue.add(joined.row(next.from), (next.to - next.from) * depth);
        for (const Term& term : op.terms) {
          if (term.table.size() > CACHED_FLOATS) queueRows(term, next, queue);
          if (!term.weight.data) continue;
          gather(term, {run, column, depth, false});
          column += term.table.columns;
        }
        if (joined.data && !inPlace) {
          forEachRow({run, left, depth, false}, [&](int64_t r, float* row) { std::memcpy(joined.row(r), row, depth * sizeof(float)); });
        }
        Tile tile{left + thinnedWidth, depth, run.to - from, denseWidth, packed, sums, stride};
        if (skips) {
          uint32_t keys[TILE_ROWS];
          for (int64_t i = run.from; i < run.to; i++) keys[i - run.from] = rowKey(op.activation, run.row(i));
          multiplyKept(tile, output.columns, keys, op.activation.dropout, queue);
        } else {
          multiplyTile(tile, op.product, queue);
        }
        tile.left = left;
        if (thinned) addThinned(tile, thinnedWidth, packedThinned, queue);
      }
      bool started = depth > 0;
      for (const Term& term : op.terms) {
        const bool ended = !term.aggregated && !op.order && !hasRow(term, from);
        if (term.weight.data || (ended && (started || &term + 1 < op.terms.end()))) continue;
        gather(term, {run, sums, stride, started});
        started = true;
      }
      forEachRow({run, sums, stride, false}, [&](int64_t r, float* row) { finish(row, bias, op.activation, r, output); });
    }
    fence();
  });
}

}  // namespace
