// The process's one GPU.
#pragma once
#include <cuda_runtime_api.h>

#include <cstdint>

// Throws an error whose message starts with the status's name.
void check(cudaError_t status, const char* action);

// src/engine/tensor/cuda/transfers.ts says what each stream is for.
cudaStream_t stream(int64_t number);

// The one that kernels are queued on: stream 0, except while a batch is drawn.
cudaStream_t stream();
