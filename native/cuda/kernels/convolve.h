// An SE(3) convolution over all degree pairs at once, between cuBLAS's batched products. A slot is one coupling f of one
// pair of degrees. Each slot has a radial kernel of inputs · widest values for every pair of atoms, padded with zeros
// where a degree has fewer outputs. It is laid out so that neighbouring threads read neighbouring values: by input on
// the way forward, and by output on the way back.
#pragma once
#include "cuda/kernels/rows.h"

struct Slots {
  static constexpr int MOST_DEGREES = 4, MOST_COMPONENTS = 7, MOST_NETWORKS = 16, MOST_SLOTS = 44;
  int32_t inputDegrees, outputDegrees, inputs, widest, units, outputs[MOST_DEGREES];
  // A network is a pair of degrees: output degree · inputDegrees + input degree.
  int32_t networks, slots, firstSlot[MOST_NETWORKS + 1], networkOf[MOST_SLOTS];
  // `count` of the `pairs` are worked on, from `first` on.
  int64_t atoms, pairs, first, count;

  INLINE int32_t couplings(int32_t network) const { return firstSlot[network + 1] - firstSlot[network]; }
  INLINE int64_t kernelSize() const { return int64_t{inputs} * widest; }
};

// packed [slots · kernelSize, units]
struct PackRadialWeights : Slots {
  const float* weights[MOST_NETWORKS];
  float* packed;
  bool byOutput;

  INLINE void operator()(int64_t slot, int32_t lane) const {
    const int32_t network = networkOf[slot], k = lane % units, place = lane / units;
    const int32_t c = byOutput ? place % inputs : place / widest, o = byOutput ? place / inputs : place % widest;
    const int64_t stored = ((int64_t{o} * inputs + c) * couplings(network) + slot - firstSlot[network]) * units + k;
    packed[slot * kernelSize() * units + lane] = o < outputs[network / inputDegrees] ? weights[network][stored] : 0;
  }
};

// The reverse, from the layout by output.
struct UnpackRadialWeights : Slots {
  float* weights[MOST_NETWORKS];
  const float* packed;

  INLINE void operator()(int64_t slot, int32_t lane) const {
    const int32_t network = networkOf[slot], k = lane % units, place = lane / units;
    if (place / inputs >= outputs[network / inputDegrees]) return;
    weights[network][(int64_t{place} * couplings(network) + slot - firstSlot[network]) * units + k] = packed[slot * kernelSize() * units + lane];
  }
};

// From hidden [networks · pairs, units] to bySlot [slots · count, units].
struct SpreadUnits : Slots {
  const float* hidden;
  float* bySlot;

  INLINE void operator()(int64_t slot, int32_t lane) const { bySlot[slot * count * units + lane] = hidden[(networkOf[slot] * pairs + first) * units + lane]; }
};

// Its transpose, where the units are on.
struct CollectUnits : Slots {
  const float *hidden, *bySlot;
  float* ofHidden;

  INLINE void operator()(int64_t network, int32_t lane) const {
    float sum = 0;
    for (int32_t slot = firstSlot[network]; slot < firstSlot[network + 1]; slot++) sum += bySlot[slot * count * units + lane];
    const int64_t at = (network * pairs + first) * units + lane;
    ofHidden[at] = hidden[at] != 0 ? sum : 0;
  }
};

struct Contraction : Slots {
  const float* bases[MOST_NETWORKS];
  const int32_t* senders;
  const float* features;
  // Or their gradient.
  float* messages[MOST_DEGREES];
  // [slots · count, kernelSize]
  float* kernels;

  INLINE const float* sent(int32_t degree, int64_t edge) const { return features + (atoms * degree * degree + senders[edge] * int64_t{2 * degree + 1}) * inputs; }
  INLINE float* message(int32_t degree, int64_t edge) const { return messages[degree] + edge * (2 * degree + 1) * outputs[degree]; }
  INLINE float* kernel(int32_t slot, int64_t pair) const { return kernels + (slot * count + pair - first) * kernelSize(); }

  // [2·output + 1, 2·input + 1]
  INLINE const float* basis(int32_t input, int32_t output, int32_t f, int64_t pair) const {
    const int32_t network = output * inputDegrees + input;
    return bases[network] + (pair * couplings(network) + f) * (2 * output + 1) * (2 * input + 1);
  }

  // Of the basis, for a pair's second edge.
  INLINE static float mirror(int32_t input, int32_t output, int32_t f) { return (input + output + f) % 2 ? -1 : 1; }
};

// Loops of a known length are unrolled, which keeps a thread's arrays in registers.
#ifdef __CUDA_ARCH__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif

// Sends the features through the kernels and the bases to the messages, or with `Back` the messages' gradient to
// `ofSent`. A thread has one channel of one degree, for both edges of a pair, and reads V channels of the other side at
// a time, the same ones as its neighbours.
template <bool Back, int V>
struct Apply : Contraction {
  // Of a kernel's values, this many are asked for before the first is used: they come from device memory, not a cache.
  static constexpr int AHEAD = 4 * V;
  // [edges, inputDegrees² · inputs]
  float* ofSent;

  // Adds what comes from degree `Source`.
  template <int Source>
  INLINE void add(int32_t target, int64_t pair, int32_t lane, float (&sums)[2][MOST_COMPONENTS]) const {
    constexpr int SIZE = 2 * Source + 1;
    const int32_t input = Back ? target : Source, output = Back ? Source : target, network = output * inputDegrees + input;
    const int32_t depth = Back ? outputs[Source] : inputs, step = Back ? inputs : widest, size = 2 * target + 1;
    const float* rows[2];
    UNROLLED for (int side = 0; side < 2; side++) rows[side] = Back ? message(Source, 2 * pair + side) : sent(Source, 2 * pair + side);
    for (int32_t f = 0; f < couplings(network); f++) {
      const float* column = kernel(firstSlot[network] + f, pair) + lane;
      float mixed[2][SIZE] = {};
      for (int32_t start = 0; start < depth; start += AHEAD) {
        float factors[AHEAD];
        UNROLLED for (int c = 0; c < AHEAD; c++) factors[c] = start + c < depth ? column[(start + c) * step] : 0;
        UNROLLED for (int c = 0; c < AHEAD; c += V) {
          if (start + c >= depth) continue;
          UNROLLED for (int side = 0; side < 2; side++) {
            UNROLLED for (int a = 0; a < SIZE; a++) {
              const Pack<V> pack = *reinterpret_cast<const Pack<V>*>(rows[side] + a * depth + start + c);
              UNROLLED for (int v = 0; v < V; v++) mixed[side][a] += factors[c + v] * pack.values[v];
            }
          }
        }
      }
      const float *turn = basis(input, output, f, pair), sign = mirror(input, output, f);
      UNROLLED for (int b = 0; b < MOST_COMPONENTS; b++) {
        if (b >= size) continue;
        UNROLLED for (int a = 0; a < SIZE; a++) {
          const float factor = turn[Back ? a * size + b : b * SIZE + a];
          sums[0][b] += factor * mixed[0][a];
          sums[1][b] += sign * factor * mixed[1][a];
        }
      }
    }
  }

  INLINE void operator()(int64_t row, int32_t lane) const {
    const int32_t targets = Back ? inputDegrees : outputDegrees, sources = Back ? outputDegrees : inputDegrees;
    const int32_t target = row % targets, width = Back ? inputs : outputs[target];
    const int64_t pair = first + row / targets;
    if (lane >= width) return;
    float sums[2][MOST_COMPONENTS] = {};
    add<0>(target, pair, lane, sums);
    if (sources > 1) add<1>(target, pair, lane, sums);
    if (sources > 2) add<2>(target, pair, lane, sums);
    if (sources > 3) add<3>(target, pair, lane, sums);
    UNROLLED for (int side = 0; side < 2; side++) {
      const int64_t edge = 2 * pair + side;
      float* result = Back ? ofSent + (edge * targets * targets + target * target) * inputs : message(target, edge);
      UNROLLED for (int b = 0; b < MOST_COMPONENTS; b++) {
        if (b <= 2 * target) result[b * width + lane] = sums[side][b];
      }
    }
  }
};

template <int V>
using ApplyKernels = Apply<false, V>;
template <int V>
using ApplyKernelsBack = Apply<true, V>;

// Writes the kernels' gradient over them, by output. A thread has one input channel of one slot and pair.
template <int V>
struct KernelGradients : Contraction {
  template <int Output>
  INLINE void write(int32_t slot, int64_t pair, int32_t c) const {
    constexpr int SIZE = 2 * Output + 1;
    const int32_t network = networkOf[slot], input = network % inputDegrees, f = slot - firstSlot[network];
    const int32_t from = 2 * input + 1, width = outputs[Output];
    const float *turn = basis(input, Output, f, pair), sign = mirror(input, Output, f);
    const float *ahead = sent(input, 2 * pair) + c, *behind = sent(input, 2 * pair + 1) + c, *gradient = message(Output, 2 * pair);
    // The first edge's components, and then the second's, as in the gradient.
    float rotated[2 * SIZE] = {};
    for (int32_t a = 0; a < from; a++) {
      const float x = ahead[a * inputs], y = sign * behind[a * inputs];
      UNROLLED for (int b = 0; b < SIZE; b++) {
        rotated[b] += turn[b * from + a] * x;
        rotated[SIZE + b] += turn[b * from + a] * y;
      }
    }
    float* column = kernel(slot, pair) + c;
    for (int32_t o = 0; o < width; o += V) {
      float sums[V] = {};
      UNROLLED for (int b = 0; b < 2 * SIZE; b++) {
        const Pack<V> pack = *reinterpret_cast<const Pack<V>*>(gradient + b * width + o);
        UNROLLED for (int v = 0; v < V; v++) sums[v] += rotated[b] * pack.values[v];
      }
      UNROLLED for (int v = 0; v < V; v++) column[(o + v) * inputs] = sums[v];
    }
    for (int32_t o = width; o < widest; o++) column[o * inputs] = 0;
  }

  // A pair's slots are neighbours, since they read the same features and gradients.
  INLINE void operator()(int64_t row, int32_t c) const {
    const int32_t slot = row % slots, output = networkOf[slot] / inputDegrees;
    const int64_t pair = first + row / slots;
    if (output == 0) write<0>(slot, pair, c);
    else if (output == 1) write<1>(slot, pair, c);
    else if (output == 2) write<2>(slot, pair, c);
    else write<3>(slot, pair, c);
  }
};

// The features' gradient: each atom's sum of `ofSent` over the edges that it sends.
struct SumSent {
  Edges outgoing;
  Matrix ofSent, ofFeatures;

  INLINE void operator()(int64_t atom, int32_t lane) const {
    const int32_t inputs = ofFeatures.columns, component = lane / inputs;
    int32_t degree = 0;
    while ((degree + 1) * (degree + 1) <= component) degree++;
    float sum = 0;
    for (int64_t i = outgoing.offsets[atom], end = outgoing.offsets[atom + 1]; i < end; i++) sum += ofSent.row(outgoing.sources[i])[lane];
    ofFeatures.row((outgoing.destinations - 1) * degree * degree + atom * (2 * degree + 1))[lane] = sum;
  }
};
