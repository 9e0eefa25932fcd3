// Scans and sorts, by CUB, which only queues work. Thrust's wrappers of it may wait for the stream.
#include "cuda/grid.h"

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <map>

namespace {

struct Workspace {
  void* data = nullptr;
  size_t bytes = 0;
};

// A stream's calls run in order, so they share one workspace.
std::map<cudaStream_t, Workspace> workspaces;

// Given no workspace, a function of CUB's only says how large a one it needs.
template <typename Call>
void enqueue(const Call& call) {
  size_t bytes = 0;
  check(call(nullptr, bytes), "size a workspace");
  Workspace& workspace = workspaces[stream()];
  if (!workspace.data || workspace.bytes < bytes) {
    check(cudaStreamSynchronize(stream()), "finish the queued work");
    check(cudaFree(workspace.data), "free a workspace");
    workspace = {};
    // Batches vary in size.
    const size_t roomy = bytes + smaller(bytes, 64 << 20) + (1 << 20);
    check(cudaMalloc(&workspace.data, roomy), "allocate a workspace");
    workspace.bytes = roomy;
  }
  check(call(workspace.data, bytes), "scan or sort");
}

int narrowed(int64_t count) {
  if (count > INT32_MAX) check(cudaErrorInvalidValue, "scan or sort more than 2^31 values");
  return count;
}

}  // namespace

void scan(int32_t* values, int64_t count) {
  if (count <= 0) return;
  enqueue([&](void* workspace, size_t& bytes) { return cub::DeviceScan::ExclusiveSum(workspace, bytes, values, values, narrowed(count), stream()); });
}

void sortByKey(const int32_t* keys, const int32_t* values, int64_t count, int64_t bound, int32_t* sortedKeys, int32_t* sortedValues) {
  if (count <= 0) return;
  // Each 8 bits cost a pass.
  int bits = 1;
  while (bits < 31 && int64_t{1} << bits < bound) bits++;
  enqueue([&](void* workspace, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, reinterpret_cast<const uint32_t*>(keys), reinterpret_cast<uint32_t*>(sortedKeys), values,
                                           sortedValues, narrowed(count), 0, bits, stream());
  });
}

#else
#include <numeric>
#include <utility>
#include <vector>

void scan(int32_t* values, int64_t count) {
  const auto sum = [=] {
    for (int64_t i = 0, total = 0; i < count; i++) total += std::exchange(values[i], total);
  };
  if (count > 0) simulate(stream(), sum, "scan");
}

void sortByKey(const int32_t* keys, const int32_t* values, int64_t count, int64_t bound, int32_t* sortedKeys, int32_t* sortedValues) {
  const auto sort = [=] {
    std::vector<int64_t> starts(bound + 1);
    for (int64_t i = 0; i < count; i++) starts.at(keys[i] + 1)++;
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (int64_t i = 0; i < count; i++) {
      const int64_t place = starts[keys[i]]++;
      sortedKeys[place] = keys[i];
      sortedValues[place] = values[i];
    }
  };
  if (count > 0) simulate(stream(), sort, "sort");
}
#endif
