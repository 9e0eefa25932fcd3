// The CUDA runtime and cuBLAS on the host, as unforgiving as their contracts allow:
// - Queued work runs only when something waits for it, so a missing wait reads stale data. With SIMULATED_GPU_EAGER set,
//   the other streams run as early as they may instead, so work that should have waited overwrites data in use.
// - Device memory starts as NaN, and the host crashes if it touches it.
// - SIMULATED_GPU_BYTES is the device's size, and SIMULATED_GPU_COUNT the number of devices.
// - Products go to the system's Fortran BLAS, which is column-major as cuBLAS is.
// - The addon gains an export, `takeCounts`, which test/native/counts.ts describes.
#include "simulated_gpu.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <library_types.h>
#include <napi.h>
#include <sys/mman.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <vector>

struct CUstream_st {
  std::deque<std::function<void()>> queued;
  int64_t done = 0;

  int64_t end() const { return done + queued.size(); }
  void runTo(int64_t position) {
    for (; done < position; done++) {
      queued.front()();
      queued.pop_front();
    }
  }
};

struct CUevent_st {
  cudaStream_t stream;
  int64_t position;
};

namespace {

using Mappings = std::map<char*, size_t>;
// Never destroyed: Node frees its regions after static destructors have run.
Mappings &deviceMemory = *new Mappings, &pinnedMemory = *new Mappings;
std::vector<cudaStream_t>& streams = *new std::vector<cudaStream_t>;

struct Counts {
  std::map<const char*, int> launches;
  int transfers = 0, waits = 0, allocations = 0;
  double deviceSeconds = 0;
}& counts = *new Counts;

size_t setting(const char* name, size_t otherwise) { return getenv(name) ? strtoull(getenv(name), nullptr, 10) : otherwise; }
size_t totalBytes() { return setting("SIMULATED_GPU_BYTES", size_t{8} << 30); }

size_t availableBytes() {
  size_t used = 0;
  for (const auto& [_, bytes] : deviceMemory) used += bytes;
  return used < totalBytes() ? totalBytes() - used : 0;
}

bool holds(const Mappings& mappings, const void* place) {
  auto found = mappings.upper_bound(const_cast<char*>(static_cast<const char*>(place)));
  return found != mappings.begin() && (--found, place < found->first + found->second);
}

bool isPageable(const void* place) { return !holds(deviceMemory, place) && !holds(pinnedMemory, place); }

void drain(cudaStream_t stream) {
  if (stream->queued.empty()) return;
  const auto began = std::chrono::steady_clock::now();
  for (const auto& [data, bytes] : deviceMemory) mprotect(data, bytes, PROT_READ | PROT_WRITE);
  stream->runTo(stream->end());
  for (const auto& [data, bytes] : deviceMemory) mprotect(data, bytes, PROT_NONE);
  counts.deviceSeconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

void enqueue(cudaStream_t stream, std::function<void()> work) {
  stream->queued.push_back(std::move(work));
  if (stream != streams[0] && getenv("SIMULATED_GPU_EAGER")) drain(stream);
}

cudaError_t map(Mappings& mappings, void** result, size_t bytes, int protection) {
  counts.allocations++;
  *result = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (*result == MAP_FAILED) return cudaErrorMemoryAllocation;
  madvise(*result, bytes, MADV_HUGEPAGE);
  memset(*result, 0xff, bytes);
  mprotect(*result, bytes, protection);
  mappings[static_cast<char*>(*result)] = bytes;
  return cudaSuccess;
}

cudaError_t unmap(Mappings& mappings, void* data) {
  const auto found = mappings.find(static_cast<char*>(data));
  if (found == mappings.end()) return cudaErrorInvalidValue;
  counts.waits++;
  munmap(data, found->second);
  mappings.erase(found);
  return cudaSuccess;
}

Napi::Value takeCounts(const Napi::CallbackInfo& call) {
  std::map<std::string, int> named;
  int launches = 0;
  for (const auto& [name, count] : counts.launches) {
    char* plain = abi::__cxa_demangle(name, nullptr, nullptr, nullptr);
    named[plain ? plain : name] += count;
    launches += count;
    free(plain);
  }
  Napi::Object result = Napi::Object::New(call.Env()), byName = Napi::Object::New(call.Env());
  for (const auto& [name, count] : named) byName.Set(name, count);
  result.Set("launches", launches);
  result.Set("byName", byName);
  result.Set("transfers", counts.transfers);
  result.Set("waits", counts.waits);
  result.Set("allocations", counts.allocations);
  result.Set("deviceSeconds", counts.deviceSeconds);
  counts = {};
  return result;
}

}  // namespace

// The addon's entry, which the recipe renames.
extern "C" napi_value registerAddon(napi_env, napi_value);

NAPI_MODULE_INIT() {
  Napi::Object(env, exports).Set("takeCounts", Napi::Function::New(env, takeCounts));
  return registerAddon(env, exports);
}

void simulate(cudaStream_t stream, std::function<void()> work, const char* name) {
  counts.launches[name]++;
  enqueue(stream, std::move(work));
}

cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorName(cudaError_t status) { return status == cudaErrorMemoryAllocation ? "cudaErrorMemoryAllocation" : "cudaErrorInvalidValue"; }
const char* cudaGetErrorString(cudaError_t) { return "simulated"; }
cudaError_t cudaGetDeviceCount(int* count) { return *count = setting("SIMULATED_GPU_COUNT", 1), cudaSuccess; }
cudaError_t cudaSetDevice(int device) { return device < static_cast<int>(setting("SIMULATED_GPU_COUNT", 1)) ? cudaSuccess : cudaErrorInvalidDevice; }
cudaError_t cudaMemGetInfo(size_t* available, size_t* total) { return *available = availableBytes(), *total = totalBytes(), cudaSuccess; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  *properties = {};
  strcpy(properties->name, "Simulated GPU");
  properties->totalGlobalMem = totalBytes();
  properties->major = 9;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** data, size_t bytes) { return bytes > availableBytes() ? cudaErrorMemoryAllocation : map(deviceMemory, data, bytes, PROT_NONE); }
cudaError_t cudaHostAlloc(void** data, size_t bytes, unsigned) { return map(pinnedMemory, data, bytes, PROT_READ | PROT_WRITE); }
cudaError_t cudaFree(void* data) { return unmap(deviceMemory, data); }
cudaError_t cudaFreeHost(void* data) { return unmap(pinnedMemory, data); }

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int) { return streams.push_back(*stream = new CUstream_st), cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return counts.waits++, drain(stream), cudaSuccess; }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return *event = new CUevent_st, cudaSuccess; }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) { return *event = {stream, stream->end()}, cudaSuccess; }

cudaError_t cudaDeviceSynchronize() {
  counts.waits++;
  for (cudaStream_t stream : streams) drain(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  enqueue(stream, [recorded = *event] { recorded.stream->runTo(recorded.position); });
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  if (bytes > 0 && isPageable(to)) return cudaErrorInvalidValue;
  simulate(stream, [=] { memset(to, byte, bytes); }, "fill");
  return cudaSuccess;
}

// A copy has read or written pageable memory by the time that it returns.
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t stream) {
  if (holds(deviceMemory, to) && holds(deviceMemory, from)) counts.launches["copy"]++;
  else counts.transfers++;
  enqueue(stream, [=] { memcpy(to, from, bytes); });
  if (isPageable(to) || isPageable(from)) cudaStreamSynchronize(stream);
  return cudaSuccess;
}

#pragma GCC visibility push(default)
extern "C" {

using Sgemm = void (*)(const char*, const char*, const int*, const int*, const int*, const float*, const float*, const int*, const float*,
                       const int*, const float*, float*, const int*, size_t, size_t);

struct Blas {
  Sgemm sgemm;
  cudaStream_t stream;
};

int cublasCreate_v2(Blas** handle) {
  void* library = dlopen("libblas.so.3", RTLD_NOW | RTLD_LOCAL);
  if (library) *handle = new Blas{reinterpret_cast<Sgemm>(dlsym(library, "sgemm_")), nullptr};
  return !library;
}

int cublasSetStream_v2(Blas* handle, cudaStream_t stream) { return handle->stream = stream, 0; }

int cublasGemmEx(Blas* handle, int transposeA, int transposeB, int m, int n, int k, const float* alpha, const float* a, cudaDataType aType, int lda,
                 const float* b, cudaDataType bType, int ldb, const float* beta, float* c, cudaDataType cType, int ldc, int, int) {
  constexpr int INVALID_VALUE = 7;
  if (aType != CUDA_R_32F || bType != CUDA_R_32F || cType != CUDA_R_32F || isPageable(a) || isPageable(b) || isPageable(c)) return INVALID_VALUE;
  if (m < 1 || n < 1 || k < 1 || lda < (transposeA ? k : m) || ldb < (transposeB ? n : k) || ldc < m) return INVALID_VALUE;
  simulate(handle->stream, [=, alpha = *alpha, beta = *beta] {
    handle->sgemm(transposeA ? "T" : "N", transposeB ? "T" : "N", &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc, 1, 1);
  }, "product");
  return 0;
}

int cublasGemmStridedBatchedEx(Blas* handle, int transposeA, int transposeB, int m, int n, int k, const float* alpha, const float* a, cudaDataType aType,
                               int lda, long long aStride, const float* b, cudaDataType bType, int ldb, long long bStride, const float* beta, float* c,
                               cudaDataType cType, int ldc, long long cStride, int batches, int, int) {
  constexpr int INVALID_VALUE = 7;
  if (aType != CUDA_R_32F || bType != CUDA_R_32F || cType != CUDA_R_32F || isPageable(a) || isPageable(b) || isPageable(c)) return INVALID_VALUE;
  if (m < 1 || n < 1 || k < 1 || batches < 1 || lda < (transposeA ? k : m) || ldb < (transposeB ? n : k) || ldc < m) return INVALID_VALUE;
  simulate(handle->stream, [=, alpha = *alpha, beta = *beta] {
    for (int i = batches; i-- > 0;) {
      handle->sgemm(transposeA ? "T" : "N", transposeB ? "T" : "N", &m, &n, &k, &alpha, a + i * aStride, &lda, b + i * bStride, &ldb, &beta, c + i * cStride, &ldc, 1, 1);
    }
  }, "batched product");
  return 0;
}
}
#pragma GCC visibility pop
