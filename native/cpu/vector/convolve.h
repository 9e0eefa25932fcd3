// The SE(3) convolution, one coupling f and one tile of pairs at a time. The tile's radial kernels are made, used by
// both of each pair's edges and dropped without leaving the cache; the gradient makes them again.
#pragma once
#include "cpu/vector/radial_tile.h"

namespace {

// [f][unit][row][padded columns], where the rows are the input channels, or with `byOutput` the output channels.
struct RadialLayout {
  const Coupling& op;
  bool byOutput;
  int64_t rows = byOutput ? op.outputs : op.inputs, columns = byOutput ? op.inputs : op.outputs, width = padded(columns);
  // The extra line keeps a power of two from putting every row in one cache set.
  int64_t size = rows * width, stride = size + LINE_FLOATS, units = op.hidden.columns, couplingSize = units * stride;
  int64_t inputStride = op.couplings * units, outputStride = op.inputs * inputStride;

  INLINE int64_t total() const { return op.couplings * couplingSize; }

  // Calls body(place in the weight, the stride of its columns, place in this layout) for each coupling and row.
  template <typename Body>
  INLINE void forEachRow(const Body& body) const {
    parallelRanges(op.couplings * rows, 1 + 1024 / columns, [&](int64_t from, int64_t to) {
      for (int64_t i = from; i < to; i++) {
        const int64_t f = i / rows, r = i % rows;
        body(f * units + r * (byOutput ? outputStride : inputStride), byOutput ? inputStride : outputStride, f * couplingSize + r * width);
      }
    });
  }

  INLINE const float* pack() const {
    float* packed = scratch<float>(Slot::weights, total());
    if (width > columns) zero(packed, total());
    forEachRow([&](int64_t stored, int64_t step, int64_t at) { transposeRows(op.weight.data + stored, step, packed + at, stride, columns, units); });
    return packed;
  }
};

INLINE RowsAt<false> paddedFeatures(const Coupling& op) {
  const int64_t width = padded(op.inputs);
  if (width == op.inputs) return rowsAt(op.features.data, width);
  float* copy = scratch<float>(Slot::bias, op.features.rows * width);
  for (int64_t r = 0; r < op.features.rows; r++) {
    for (int64_t c = 0; c < width; c += LANES) store(copy + r * width + c, loadSome(op.features.row(r) + c, op.inputs - c));
  }
  return rowsAt(copy, width);
}

// Calls body(Constant<from>), so that a feature's components can stay in registers.
template <typename Body>
INLINE void withComponents(const Coupling& op, const Body& body) {
  withConstant<4>((op.from + 1) / 2, [&](auto degrees) __attribute__((always_inline)) { body(Constant<2 * degrees.value - 1>{}); });
}

// rotated [2 · to, padded inputs]: the pair's two senders' features, each through its basis.
INLINE void rotate(const Coupling& op, RowsAt<false> features, int64_t pair, int32_t f, float* rotated) {
  const int64_t width = features.stride, to = op.to;
  const float* basis = op.basis.row(pair) + f * to * op.from;
  withComponents(op, [&](auto from) __attribute__((always_inline)) {
    UNROLL for (int side = 0; side < 2; side++) {
      const float *sent = features.row(op.senders[2 * pair + side] * int64_t{from.value}), sign = side ? op.mirror(f) : 1;
      for (int64_t c = 0; c < width; c += LANES) {
        Vec values[from.value];
        UNROLL for (int a = 0; a < from.value; a++) values[a] = sign * load(sent + a * width + c);
        for (int64_t b = 0; b < to; b++) {
          Vec sum{};
          UNROLL for (int a = 0; a < from.value; a++) sum += basis[b * from.value + a] * values[a];
          store(rotated + (side * to + b) * width + c, sum);
        }
      }
    }
  });
}

// Its transpose, which adds to the pair's two rows of `ofSent`.
INLINE void rotateBack(const Coupling& op, RowsAt<false> ofRotated, int64_t pair, int32_t f, Matrix ofSent) {
  const int64_t inputs = op.inputs, to = op.to;
  const float* basis = op.basis.row(pair) + f * to * op.from;
  withComponents(op, [&](auto from) __attribute__((always_inline)) {
    UNROLL for (int side = 0; side < 2; side++) {
      const float sign = side ? op.mirror(f) : 1;
      for (int64_t c = 0; c < inputs; c += LANES) {
        float* target = ofSent.row(2 * pair + side) + c;
        Vec sums[from.value] = {};
        for (int64_t b = 0; b < to; b++) {
          const Vec value = load(ofRotated.row(side * to + b) + c);
          UNROLL for (int a = 0; a < from.value; a++) sums[a] += basis[b * from.value + a] * value;
        }
        UNROLL for (int a = 0; a < from.value; a++) storeSome(target + a * inputs, loadSome(target + a * inputs, inputs - c) + sign * sums[a], inputs - c);
      }
    }
  });
}

// target [rows, columns] += left · right, where right's rows are padded and the target's are not.
INLINE void addProduct(Left left, const float* right, float* target, int64_t rows, int64_t columns, int64_t depth, float* spare) {
  const int64_t width = padded(columns);
  if (width == columns) return smallProduct<true>(left, rowsAt(right, width), rowsAt(target, width), rows, width, depth);
  smallProduct<false>(left, rowsAt(right, width), rowsAt(spare, width), rows, width, depth);
  for (int64_t r = 0; r < rows; r++) {
    for (int64_t c = 0; c < columns; c++) target[r * columns + c] += spare[r * width + c];
  }
}

void convolve(const Coupling& op, Matrix messages, bool add) {
  const RadialLayout layout{op, false};
  const float* packed = layout.pack();
  const RowsAt<false> features = paddedFeatures(op);
  parallelRanges(op.hidden.rows, 4 * TILE_PAIRS, [&](int64_t begin, int64_t end) {
    float* kernels = scratch<float>(Slot::result, TILE_PAIRS * layout.stride);
    float* rotated = scratch<float>(Slot::left, 2 * op.to * (features.stride + layout.width));
    const RadialTile* tiles = radialTiles(op, begin, end);
    if (!add) zero(messages.row(2 * begin), 2 * (end - begin) * messages.columns);
    for (int32_t f = 0; f < op.couplings; f++) {
      for (int64_t first = begin; first < end; first += TILE_PAIRS) {
        const RadialTile& tile = tiles[(first - begin) / TILE_PAIRS];
        const int64_t pairs = tile.pairs;
        tile.expand(packed + f * layout.couplingSize, rowsAt(kernels, layout.stride), layout.size);
        for (int64_t p = 0; p < pairs; p++) {
          rotate(op, features, first + p, f, rotated);
          addProduct({rotated, features.stride, 1}, kernels + p * layout.stride, messages.row(2 * (first + p)), 2 * op.to, op.outputs, op.inputs,
                     rotated + 2 * op.to * features.stride);
        }
      }
    }
  });
}

void convolveGradient(const Coupling& op, Matrix gradient, Matrix ofSent, Matrix ofHidden, Matrix ofWeight) {
  const RadialLayout layout{op, true};
  const int64_t count = op.hidden.rows, width = layout.width, stride = layout.stride, rows = 2 * op.to;
  const float* packed = layout.pack();
  const RowsAt<false> features = paddedFeatures(op);
  // Each chunk sums its own gradient of the weights. Their number depends on the shapes alone.
  int64_t chunks = 1;
  while (chunks < 16 && count >= 512 * chunks) chunks *= 2;
  float* partials = scratch<float>(Slot::partials, chunks * layout.total());

  parallelFor(chunks, [&](int64_t chunk) {
    const int64_t begin = count * chunk / chunks, end = count * (chunk + 1) / chunks;
    float* kernels = scratch<float>(Slot::result, TILE_PAIRS * stride);
    float* rotated = scratch<float>(Slot::left, 2 * rows * width);
    float* ofRotated = rotated + rows * width;
    const RadialTile* tiles = radialTiles(op, begin, end);
    zero(ofSent.row(2 * begin), 2 * (end - begin) * ofSent.columns);
    zero(ofHidden.row(begin), (end - begin) * ofHidden.columns);
    for (int32_t f = 0; f < op.couplings; f++) {
      float* sums = partials + chunk * layout.total() + f * layout.couplingSize;
      zero(sums, layout.couplingSize);
      for (int64_t first = begin; first < end; first += TILE_PAIRS) {
        const RadialTile& tile = tiles[(first - begin) / TILE_PAIRS];
        const int64_t pairs = tile.pairs;
        const float* weights = packed + f * layout.couplingSize;
        tile.expand(weights, rowsAt(kernels, stride), layout.size);
        for (int64_t p = 0; p < pairs; p++) {
          const int64_t pair = first + p;
          const float* upstream = gradient.row(2 * pair);
          const RowsAt<false> kernel = rowsAt(kernels + p * stride, width);
          smallProduct<false>({upstream, op.outputs, 1}, kernel, rowsAt(ofRotated, width), rows, width, op.outputs);
          rotateBack(op, rowsAt(ofRotated, width), pair, f, ofSent);
          // The kernel's gradient takes its place.
          rotate(op, features, pair, f, rotated);
          smallProduct<false>({upstream, 1, op.outputs}, rowsAt(rotated, width), kernel, op.outputs, width, rows);
        }
        tile.collect(rowsAt(kernels, stride), sums, layout.size);
        rowDots(rowsAt(kernels, stride), pairs, tile.of(weights, stride), tile.count, layout.size, [&](int64_t p, int64_t k, float dot) {
          ofHidden.row(first + p)[tile.units[k]] += dot;
        });
      }
    }
    for (int64_t i = begin * layout.units; i < end * layout.units; i++) ofHidden.data[i] = op.hidden.data[i] != 0 ? ofHidden.data[i] : 0;
  });

  layout.forEachRow([&](int64_t stored, int64_t step, int64_t at) {
    for (int64_t chunk = 1; chunk < chunks; chunk++) {
      for (int64_t k = 0; k < layout.units; k++) {
        float* row = partials + at + k * stride;
        for (int64_t c = 0; c < width; c += LANES) store(row + c, load(row + c) + load(row + chunk * layout.total() + c));
      }
    }
    transposeRows(partials + at, stride, ofWeight.data + stored, step, layout.units, layout.columns);
  });
}

}  // namespace
