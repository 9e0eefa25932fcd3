// A cuBLAS that passes its calls to the simulated one, with products 1% too large. With FAULTY_CUBLAS_CRASH set, its
// first product ends the process instead.
#include <dlfcn.h>

#include <cstdlib>

namespace {

template <typename... Args>
int pass(const char* name, Args... args) {
  void* simulated = dlopen(getenv("NODEWISE_CUDA_ADDON"), RTLD_NOW);
  return reinterpret_cast<int (*)(Args...)>(dlsym(simulated, name))(args...);
}

}  // namespace

extern "C" {

int cublasCreate_v2(void** handle) { return pass(__func__, handle); }
int cublasSetStream_v2(void* handle, void* stream) { return pass(__func__, handle, stream); }

int cublasGemmEx(void* handle, int transposeA, int transposeB, int m, int n, int k, const float* alpha, void* a, int aType, int lda, void* b,
                 int bType, int ldb, void* beta, void* c, int cType, int ldc, int compute, int algorithm) {
  if (getenv("FAULTY_CUBLAS_CRASH")) _Exit(70);
  const float wrong = *alpha * 1.01f;
  return pass(__func__, handle, transposeA, transposeB, m, n, k, &wrong, a, aType, lda, b, bType, ldb, beta, c, cType, ldc, compute, algorithm);
}

int cublasGemmStridedBatchedEx(void* handle, int transposeA, int transposeB, int m, int n, int k, const float* alpha, void* a, int aType, int lda,
                               long long aStride, void* b, int bType, int ldb, long long bStride, void* beta, void* c, int cType, int ldc,
                               long long cStride, int batches, int compute, int algorithm) {
  if (getenv("FAULTY_CUBLAS_CRASH")) _Exit(70);
  const float wrong = *alpha * 1.01f;
  return pass(__func__, handle, transposeA, transposeB, m, n, k, &wrong, a, aType, lda, aStride, b, bType, ldb, bStride, beta, c, cType, ldc, cStride, batches,
              compute, algorithm);
}
}
