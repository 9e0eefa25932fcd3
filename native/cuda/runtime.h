// The process's one GPU.
#pragma once
#include <cuda_runtime_api.h>

#include <cstdint>

// Throws an error whose message starts with the status's name.
void check(cudaError_t status, const char* action);

// Kernels run on stream 0. The others only copy.
cudaStream_t stream(int64_t number = 0);
