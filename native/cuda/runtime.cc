// Devices, memory, streams and copies.
#include "cuda/runtime.h"

#include "cuda/exports.h"

namespace {

constexpr int STREAM_COUNT = 4, DRAW_STREAM = 3;
cudaStream_t streams[STREAM_COUNT];
cudaEvent_t mark;
int openDevice = -1;
int64_t kernelStream = 0;

struct Memory : Region {
  ~Memory() override { release(); }

  // Errors are ignored: at exit the runtime may be gone already.
  void release() {
    if (data) onHost ? cudaFreeHost(data) : cudaFree(data);
    data = nullptr;
    bytes = 0;
  }
};

Napi::Value devices(Argument args) {
  const Napi::Env env = args.value.Env();
  int count = 0;
  check(cudaGetDeviceCount(&count), "count the GPUs");
  Napi::Array list = Napi::Array::New(env);
  for (int i = 0; i < count; i++) {
    cudaDeviceProp properties;
    check(cudaGetDeviceProperties(&properties, i), "describe a GPU");
    Napi::Object device = Napi::Object::New(env);
    device.Set("name", static_cast<const char*>(properties.name));
    device.Set("memoryBytes", static_cast<double>(properties.totalGlobalMem));
    device.Set("capability", properties.major * 10 + properties.minor);
    list.Set(i, device);
  }
  return list;
}

void open(Argument args) {
  const int device = args["device"].integer();
  if (device == openDevice) return;
  require(openDevice < 0, "a second GPU, where a process uses one");
  check(cudaSetDevice(device), "open the GPU");
  // A draw's many small kernels go first, or each would queue behind all the blocks of a large one. Lower is more urgent.
  for (int i = 0; i < STREAM_COUNT; i++) check(cudaStreamCreateWithPriority(&streams[i], cudaStreamNonBlocking, i == DRAW_STREAM ? -1 : 0), "create a stream");
  check(cudaEventCreateWithFlags(&mark, cudaEventDisableTiming), "create an event");
  openDevice = device;
}

Napi::Value freeBytes(Argument args) {
  size_t available, total;
  check(cudaMemGetInfo(&available, &total), "measure the GPU's memory");
  return Napi::Number::New(args.value.Env(), available);
}

// With unified addressing, which every 64-bit system has, kernels read pinned memory at its host address.
Napi::Value allocate(Argument args) {
  const int64_t bytes = args["bytes"].integer();
  const bool pinned = args["pinned"].flag();
  void* data = nullptr;
  const cudaError_t status = pinned ? cudaHostAlloc(&data, bytes, cudaHostAllocMapped) : cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return args.value.Env().Undefined();
  }
  check(status, "allocate memory");
  auto memory = std::make_shared<Memory>();
  memory->data = static_cast<char*>(data);
  memory->bytes = bytes;
  memory->onHost = pinned;
  memory->onDevice = true;
  return handleOf(args.value.Env(), memory);
}

void release(Argument args) {
  check(cudaDeviceSynchronize(), "finish the queued work");
  static_cast<Memory&>(*args["region"].region()).release();
}

// A typed array, or a {region, offset} in any kind of memory.
char* addressOf(Argument place, int64_t bytes) {
  if (place.value.IsTypedArray()) {
    void* data;
    napi_get_typedarray_info(place.value.Env(), place.value, nullptr, nullptr, &data, nullptr, nullptr);
    require(bytes <= static_cast<int64_t>(place.value.As<Napi::TypedArray>().ByteLength()), "an array that is too short");
    return static_cast<char*>(data);
  }
  const Region& region = *place["region"].region();
  const int64_t offset = place["offset"].integer();
  require(offset >= 0 && offset + bytes <= region.bytes, "a copy outside its memory");
  return region.data + offset;
}

void copy(Argument args) {
  const int64_t bytes = args["bytes"].integer();
  if (bytes <= 0) return;
  check(cudaMemcpyAsync(addressOf(args["to"], bytes), addressOf(args["from"], bytes), bytes, cudaMemcpyDefault, stream(args["stream"].integer())), "copy");
}

void fill(Argument args) {
  const int64_t bytes = args["bytes"].integer();
  if (bytes > 0) check(cudaMemsetAsync(args["to"].reach(bytes), args["byte"].integer(), bytes, stream()), "fill memory");
}

// A wait holds for the event as it was then recorded, so one event serves them all.
void follow(Argument args) {
  check(cudaEventRecord(mark, stream(args["leader"].integer())), "record an event");
  check(cudaStreamWaitEvent(stream(args["stream"].integer()), mark, 0), "order two streams");
}

void useStream(Argument args) { kernelStream = args["stream"].integer(); }

void synchronize(Argument args) { check(cudaStreamSynchronize(stream(args["stream"].integer())), "finish the queued work"); }

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw std::runtime_error(std::string(cudaGetErrorName(status)) + ": could not " + action + " (" + cudaGetErrorString(status) + ")");
}

cudaStream_t stream(int64_t number) {
  require(openDevice >= 0 && number >= 0 && number < STREAM_COUNT, "a stream that is not open");
  return streams[number];
}

cudaStream_t stream() { return stream(kernelStream); }

void exportRuntime(Napi::Object exports) {
  define(exports, "devices", devices);
  define(exports, "open", open);
  define(exports, "freeBytes", freeBytes);
  define(exports, "allocate", allocate);
  define(exports, "release", release);
  define(exports, "copy", copy);
  define(exports, "fill", fill);
  define(exports, "follow", follow);
  define(exports, "useStream", useStream);
  define(exports, "synchronize", synchronize);
}
