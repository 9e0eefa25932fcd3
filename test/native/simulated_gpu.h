// What the CUDA sources call, in place of a launch, when they are built for the host.
#pragma once
#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>

void simulate(cudaStream_t stream, std::function<void()> work);

// Backwards, so that a kernel that relies on the order of its threads fails.
template <typename Kernel>
void simulateGrid(cudaStream_t stream, int64_t rows, int64_t lanes, const Kernel& kernel) {
  simulate(stream, [=] {
    for (int64_t row = rows; row-- > 0;)
      for (int64_t lane = lanes; lane-- > 0;) kernel(row, lane);
  });
}
