// The kernels' arguments as plain data, as in src/engine/native/operands.ts.
// src/engine/tensor/kernels.ts says what each kernel computes.
#pragma once
#include <cstdint>

#ifdef __CUDACC__
#define INLINE __host__ __device__ __forceinline__
#else
// Never emitted as a symbol, so a copy compiled for a wide instruction set cannot be linked into baseline code.
#define INLINE inline __attribute__((always_inline))
#endif

INLINE int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE int64_t ceilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

template <typename T>
struct List {
  T* items;
  int size;
  INLINE T* begin() const { return items; }
  INLINE T* end() const { return items + size; }
  INLINE T& operator[](int i) const { return items[i]; }
};

// Row-major. An absent matrix has no data.
struct Matrix {
  float* data;
  int64_t rows, columns;
  INLINE float* row(int64_t r) const { return data + r * columns; }
  INLINE int64_t size() const { return rows * columns; }
};

// A block's offsets are 32-bit and a stored graph's are doubles; one of the two is set.
struct Offsets {
  const int32_t* narrow;
  const double* wide;
  INLINE int64_t operator[](int64_t i) const { return narrow ? narrow[i] : static_cast<int64_t>(wide[i]); }
};

struct Edges {
  int64_t destinations;
  Offsets offsets;
  const int32_t* sources;
  const float* weights;
  bool mean;
  INLINE float weight(int64_t e) const { return weights ? weights[e] : 1.0f; }
};

struct Term {
  Matrix table;
  const int32_t* ids;
  bool aggregated, reversed;
  Edges edges;
  Matrix weight, bias;
};

struct Activation {
  bool relu;
  double dropout;
  uint32_t key;
  const int32_t* ids;
};

// The gradient at an op's output. Where `output` is present it is zeroed with the output, and otherwise scaled.
struct Upstream {
  Matrix gradient, output;
  float scale;
};

struct SparseRows {
  // Of the rows to read, and of all the stored values.
  int64_t count, entries;
  const int32_t* ids;
  const double* offsets;
  const int32_t* indices;
  const float* values;
  // Only its dropout is read.
  Activation activation;
};

enum class LossKind { crossEntropy, binaryCrossEntropy, squared, absolute, tweedie };

struct Targets {
  LossKind kind;
  const int32_t* classes;
  const float* values;
  // What each row's or cell's loss is multiplied by: one over their number.
  double share;
  // Of each class, if they differ.
  const float* weights;
};

// The values that go from `start` to `end` of a flat buffer.
struct Piece {
  int64_t start, end;
  const float* values;
};

// A stretch of a flat buffer whose weights decay alike.
struct Segment {
  int64_t start, end;
  float coupledDecay, shrink;
};

// Adam's step, or without moments SGD's. The four arrays are flat buffers of one size.
struct OptimizerStep {
  float gradientScale, beta1, beta2, stepSize, secondCorrection, epsilon;
  float* weights;
  const float* gradient;
  float *first, *second;
};

// One input degree's part of an SE(3) convolution: see src/engine/tensor/equivariant.ts.
struct Coupling {
  Matrix features, hidden, weight, basis;
  const int32_t* senders;
  // Components of the input and the output degree, the couplings between them, and their channels.
  int32_t from, to, couplings, inputs, outputs;
  // Allows a result that depends, in its rounding, on the other pairs.
  bool training;
  // Of the basis, for a pair's second edge, whose offset is the negative of the first's.
  INLINE float mirror(int32_t f) const { return ((from + to) / 2 - couplings + f) % 2 ? -1 : 1; }
};
