// Sums over the ranks' GPUs through NCCL. Like cuBLAS, it is loaded at run time and declared here.
#include <dlfcn.h>

#include <chrono>
#include <cstring>
#include <thread>

#include "cuda/exports.h"
#include "cuda/runtime.h"

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// From nccl.h, and part of its binary interface.
constexpr int SUM = 0, FLOAT32 = 7, IN_PROGRESS = 7;
struct UniqueId {
  char bytes[128];
};

struct Library {
  int (*getVersion)(int* version);
  int (*getUniqueId)(UniqueId* id);
  int (*commInitRank)(void** communicator, int size, UniqueId id, int rank);
  int (*allReduce)(const void* from, void* to, size_t count, int type, int operation, void* communicator, cudaStream_t stream);
  int (*commGetAsyncError)(void* communicator, int* status);
  int (*commAbort)(void* communicator);
  const char* (*getErrorString)(int status);
} nccl;

void* communicator;

void checkNccl(int status, const char* action) {
  if (status) throw std::runtime_error("NCCL could not " + std::string(action) + " (" + nccl.getErrorString(status) + ")");
}

// Returns its version, as 22809 for 2.28.9.
Napi::Value loadNccl(Argument args) {
  void* library = dlopen(args["library"].text().c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto find = [&](auto& function, const char* name) {
    void* found = library ? dlsym(library, name) : nullptr;
    if (!found) throw std::runtime_error(dlerror());
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(found);
  };
  Library loaded;
  find(loaded.getVersion, "ncclGetVersion");
  find(loaded.getUniqueId, "ncclGetUniqueId");
  find(loaded.commInitRank, "ncclCommInitRank");
  find(loaded.allReduce, "ncclAllReduce");
  find(loaded.commGetAsyncError, "ncclCommGetAsyncError");
  find(loaded.commAbort, "ncclCommAbort");
  find(loaded.getErrorString, "ncclGetErrorString");
  nccl = loaded;
  int version;
  checkNccl(nccl.getVersion(&version), "tell its version");
  return Napi::Number::New(args.value.Env(), version);
}

// Unlike a GPU's number, it is the same in all the processes of a host.
Napi::Value busId(Argument args) {
  char id[32];
  check(cudaDeviceGetPCIBusId(id, sizeof id, args["device"].integer()), "identify the GPU");
  return Napi::String::New(args.value.Env(), id);
}

Napi::Value ncclUniqueId(Argument args) {
  require(nccl.getUniqueId, "a call before NCCL is loaded");
  UniqueId id;
  checkNccl(nccl.getUniqueId(&id), "make an id");
  Napi::Uint8Array bytes = Napi::Uint8Array::New(args.value.Env(), sizeof id);
  std::memcpy(bytes.Data(), &id, sizeof id);
  return bytes;
}

// It ends the communicator's kernels, which would otherwise spin for ever, and frees it.
void ncclAbort(Argument) {
  if (communicator) nccl.commAbort(communicator);
  communicator = nullptr;
}

void ncclJoin(Argument args) {
  require(nccl.commInitRank && !communicator, "a second communicator, or no NCCL");
  const Napi::Value given = args["id"].value;
  require(given.IsTypedArray() && given.As<Napi::TypedArray>().ByteLength() == sizeof(UniqueId), "an id of the wrong length");
  UniqueId id;
  std::memcpy(&id, given.As<Napi::Uint8Array>().Data(), sizeof id);
  void* joined = nullptr;
  checkNccl(nccl.commInitRank(&joined, args["size"].integer(), id, args["rank"].integer()), "connect the ranks");
  communicator = joined;
}

// Sums in place, and waits for at most `seconds`. Returns whether the sum was complete by then. It polls, because
// cudaStreamSynchronize never returns once a rank is lost, and NCCL tells of a broken link only when it is asked.
Napi::Value ncclSum(Argument args) {
  require(communicator, "no communicator");
  const Matrix values = args["values"].matrix();
  const std::chrono::duration<double> limit(args["seconds"].single());
  const Clock::time_point began = Clock::now();
  checkNccl(nccl.allReduce(values.data, values.data, values.size(), FLOAT32, SUM, communicator, stream()), "start a sum");
  for (cudaError_t progress; (progress = cudaStreamQuery(stream())) != cudaSuccess;) {
    if (progress != cudaErrorNotReady) check(progress, "finish a sum over the ranks");
    // Lest the next launch take it for its error.
    cudaGetLastError();
    int status;
    checkNccl(nccl.commGetAsyncError(communicator, &status), "tell its state");
    if (status != IN_PROGRESS) checkNccl(status, "finish a sum");
    const Clock::duration waited = Clock::now() - began;
    if (waited > limit) return Napi::Boolean::New(args.value.Env(), false);
    if (waited > 1ms) std::this_thread::sleep_for(std::min<Clock::duration>(waited / 32, 5ms));
  }
  return Napi::Boolean::New(args.value.Env(), true);
}

}  // namespace

void exportNccl(Napi::Object exports) {
  define(exports, "loadNccl", loadNccl);
  define(exports, "busId", busId);
  define(exports, "ncclUniqueId", ncclUniqueId);
  define(exports, "ncclJoin", ncclJoin);
  define(exports, "ncclSum", ncclSum);
  define(exports, "ncclAbort", ncclAbort);
}
