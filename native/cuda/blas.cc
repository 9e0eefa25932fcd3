// Products through cuBLAS. It is loaded at run time and declared here, since many installs of nvcc lack it.
#include <dlfcn.h>

#include "cuda/exports.h"
#include "cuda/runtime.h"

namespace {

// Values of cuBLAS's enumerations, which are part of its binary interface.
constexpr int FLOAT32 = 0, DEFAULT_ALGORITHM = -1, ALLOCATION_FAILED = 3;
constexpr int COMPUTE_FLOAT32 = 68, COMPUTE_BFLOAT16 = 75, COMPUTE_TF32 = 77;

void* handle;
int (*gemm)(void* handle, int transposeA, int transposeB, int m, int n, int k, const void* alpha, const void* a, int aType, int lda,
            const void* b, int bType, int ldb, const void* beta, void* c, int cType, int ldc, int computeType, int algorithm);
int (*batchedGemm)(void* handle, int transposeA, int transposeB, int m, int n, int k, const void* alpha, const void* a, int aType, int lda,
                   long long aStride, const void* b, int bType, int ldb, long long bStride, const void* beta, void* c, int cType, int ldc,
                   long long cStride, int batches, int computeType, int algorithm);

void checkBlas(int status, const char* action) {
  if (status == ALLOCATION_FAILED) check(cudaErrorMemoryAllocation, action);
  if (status) throw std::runtime_error("cuBLAS could not " + std::string(action) + " (status " + std::to_string(status) + ")");
}

void loadBlas(Argument args) {
  if (gemm) return;
  void* library = dlopen(args["library"].text().c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto symbol = [&](const char* name) {
    void* found = library ? dlsym(library, name) : nullptr;
    if (!found) throw std::runtime_error(dlerror());
    return found;
  };
  checkBlas(reinterpret_cast<int (*)(void**)>(symbol("cublasCreate_v2"))(&handle), "start");
  checkBlas(reinterpret_cast<int (*)(void*, cudaStream_t)>(symbol("cublasSetStream_v2"))(handle, stream()), "take a stream");
  batchedGemm = reinterpret_cast<decltype(batchedGemm)>(symbol("cublasGemmStridedBatchedEx"));
  gemm = reinterpret_cast<decltype(gemm)>(symbol("cublasGemmEx"));
}

// A range of a matrix's columns, perhaps transposed.
struct Factor {
  const float* data;
  int64_t rows, columns, stride;
  bool transposed;

  explicit Factor(Argument factor) : transposed(factor["transposed"].flag()) {
    const Matrix matrix = factor["matrix"].matrix();
    const int64_t column = factor["column"] ? factor["column"].integer() : 0;
    const int64_t width = factor["width"] ? factor["width"].integer() : matrix.columns;
    require(column >= 0 && width >= 0 && column + width <= matrix.columns, "columns that a matrix lacks");
    data = matrix.data + column;
    stride = matrix.columns;
    rows = transposed ? width : matrix.rows;
    columns = transposed ? matrix.rows : width;
  }
};

int computeType(const std::string& precision) { return precision == "high" ? COMPUTE_TF32 : precision == "medium" ? COMPUTE_BFLOAT16 : COMPUTE_FLOAT32; }

// cuBLAS is column-major, and so sees each of our matrices transposed: it is asked for resultᵀ = rightᵀ · leftᵀ.
void multiply(Argument args) {
  const Factor left(args["left"]), right(args["right"]);
  const Matrix result = args["result"].matrix(left.rows, right.columns);
  require(gemm && left.columns == right.rows, "factors that do not fit, or no cuBLAS");
  const float one = 1, keep = args["add"].flag();
  if (result.size() == 0) return;
  if (left.columns == 0) {
    if (!keep) check(cudaMemsetAsync(result.data, 0, 4 * result.size(), stream()), "clear a product");
    return;
  }
  const int compute = computeType(args["precision"].text());
  checkBlas(gemm(handle, right.transposed, left.transposed, result.columns, result.rows, left.columns, &one, right.data, FLOAT32, right.stride,
                 left.data, FLOAT32, left.stride, &keep, result.data, FLOAT32, result.columns, compute, DEFAULT_ALGORITHM),
            "multiply");
}

// The same for several products at once. Each operand holds `batches` whole matrices, one below another.
void multiplyBatches(Argument args) {
  const int64_t batches = args["batches"].integer();
  const Matrix left = args["left"]["matrix"].matrix(), right = args["right"]["matrix"].matrix(), result = args["result"].matrix();
  const bool turnLeft = args["left"]["transposed"].flag(), turnRight = args["right"]["transposed"].flag();
  require(batchedGemm && batches > 0, "no batches, or no cuBLAS");
  const int64_t rows = result.rows / batches, columns = result.columns, depth = turnLeft ? left.rows / batches : left.columns;
  const auto holds = [&](Matrix stack, int64_t height, int64_t width) { return stack.rows == batches * height && stack.columns == width; };
  require(holds(result, rows, columns) && (turnLeft ? holds(left, depth, rows) : holds(left, rows, depth)) &&
              (turnRight ? holds(right, columns, depth) : holds(right, depth, columns)),
          "factors that do not fit");
  const float one = 1, keep = args["add"].flag();
  if (result.size() == 0) return;
  if (depth == 0) {
    if (!keep) check(cudaMemsetAsync(result.data, 0, 4 * result.size(), stream()), "clear a product");
    return;
  }
  checkBlas(batchedGemm(handle, turnRight, turnLeft, columns, rows, depth, &one, right.data, FLOAT32, right.columns, depth * columns, left.data, FLOAT32,
                        left.columns, rows * depth, &keep, result.data, FLOAT32, columns, rows * columns, batches, computeType(args["precision"].text()),
                        DEFAULT_ALGORITHM),
            "multiply");
}

}  // namespace

void exportBlas(Napi::Object exports) {
  define(exports, "loadBlas", loadBlas);
  define(exports, "multiply", multiply);
  define(exports, "multiplyBatches", multiplyBatches);
}
