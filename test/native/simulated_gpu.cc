// The CUDA runtime and cuBLAS on the host, as unforgiving as their contracts allow:
// - Queued work runs only when something waits for it, so a missing wait reads stale data. With SIMULATED_GPU_EAGER set,
//   copy streams run as early as they may instead, so a copy that should have waited overwrites data in use.
// - Device memory starts as NaN, and the host crashes if it touches it.
// - SIMULATED_GPU_BYTES is the device's size, and SIMULATED_GPU_COUNT the number of devices.
// - Products go to the system's Fortran BLAS, which is column-major as cuBLAS is.
#include "simulated_gpu.h"

#include <dlfcn.h>
#include <library_types.h>
#include <sys/mman.h>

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
  for (const auto& [data, bytes] : deviceMemory) mprotect(data, bytes, PROT_READ | PROT_WRITE);
  stream->runTo(stream->end());
  for (const auto& [data, bytes] : deviceMemory) mprotect(data, bytes, PROT_NONE);
}

cudaError_t map(Mappings& mappings, void** result, size_t bytes, int protection) {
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
  munmap(data, found->second);
  mappings.erase(found);
  return cudaSuccess;
}

}  // namespace

void simulate(cudaStream_t stream, std::function<void()> work) {
  stream->queued.push_back(std::move(work));
  if (stream != streams[0] && getenv("SIMULATED_GPU_EAGER")) drain(stream);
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

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) { return streams.push_back(*stream = new CUstream_st), cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return drain(stream), cudaSuccess; }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return *event = new CUevent_st, cudaSuccess; }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) { return *event = {stream, stream->end()}, cudaSuccess; }

cudaError_t cudaDeviceSynchronize() {
  for (cudaStream_t stream : streams) drain(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  simulate(stream, [recorded = *event] { recorded.stream->runTo(recorded.position); });
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  if (bytes > 0 && isPageable(to)) return cudaErrorInvalidValue;
  simulate(stream, [=] { memset(to, byte, bytes); });
  return cudaSuccess;
}

// A copy has read or written pageable memory by the time that it returns.
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t stream) {
  simulate(stream, [=] { memcpy(to, from, bytes); });
  if (isPageable(to) || isPageable(from)) drain(stream);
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
  });
  return 0;
}
}
#pragma GCC visibility pop
