// MPI's calls for src/engine/ranks/mpi.ts. An error in one of them ends the job, as is MPI's default.
#define MPICH_SKIP_MPICXX
#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "shared/arguments.h"

const bool DEVICE_KERNELS = false;

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Requests = std::vector<MPI_Request>;

// MPI counts in ints, so longer arrays go in pieces.
constexpr int64_t PIECE_BYTES = 1 << 30;

int rank, size;
// For leaving alone, so that a rank which leaves early is never matched with another call of the rest.
MPI_Comm leaving;

// MPI's own waits spin, and would take the core from the very rank that they wait for. Data moves only while it is
// polled for, so a sleep lasts a small share of the wait so far, and one long poll, which moved some, starts that anew.
void await(Requests& requests) {
  for (Clock::time_point idleSince = Clock::now();;) {
    const Clock::time_point before = Clock::now();
    int done;
    MPI_Testall(requests.size(), requests.data(), &done, MPI_STATUSES_IGNORE);
    if (done) return;
    const Clock::time_point now = Clock::now();
    if (now - before > 100us) idleSince = now;
    const Clock::duration idle = now - idleSince;
    // Not a yield, which on a busy machine gives away a whole time slice.
    if (idle > 50us) std::this_thread::sleep_for(std::min<Clock::duration>(idle / 32, 5ms));
  }
}

// Calls start(data, bytes, request) for each piece of a typed array.
template <typename Start>
void inPieces(Argument array, Requests& requests, const Start& start) {
  void* data;
  const napi_status status = napi_get_typedarray_info(array.value.Env(), array.value, nullptr, nullptr, &data, nullptr, nullptr);
  require(status == napi_ok, "no array");
  const int64_t bytes = array["byteLength"].integer();
  for (int64_t at = 0; at < bytes; at += PIECE_BYTES) {
    start(static_cast<char*>(data) + at, static_cast<int>(std::min(PIECE_BYTES, bytes - at)), &requests.emplace_back());
  }
}

Napi::Value join(Argument args) {
  int provided, localRank, localSize;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_dup(MPI_COMM_WORLD, &leaving);
  MPI_Comm host;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &localRank);
  MPI_Comm_size(host, &localSize);
  MPI_Comm_free(&host);
  Napi::Object place = Napi::Object::New(args.value.Env());
  place.Set("rank", rank);
  place.Set("size", size);
  place.Set("localRank", localRank);
  place.Set("localSize", localSize);
  return place;
}

void sum(Argument args) {
  const Argument values = args["values"];
  const int width = values["BYTES_PER_ELEMENT"].integer();
  Requests requests;
  inPieces(values, requests, [&](char* data, int bytes, MPI_Request* request) {
    MPI_Iallreduce(MPI_IN_PLACE, data, bytes / width, width == 4 ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, request);
  });
  await(requests);
}

void exchangeLengths(Argument args) {
  Requests requests(1);
  MPI_Ialltoall(args["outgoing"].doubles(size), 1, MPI_DOUBLE, args["incoming"].doubles(size), 1, MPI_DOUBLE, MPI_COMM_WORLD, &requests[0]);
  await(requests);
}

// Not MPI_Ialltoallv, which needs all the arrays copied into one, of under 2^31 items.
void exchange(Argument args) {
  const auto itself = [](Argument array) { return array; };
  const auto outgoing = args["outgoing"].each(itself), incoming = args["incoming"].each(itself);
  require(static_cast<int>(outgoing.size()) == size && incoming.size() == outgoing.size(), "other than one array for each rank");
  Requests requests;
  // Each starts with its neighbours, so that they do not all send to one rank at once.
  for (int distance = 1; distance < size; distance++) {
    const int from = (rank + size - distance) % size, to = (rank + distance) % size;
    inPieces(incoming[from], requests, [&](char* data, int bytes, MPI_Request* request) {
      MPI_Irecv(data, bytes, MPI_BYTE, from, 0, MPI_COMM_WORLD, request);
    });
    inPieces(outgoing[to], requests, [&](char* data, int bytes, MPI_Request* request) {
      MPI_Isend(data, bytes, MPI_BYTE, to, 0, MPI_COMM_WORLD, request);
    });
  }
  await(requests);
}

// MPI_Finalize may spin until the last rank calls it.
void leave(Argument) {
  Requests requests(1);
  MPI_Ibarrier(leaving, &requests[0]);
  await(requests);
  // MPICH 4.0 over TCP hangs if one rank starts to close its connections while another still polls in the barrier.
  std::this_thread::sleep_for(100ms);
  MPI_Finalize();
}

Napi::Object initialise(Napi::Env, Napi::Object exports) {
  define(exports, "join", join);
  define(exports, "sum", sum);
  define(exports, "exchangeLengths", exchangeLengths);
  define(exports, "exchange", exchange);
  define(exports, "leave", leave);
  return exports;
}

}  // namespace

NODE_API_MODULE(nodewise_mpi, initialise)
