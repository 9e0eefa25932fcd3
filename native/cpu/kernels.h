#pragma once
#include "shared/leaders.h"
#include "shared/operands.h"

enum class Product { float32, bfloat16, emulatedBfloat16 };

struct LinearSum {
  List<Term> terms;
  Activation activation;
  Matrix output, joined;
  Product product;
  // Every row once, in the order in which to compute them; optional.
  const int32_t* order;
};

// The kernels that are compiled once for each instruction set.
struct VectorKernels {
  void (*topK)(const TopK& op);
  void (*linearSum)(const LinearSum& op);
  void (*denseAggregate)(const Term& term, int64_t sourceCount, Matrix result);
  void (*weightGradients)(const Upstream& upstream, Matrix joined, List<Matrix> weights, Matrix bias);
  void (*inputGradients)(const Upstream& upstream, List<Matrix> weights, List<Matrix> inputs);
  void (*activationGradient)(const Upstream& upstream, Matrix result);
  void (*sparseLinear)(const SparseRows& rows, Matrix weight, Matrix output);
  void (*sparseWeightGradient)(const SparseRows& rows, Matrix gradient, Matrix weight);
  void (*optimize)(const OptimizerStep& step, const Segment& segment);
  void (*addScaled)(Matrix target, float keep, Matrix source, float scale);
  double (*sumSquares)(Matrix values);
  void (*convolve)(const Coupling& op, Matrix messages, bool add);
  void (*convolveGradient)(const Coupling& op, Matrix gradient, Matrix ofSent, Matrix ofHidden, Matrix ofWeight);
};

namespace baseline {
extern const VectorKernels kernels;
}
namespace avx2 {
extern const VectorKernels kernels;
}
namespace avx512 {
extern const VectorKernels kernels;
}

// The edges grouped by source, with the mean's division in their weights. `offsets` needs room for rows + 2.
Edges transposeEdges(const Edges& edges, int64_t rows, int32_t* offsets, int32_t* sources, float* weights);

// Turns each reversed term into a plain one over the transposed edges, valid until the next call on this thread.
void reverseEdges(List<Term> terms, int64_t rows);

// summary: the loss, then true positives, false positives and false negatives.
void loss(Matrix outputs, const Targets& targets, Matrix gradient, Matrix summary);
