// How a functor is run. Without nvcc's device pass, the tests' simulated GPU runs it instead.
#pragma once
#include "cuda/launch.h"
#include "cuda/runtime.h"

#ifdef __CUDACC__

constexpr int BLOCK_THREADS = 256;
// A grid of fewer threads would leave most multiprocessors idle, so it is cut into smaller blocks.
constexpr int FEW_THREADS = 32768, SMALL_BLOCK_THREADS = 64;

template <typename Kernel>
__global__ void __launch_bounds__(BLOCK_THREADS) runGrid(int64_t first, uint32_t count, uint32_t lanes, const Kernel kernel) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) kernel(first + i / lanes, i % lanes);
}

// A large grid is launched in pieces, which keeps the division in 32 bits.
template <typename Kernel>
void launch(int64_t rows, int64_t lanes, const Kernel& kernel) {
  if (lanes == 0) return;
  for (int64_t first = 0, piece = INT32_MAX / lanes; first < rows; first += piece) {
    const int64_t count = smaller(piece, rows - first) * lanes;
    const int threads = count < FEW_THREADS ? SMALL_BLOCK_THREADS : BLOCK_THREADS;
    runGrid<<<ceilDiv(count, threads), threads, 0, stream()>>>(first, count, lanes, kernel);
    check(cudaGetLastError(), "launch a kernel");
  }
}

#else
#include "simulated_gpu.h"

template <typename Kernel>
void launch(int64_t rows, int64_t lanes, const Kernel& kernel) {
  simulateGrid(stream(), rows, lanes, kernel);
}
#endif

#define KERNEL(Kernel) template void launch(int64_t, int64_t, const Kernel&)
