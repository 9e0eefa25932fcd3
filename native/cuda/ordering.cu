// Scans and sorts, by Thrust.
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <vector>

#include "cuda/grid.h"

namespace {

#ifdef __CUDACC__
// Thrust's own allocator frees after every call, which waits for the device. All calls are on one stream, so a buffer
// can be used again as soon as it is handed back.
struct Workspace {
  using value_type = char;
  struct Buffer {
    char* data;
    size_t bytes;
    bool used;
  };
  std::vector<Buffer> buffers;

  char* allocate(size_t bytes) {
    size_t i = 0;
    while (i < buffers.size() && buffers[i].used) i++;
    if (i == buffers.size()) buffers.push_back({});
    Buffer& buffer = buffers[i];
    if (!buffer.data || buffer.bytes < bytes) {
      check(cudaStreamSynchronize(stream()), "finish the queued work");
      check(cudaFree(buffer.data), "free a workspace");
      buffer = {};
      const size_t roomy = bytes + smaller(bytes, 64 << 20) + 256;
      check(cudaMalloc(reinterpret_cast<void**>(&buffer.data), roomy), "allocate a workspace");
      buffer.bytes = roomy;
    }
    buffer.used = true;
    return buffer.data;
  }

  void deallocate(char* data, size_t) {
    for (Buffer& buffer : buffers) buffer.used &= buffer.data != data;
  }
} workspace;

template <typename Call>
void enqueue(const Call& call) {
  call(thrust::cuda::par_nosync(workspace).on(stream()));
}
#else
template <typename Call>
void enqueue(const Call& call) {
  simulate(stream(), [=] { call(thrust::device); });
}
#endif

}  // namespace

void scan(int32_t* values, int64_t count) {
  if (count > 0) enqueue([=](auto policy) { thrust::exclusive_scan(policy, values, values + count, values); });
}

void sortByKey(int32_t* keys, int32_t* values, int64_t count) {
  if (count > 0) enqueue([=](auto policy) { thrust::stable_sort_by_key(policy, keys, keys + count, values); });
}
