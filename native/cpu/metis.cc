// METIS 5, loaded at run time so that the addon builds and runs without it.
#include <dlfcn.h>
#include <signal.h>

#include <algorithm>
#include <mutex>

#include "cpu/exports.h"
#include "shared/hash.h"

namespace {

constexpr int OPTION_COUNT = 40, METIS_OK = 1, METIS_ERROR_MEMORY = -3, METIS_ERROR = -4;

// It is never closed, so opening it again is only a look-up.
struct Library {
  void *setDefaultOptions = nullptr, *partGraphKway = nullptr;
  std::string problem;

  explicit Library(const std::string& name) {
    void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
      problem = dlerror();
      return;
    }
    setDefaultOptions = dlsym(handle, "METIS_SetDefaultOptions");
    partGraphKway = dlsym(handle, "METIS_PartGraphKway");
    if (!setDefaultOptions || !partGraphKway) problem = "it lacks the functions of METIS 5";
  }

  // The width is chosen when METIS is compiled. Every default option is -1, so it shows in how far they reach.
  bool hasWideIndices() const {
    int64_t options[2 * OPTION_COUNT] = {};
    reinterpret_cast<int (*)(void*)>(setDefaultOptions)(options);
    return options[OPTION_COUNT - 1] != 0;
  }
};

// METIS traps these signals for its own errors. It puts the handlers back without their flags, and leaves a signal
// that it caught blocked.
struct KeptSignals {
  struct sigaction onAbort, onTerminate;
  sigset_t blocked;
  KeptSignals() {
    sigaction(SIGABRT, nullptr, &onAbort);
    sigaction(SIGTERM, nullptr, &onTerminate);
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  }
  ~KeptSignals() {
    sigaction(SIGABRT, &onAbort, nullptr);
    sigaction(SIGTERM, &onTerminate, nullptr);
    pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  }
};

// No options are passed: their positions differ between releases, and the default seed is a constant.
template <typename Index>
void partition(const Library& library, Index nodes, Index* offsets, Index* neighbours, Index parts, Index* partOf) {
  using Kway = int (*)(Index*, Index*, Index*, Index*, Index*, Index*, Index*, Index*, void*, void*, Index*, Index*, Index*);
  // Its random generator is global.
  static std::mutex turn;
  const std::lock_guard<std::mutex> lock(turn);
  const auto run = [&] {
    const KeptSignals kept;
    Index constraints = 1, cut = 0;
    return reinterpret_cast<Kway>(library.partGraphKway)(&nodes, &constraints, offsets, neighbours, nullptr, nullptr, nullptr, &parts,
                                                         nullptr, nullptr, nullptr, &cut, partOf);
  };
  int status = run();
  // This is how METIS reports a SIGTERM. The process's own handler should decide what that means, so pass it on.
  if (status == METIS_ERROR) {
    raise(SIGTERM);
    status = run();
  }
  if (status == METIS_OK) return;
  const std::string what = status == METIS_ERROR_MEMORY ? "ran out of memory" : "failed with status " + std::to_string(status);
  throw std::runtime_error("METIS " + what + ". Set NODEWISE_METIS to \"none\" to use the built-in partitioner.");
}

Napi::Value metisProblem(Argument args) {
  return Napi::String::New(args.value.Env(), Library(args["library"].text()).problem);
}

// METIS sizes its arrays on the promise that every edge has its reverse. A pair's two edges cancel in this sum of hashes.
bool isUndirected(int64_t nodes, const int32_t* offsets, const int32_t* neighbours) {
  uint64_t balance = 0;
  for (int32_t v = 0; v < nodes; v++) {
    for (int32_t e = offsets[v]; e < offsets[v + 1]; e++) {
      const int32_t u = neighbours[e];
      if (u == v) return false;
      const uint64_t pair = hash(hash(0, std::min(u, v)), std::max(u, v));
      balance += u < v ? pair : -pair;
    }
  }
  return balance == 0;
}

void metisPartition(Argument args) {
  const Library library(args["library"].text());
  require(library.problem.empty(), "a library that is not METIS");
  const int64_t nodes = args["partOf"].length(), parts = args["parts"].integer();
  require(parts >= 2 && parts <= nodes, "fewer than two parts, or more parts than nodes");
  int32_t *offsets = args["offsets"].integers(nodes + 1), *partOf = args["partOf"].integers(nodes);
  require(offsets[0] == 0 && std::is_sorted(offsets, offsets + nodes + 1), "offsets that do not rise from zero");
  const int64_t entries = offsets[nodes];
  int32_t* neighbours = args["neighbours"].integers(entries);
  const auto exists = [&](int32_t node) { return node >= 0 && node < nodes; };
  require(std::all_of(neighbours, neighbours + entries, exists), "a node that the graph lacks");
  require(isUndirected(nodes, offsets, neighbours), "a loop, or an edge without its reverse");

  if (!library.hasWideIndices()) return partition<int32_t>(library, nodes, offsets, neighbours, parts, partOf);
  std::vector<int64_t> wideOffsets(offsets, offsets + nodes + 1), wideNeighbours(neighbours, neighbours + entries), wideParts(nodes);
  partition<int64_t>(library, nodes, wideOffsets.data(), wideNeighbours.data(), parts, wideParts.data());
  std::copy(wideParts.begin(), wideParts.end(), partOf);
}

}  // namespace

void exportMetis(Napi::Object exports) {
  define(exports, "metisProblem", metisProblem);
  define(exports, "metisPartition", metisPartition);
}
