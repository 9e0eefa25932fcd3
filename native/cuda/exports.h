#pragma once
#include "shared/arguments.h"

void exportRuntime(Napi::Object exports);
void exportBlas(Napi::Object exports);
void exportNccl(Napi::Object exports);
void exportPortable(Napi::Object exports);
void exportTopK(Napi::Object exports);
void exportConvolution(Napi::Object exports);
void exportRuns(Napi::Object exports);
void exportSampling(Napi::Object exports);

// Hands out consecutive parts of the integers that a caller has set aside for a kernel's intermediate results.
class Work {
 public:
  explicit Work(Argument array) : left(array.length()), next(array.integers(left)) {}

  int32_t* take(int64_t count) {
    require(count <= left, "too little room to work in");
    left -= count;
    next += count;
    return next - count;
  }

 private:
  int64_t left;
  int32_t* next;
};
