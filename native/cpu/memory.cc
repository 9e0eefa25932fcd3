// Anonymous memory and mapped files, as handles: a Node buffer ends at 4 GiB.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <system_error>
#include <thread>

#include "cpu/exports.h"
#include "cpu/poison.h"

namespace {

void check(bool succeeded, const std::string& action, int error = errno) {
  if (!succeeded) throw std::system_error(error, std::generic_category(), "Could not " + action);
}

// Poisoned, after each mapping.
constexpr int64_t MARGIN = POISONS ? 4096 : 0;

struct Mapping : Region {
  Mapping(int64_t size, int protection, int flags, int descriptor) {
    void* address = mmap(nullptr, size + MARGIN, protection, flags, descriptor, 0);
    const int error = errno;
    check(address != MAP_FAILED, "map " + std::to_string(size) + " bytes", error);
    data = static_cast<char*>(address);
    bytes = size;
    ASAN_POISON_MEMORY_REGION(data + size, MARGIN);
  }
  ~Mapping() override { release(); }

  // Rows are read at random, and with small pages nearly every one of them would miss the TLB.
  void preferHugePages() {
#ifdef MADV_HUGEPAGE
    madvise(data, bytes, MADV_HUGEPAGE);
#endif
  }

  void release() {
    if (bytes) ASAN_UNPOISON_MEMORY_REGION(data, bytes + MARGIN);
    // Dropping gigabytes of a file's pages takes seconds, most of them waiting for the disk.
    if (bytes >= 1 << 30) std::thread(munmap, data, bytes + MARGIN).detach();
    else if (bytes) munmap(data, bytes + MARGIN);
    bytes = 0;
  }
};

struct File {
  int descriptor;
  File(const std::string& path, int flags) : descriptor(open(path.c_str(), flags | O_CLOEXEC, 0600)) {
    const int error = errno;
    check(descriptor >= 0, "open " + path, error);
  }
  ~File() { close(descriptor); }
};

// Address space only: a page becomes resident when it is first written.
Napi::Value reserve(Argument args) {
  auto region = std::make_shared<Mapping>(args["bytes"].integer(), PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  region->preferHugePages();
  return handleOf(args.value.Env(), region);
}

Napi::Value mapFile(Argument args) {
  const File file(args["file"].text(), O_RDONLY);
  struct stat status;
  const bool measured = fstat(file.descriptor, &status) == 0;
  check(measured, "measure a file");
  auto region = std::make_shared<Mapping>(status.st_size, PROT_READ, MAP_SHARED, file.descriptor);
  // A file that cannot stay in memory should not be read two megabytes for each row.
  if (region->bytes < args["memoryBytes"].integer() / 2) region->preferHugePages();
  return handleOf(args.value.Env(), region);
}

// Writable memory backed by a nameless file, which the system can page out.
Napi::Value mapScratch(Argument args) {
  const std::string path = args["file"].text();
  const int64_t bytes = args["bytes"].integer();
  const File file(path, O_RDWR | O_CREAT | O_EXCL);
  unlink(path.c_str());
#ifdef __linux__
  // The space is claimed now, since a full disk would later kill the process in the middle of a write.
  const int error = posix_fallocate(file.descriptor, 0, bytes);
#else
  const int error = ftruncate(file.descriptor, bytes) ? errno : 0;
#endif
  check(!error, "set aside " + std::to_string(bytes) + " bytes at " + path, error);
  auto region = std::make_shared<Mapping>(bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor);
  if (bytes < args["memoryBytes"].integer() / 4) region->preferHugePages();
  return handleOf(args.value.Env(), region);
}

void unmap(Argument args) {
  const auto& region = args["region"].region();
  if (region.use_count() == 1) static_cast<Mapping&>(*region).release();
}

Napi::Value view(Argument args) {
  const auto& region = args["region"].region();
  const int64_t offset = args["offset"].integer(), bytes = args["bytes"].integer();
  require(offset >= 0 && bytes >= 0 && bytes <= region->bytes - offset, "a view outside its memory");
  return Napi::ArrayBuffer::New(
      args.value.Env(), region->data + offset, bytes, [](Napi::Env, void*, auto* held) { delete held; },
      new std::shared_ptr<Region>(region));
}

void readAhead(Argument args) {
  const Region& region = *args["region"].region();
  const int64_t count = args["rows"].length(), rowBytes = args["rowBytes"].integer(), page = sysconf(_SC_PAGESIZE);
  const int32_t* rows = args["rows"].integers(count);
  for (int64_t i = 0; i < count; i++) {
    const int64_t start = rows[i] * rowBytes / page * page, end = (rows[i] + int64_t{1}) * rowBytes;
    require(rows[i] >= 0 && start >= 0 && end <= region.bytes, "a row that its file lacks");
    madvise(region.data + start, end - start, MADV_WILLNEED);
  }
}

// Of these bytes, only the first `usable` may be touched from now on.
void poison(Argument args) {
  const int64_t bytes = args["bytes"].integer(), usable = args["usable"].integer();
  char* start = args.reach(bytes);
  ASAN_UNPOISON_MEMORY_REGION(start, usable);
  ASAN_POISON_MEMORY_REGION(start + usable, bytes - usable);
}

void readMatrix(Argument args) {
  const Matrix matrix = args["matrix"].matrix();
  std::memcpy(args["values"].floats(matrix.size()), matrix.data, matrix.size() * sizeof(float));
}

void writeMatrix(Argument args) {
  const Matrix matrix = args["matrix"].matrix();
  std::memcpy(matrix.data, args["values"].floats(matrix.size()), matrix.size() * sizeof(float));
}

}  // namespace

void exportMemory(Napi::Object exports) {
  define(exports, "reserve", reserve);
  define(exports, "mapFile", mapFile);
  define(exports, "mapScratch", mapScratch);
  define(exports, "unmap", unmap);
  define(exports, "view", view);
  define(exports, "readAhead", readAhead);
  if (POISONS) define(exports, "poison", poison);
  define(exports, "read", readMatrix);
  define(exports, "write", writeMatrix);
}
