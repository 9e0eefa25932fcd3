// The two gradient products of a linear map. After ReLU and dropout of a half, three quarters of the upstream gradient
// is zero, so both walk bit masks of its other entries and multiply only those.
#pragma once
#include "cpu/vector/masked_product.h"

namespace {

INLINE Vec upstreamAt(const Upstream& upstream, int64_t index, int64_t count) {
  const Vec gradient = loadSome(upstream.gradient.data + index, count);
  if (!upstream.output.data) return gradient;
  return loadSome(upstream.output.data + index, count) != 0 ? gradient * upstream.scale : Vec{};
}

void activationGradient(const Upstream& upstream, Matrix result) {
  parallelRanges(result.size(), 1 << 16, [&](int64_t from, int64_t to) {
    for (int64_t i = from; i < to; i += LANES) storeSome(result.data + i, upstreamAt(upstream, i, to - i), to - i);
  });
}

void queueUpstream(const Upstream& upstream, int64_t from, int64_t to, PrefetchQueue& queue) {
  const int64_t floats = (to - from) * upstream.gradient.columns;
  queue.add(upstream.gradient.row(from), floats);
  if (upstream.output.data) queue.add(upstream.output.row(from), floats);
}

// An odd number of cache lines, so that a column's entries do not compete for one cache set.
INLINE int64_t spreadStride(int64_t columns) { return (ceilDiv(columns, LINE_FLOATS) | 1) * LINE_FLOATS; }

// One task's share of a weight gradient: some rows, and the outputs from `first` to `last`.
struct WeightShare {
  int64_t begin, end, first, last;
  Vec* partial;  // [panel][every output][the panel's vectors]
  float* bias;
};

// Copies the upstream rows into `values`, and gives each output its mask over those rows and its sum.
void readColumns(const Upstream& upstream, const WeightShare& share, int64_t from, int64_t to, float* values,
                 uint64_t* masks) {
  const int64_t width = share.last - share.first, stride = spreadStride(width);
  for (int64_t r = from; r < to; r++) {
    const int64_t start = r * upstream.gradient.columns + share.first;
    float* row = values + (r - from) * stride;
    for (int64_t c = 0; c < width; c += LANES) store(row + c, upstreamAt(upstream, start + c, width - c));
  }
  for (int64_t c = 0; c < width; c += LANES) {
    Words halves[2] = {};
    Vec sum{};
    UNROLL for (int half = 0; half < 2; half++) {
      Words bit = Words{} + 1;
      for (int64_t r = half * 32; r < smaller(half * 32 + 32, to - from); r++, bit += bit) {
        const Vec value = load(values + r * stride + c);
        halves[half] |= (Words)(value != 0) & bit;
        sum += value;
      }
    }
    for (int i = 0; i < LANES; i++) masks[c + i] = halves[0][i] | uint64_t{halves[1][i]} << 32;
    store(share.bias + share.first + c, load(share.bias + share.first + c) + sum);
  }
}

void sumWeightShare(const Upstream& upstream, Matrix joined, const Panels& panels, const WeightShare& share) {
  const int64_t outputs = upstream.gradient.columns, width = share.last - share.first;
  float* values = scratch<float>(Slot::left, BLOCK * spreadStride(width));
  uint64_t* masks = scratch<uint64_t>(Slot::masks, padded(width));
  Vec* right = scratch<Vec>(Slot::right, BLOCK * panels.vectors);
  PrefetchQueue queue(4 * width * panels.count);
  const auto result = [&](int64_t p) { return share.partial + panels.start(p) * outputs + share.first * panels.size(p); };

  zero(share.bias + share.first, padded(width));
  for (int64_t p = 0; p < panels.count; p++) std::memset(result(p), 0, width * panels.size(p) * sizeof(Vec));
  for (int64_t from = share.begin; from < share.end; from += BLOCK) {
    const int64_t to = smaller(from + BLOCK, share.end), nextTo = smaller(to + BLOCK, share.end);
    readColumns(upstream, share, from, to, values, masks);
    packPanels(joined, from, to, panels, BLOCK, right);
    queue.clear();
    queue.add(joined.row(to), (nextTo - to) * joined.columns);
    if (width == outputs) queueUpstream(upstream, to, nextTo, queue);
    const MaskedBlock left{width, masks, values, 1, spreadStride(width)};
    for (int64_t p = 0; p < panels.count; p++) {
      addMaskedProduct(panels.size(p), result(p), left, right + panels.start(p) * BLOCK, queue);
    }
  }
}

// [weights side by side] = upstreamᵀ · joined, and bias = upstream's column sums.
void weightGradients(const Upstream& upstream, Matrix joined, List<Matrix> weights, Matrix bias) {
  const int64_t rows = upstream.gradient.rows, outputs = upstream.gradient.columns;
  const Panels panels(joined.columns, PANEL_VECTORS);
  const int64_t partialVectors = panels.vectors * outputs;
  // The chunks fix the order of the sum, so they depend on the shapes alone. Splitting the outputs changes no bit.
  int64_t chunks = 1;
  while (chunks < 16 && chunks * 2048 < rows && chunks * panels.vectors * LANES * outputs < (8 << 20)) chunks *= 2;
  const int64_t chunkRows = BLOCK * ceilDiv(rows, chunks * BLOCK);
  const bool small = 1.0 * rows * outputs * joined.columns < 4e6;
  const int64_t groupWidth = padded(ceilDiv(outputs, small ? 1 : ceilDiv(threadCount(), chunks)));
  const int64_t groups = ceilDiv(outputs, groupWidth);
  Vec* partials = scratch<Vec>(Slot::partials, chunks * partialVectors);
  float* biases = scratch<float>(Slot::bias, chunks * padded(outputs));

  parallelFor(chunks * groups, [&](int64_t task) {
    const int64_t chunk = task / groups, first = task % groups * groupWidth;
    sumWeightShare(upstream, joined, panels,
                   {chunk * chunkRows, smaller((chunk + 1) * chunkRows, rows), first, smaller(first + groupWidth, outputs),
                    partials + chunk * partialVectors, biases + chunk * padded(outputs)});
  });

  parallelRanges(outputs, ceilDiv(1 << 14, chunks * panels.vectors + 1), [&](int64_t from, int64_t to) {
    Vec* row = scratch<Vec>(Slot::result, panels.vectors);
    for (int64_t o = from; o < to; o++) {
      for (int64_t p = 0; p < panels.count; p++) {
        const int64_t start = panels.start(p), size = panels.size(p);
        for (int64_t v = 0; v < size; v++) {
          Vec sum{};
          for (int64_t i = 0; i < chunks; i++) sum += partials[i * partialVectors + start * outputs + o * size + v];
          row[start + v] = sum;
        }
      }
      const float* column = reinterpret_cast<const float*>(row);
      for (const Matrix& weight : weights) {
        std::memcpy(weight.row(o), column, weight.columns * sizeof(float));
        column += weight.columns;
      }
      bias.data[o] = 0;
      for (int64_t i = 0; i < chunks; i++) bias.data[o] += biases[i * padded(outputs) + o];
    }
  });
}

// Copies the upstream rows into `values`, and gives each row a mask for each BLOCK of outputs: masks[block][row].
void readRows(const Upstream& upstream, int64_t from, int64_t to, float* values, uint64_t* masks) {
  const int64_t outputs = upstream.gradient.columns, stride = spreadStride(outputs);
  for (int64_t r = 0; r < to - from; r++) {
    for (int64_t first = 0; first < outputs; first += BLOCK) {
      uint64_t mask = 0;
      for (int64_t c = first; c < smaller(first + BLOCK, outputs); c += LANES) {
        const Vec value = upstreamAt(upstream, (from + r) * outputs + c, outputs - c);
        store(values + r * stride + c, value);
        mask |= uint64_t{nonZeroBits(value)} << (c - first);
      }
      masks[first + r] = mask;
    }
  }
}

// inputs[i] = upstream · weights[i]
void inputGradients(const Upstream& upstream, List<Matrix> weights, List<Matrix> inputs) {
  const int64_t rows = upstream.gradient.rows, outputs = upstream.gradient.columns, stride = spreadStride(outputs);
  int64_t vectors = 0;
  for (const Matrix& weight : weights) vectors += ceilDiv(weight.columns, LANES);
  Vec* const packed = scratch<Vec>(Slot::weights, vectors * outputs);
  Vec* into = packed;
  for (const Matrix& weight : weights) {
    const Panels panels(weight.columns, PANEL_VECTORS);
    packPanels(weight, 0, outputs, panels, outputs, into);
    into += panels.vectors * outputs;
  }

  const int64_t taskRows = larger(2e6 / (vectors * LANES * outputs + 1), smaller(rows / (8 * threadCount()), 512));
  parallelRanges(rows, BLOCK * larger(ceilDiv(taskRows, BLOCK), 1), [&](int64_t begin, int64_t end) {
    float* values = scratch<float>(Slot::left, BLOCK * stride);
    uint64_t* masks = scratch<uint64_t>(Slot::masks, outputs + BLOCK);
    Vec* result = scratch<Vec>(Slot::result, BLOCK * PANEL_VECTORS);
    PrefetchQueue queue(BLOCK * (2 * outputs + vectors * LANES) / LINE_FLOATS + 8);
    for (int64_t from = begin; from < end; from += BLOCK) {
      const int64_t to = smaller(from + BLOCK, end), count = to - from;
      readRows(upstream, from, to, values, masks);
      queue.clear();
      for (const Matrix& input : inputs) queue.add(input.row(from), count * input.columns);
      queueUpstream(upstream, to, smaller(to + BLOCK, end), queue);
      const Vec* right = packed;
      for (const Matrix& input : inputs) {
        const Panels panels(input.columns, PANEL_VECTORS);
        for (int64_t p = 0; p < panels.count; p++) {
          const int64_t size = panels.size(p), column = panels.start(p) * LANES;
          std::memset(result, 0, count * size * sizeof(Vec));
          for (int64_t first = 0; first < outputs; first += BLOCK) {
            addMaskedProduct(size, result, {count, masks + first, values + first, stride, 1}, right + first * size, queue);
          }
          for (int64_t r = 0; r < count; r++) {
            for (int64_t v = 0, c = column; v < size; v++, c += LANES) {
              storeSome(input.row(from + r) + c, result[r * size + v], input.columns - c);
            }
          }
          right += outputs * size;
        }
      }
    }
  });
}

}  // namespace
