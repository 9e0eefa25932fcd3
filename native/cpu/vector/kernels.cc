// Compiled once for each instruction set, with INSTRUCTION_SET naming it. Everything included here has internal
// linkage and uses no standard templates, so the linker cannot mix the copies up.
#include "cpu/kernels.h"

#include "cpu/vector/convolve.h"
#include "cpu/vector/dense_aggregate.h"
#include "cpu/vector/linear_gradients.h"
#include "cpu/vector/linear_sum.h"
#include "cpu/vector/sparse_linear.h"
#include "cpu/vector/top_k.h"
#include "cpu/vector/updates.h"

const VectorKernels INSTRUCTION_SET::kernels = {
    topK,
    linearSum,    denseAggregate,       weightGradients, inputGradients, activationGradient,
    sparseLinear, sparseWeightGradient, optimize,        addScaled,      sumSquares,
    convolve,     convolveGradient,
};
