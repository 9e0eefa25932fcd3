// What the CUDA sources call, in place of a launch, when they are built for the host.
#pragma once
#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <typeinfo>

// Queues `work`, and counts it as a launch under `name`, which may be a type's mangled one.
void simulate(cudaStream_t stream, std::function<void()> work, const char* name = "library call");

// Backwards, so that a kernel that relies on the order of its threads fails.
template <typename Kernel>
void simulateGrid(cudaStream_t stream, int64_t rows, int64_t lanes, const Kernel& kernel) {
  static_assert(sizeof(Kernel) <= 4000, "a launch's arguments hold only 4 KB");
  if (rows <= 0 || lanes <= 0) return;
  const auto grid = [=] {
    for (int64_t row = rows; row-- > 0;)
      for (int64_t lane = lanes; lane-- > 0;) kernel(row, lane);
  };
  simulate(stream, grid, typeid(Kernel).name());
}
