// NCCL for the simulated GPU, and the two calls of the runtime that only its user makes. Ranks meet in a folder of TMPDIR.
// - A sum is queued on its stream, and the stream is not ready until every rank has given its part.
// - Two ranks on one GPU are refused. A GPU's bus id is its entry in CUDA_VISIBLE_DEVICES, or else its number.
// - With SIMULATED_NCCL_BROKEN=join no rank connects, and with a number n the link breaks at the nth sum.
//   As in NCCL 2.22 and later, a failure to connect shows only at the first sum, unless NCCL_RUNTIME_CONNECT=0.
// - An abort is reported on standard error.
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>
#include <thread>
#include <vector>

#include "simulated_gpu.h"

namespace {

namespace fs = std::filesystem;

constexpr int SYSTEM_ERROR = 2, INVALID_ARGUMENT = 4, INVALID_USAGE = 5, REMOTE_ERROR = 6;

struct UniqueId {
  char name[128];
};

struct Communicator {
  fs::path folder;
  int rank, size;
  // Joining is call 0.
  int call = 0;

  fs::path fileOf(int from, int back = 0) const { return folder / (std::to_string(call - back) + "-" + std::to_string(from)); }

  void give(const void* data, size_t bytes) const {
    const fs::path draft = folder / ("draft-" + std::to_string(rank));
    std::ofstream(draft, std::ios::binary).write(static_cast<const char*>(data), bytes);
    fs::rename(draft, fileOf(rank));
    // All have given to the last call, so they have read the one before it.
    fs::remove(fileOf(rank, 2));
  }

  bool allGave() const {
    for (int from = 0; from < size; from++)
      if (!fs::exists(fileOf(from))) return false;
    return true;
  }

  std::string take(int from) const {
    std::ostringstream content;
    content << std::ifstream(fileOf(from), std::ios::binary).rdbuf();
    return content.str();
  }
};

struct {
  Communicator* communicator;
  cudaStream_t stream;
  float* result;
  size_t count;
} pending;

std::string ownBusId;

bool isBrokenAt(const std::string& when) { return getenv("SIMULATED_NCCL_BROKEN") && when == getenv("SIMULATED_NCCL_BROKEN"); }

bool connectsAtOnce() { return getenv("NCCL_RUNTIME_CONNECT") && !strcmp(getenv("NCCL_RUNTIME_CONNECT"), "0"); }

void finishPending() {
  std::vector<float> sum(pending.count);
  for (int from = 0; from < pending.communicator->size; from++) {
    const std::string part = pending.communicator->take(from);
    if (part.size() != 4 * sum.size()) std::abort();
    for (size_t i = 0; i < sum.size(); i++) sum[i] += reinterpret_cast<const float*>(part.data())[i];
  }
  std::copy(sum.begin(), sum.end(), pending.result);
  pending = {};
}

}  // namespace

cudaError_t cudaDeviceGetPCIBusId(char* id, int length, int device) {
  ownBusId = std::to_string(device);
  std::istringstream visible(getenv("CUDA_VISIBLE_DEVICES") ? getenv("CUDA_VISIBLE_DEVICES") : "");
  std::string entry;
  for (int i = 0; std::getline(visible, entry, ','); i++)
    if (i == device) ownBusId = entry;
  snprintf(id, length, "%s", ownBusId.c_str());
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  cudaStreamSynchronize(stream);
  if (pending.stream != stream) return cudaSuccess;
  if (isBrokenAt(std::to_string(pending.communicator->call)) || !pending.communicator->allGave()) return cudaErrorNotReady;
  simulate(stream, finishPending);
  return cudaStreamSynchronize(stream);
}

#pragma GCC visibility push(default)
extern "C" {

int ncclGetVersion(int* version) { return *version = 20000, 0; }
const char* ncclGetErrorString(int) { return "simulated"; }

int ncclGetUniqueId(UniqueId* id) {
  std::string folder = fs::temp_directory_path() / "nodewise-nccl-XXXXXX";
  if (!mkdtemp(folder.data())) return SYSTEM_ERROR;
  *id = {};
  strcpy(id->name, fs::path(folder).filename().c_str());
  return 0;
}

int ncclCommInitRank(Communicator** result, int size, UniqueId id, int rank) {
  const Communicator joining{fs::temp_directory_path() / id.name, rank, size};
  if ((isBrokenAt("join") && connectsAtOnce()) || !id.name[0] || !fs::exists(joining.folder)) return SYSTEM_ERROR;
  joining.give(ownBusId.data(), ownBusId.size());
  while (!joining.allGave()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  std::set<std::string> gpus;
  for (int from = 0; from < size; from++)
    if (!gpus.insert(joining.take(from)).second) return INVALID_USAGE;
  return *result = new Communicator(joining), 0;
}

int ncclAllReduce(const float* from, float* to, size_t count, int type, int operation, Communicator* communicator, cudaStream_t stream) {
  constexpr int SUM = 0, FLOAT32 = 7;
  if (type != FLOAT32 || operation != SUM) return INVALID_ARGUMENT;
  if (pending.communicator) return INVALID_USAGE;
  if (isBrokenAt("join")) return SYSTEM_ERROR;
  communicator->call++;
  pending = {communicator, stream, to, count};
  simulate(stream, [=] { communicator->give(from, 4 * count); });
  return 0;
}

int ncclCommGetAsyncError(Communicator* communicator, int* status) {
  return *status = isBrokenAt(std::to_string(communicator->call)) ? REMOTE_ERROR : 0, 0;
}

int ncclCommAbort(Communicator* communicator) {
  if (pending.communicator) cudaStreamSynchronize(pending.stream);
  std::cerr << "The simulated NCCL aborted rank " << communicator->rank << std::endl;
  pending = {};
  delete communicator;
  return 0;
}
}
#pragma GCC visibility pop
