#include "cpu/threads.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <new>
#include <thread>
#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "cpu/poison.h"

namespace {

// Long enough to bridge the gap between two kernels of a step, short enough to cost a busy machine little.
constexpr std::chrono::microseconds SPIN_TIME{60};

// Subnormal numbers, which decaying weights reach, are many times slower on some processors: treat them as zero.
class FlushSubnormals {
#if defined(__x86_64__)
  unsigned saved = _mm_getcsr();

 public:
  FlushSubnormals() { _mm_setcsr(saved | 0x8040); }
  ~FlushSubnormals() { _mm_setcsr(saved); }
#endif
};

template <typename Condition>
bool spinUntil(const Condition& holds) {
  const auto deadline = std::chrono::steady_clock::now() + SPIN_TIME;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

// Tasks are claimed one at a time and the caller takes part, so a thread that is asleep or descheduled delays nobody.
class Pool {
  std::mutex caller, sleep;
  std::condition_variable posted, finished;
  std::atomic<int64_t> unclaimed{0}, unfinished{0};
  std::atomic<bool> outOfMemory{false};
  int started = 1;
  // Read only by the holder of a claim, which keeps the job alive.
  int64_t total = 0;
  void (*task)(const void*, int64_t) = nullptr;
  const void* context = nullptr;

  void drain() {
    [[maybe_unused]] FlushSubnormals mode;
    for (int64_t left = unclaimed.load(); left > 0;) {
      if (!unclaimed.compare_exchange_weak(left, left - 1)) continue;
      try {
        task(context, total - left);
      } catch (const std::bad_alloc&) {
        outOfMemory = true;
      }
      if (--unfinished == 0) {
        std::lock_guard<std::mutex> lock(sleep);
        finished.notify_one();
      }
      left = unclaimed.load();
    }
  }

  void work(int number) {
    const auto wanted = [&] { return number < size && unclaimed > 0; };
    for (;;) {
      if (!spinUntil(wanted)) {
        std::unique_lock<std::mutex> lock(sleep);
        posted.wait(lock, wanted);
      }
      drain();
    }
  }

 public:
  std::atomic<int> size{1};

  void run(int64_t count, void (*function)(const void*, int64_t), const void* argument) {
    std::unique_lock<std::mutex> turn(caller, std::defer_lock);
    if (count < 2 || size == 1 || !turn.try_lock()) {
      [[maybe_unused]] FlushSubnormals mode;
      for (int64_t i = 0; i < count; i++) function(argument, i);
      return;
    }
    for (; started < size; started++) std::thread(&Pool::work, this, started).detach();
    total = unfinished = count;
    task = function;
    context = argument;
    {
      std::lock_guard<std::mutex> lock(sleep);
      unclaimed = count;
    }
    posted.notify_all();
    drain();
    const auto done = [&] { return unfinished == 0; };
    if (!spinUntil(done)) {
      std::unique_lock<std::mutex> lock(sleep);
      finished.wait(lock, done);
    }
    if (outOfMemory.exchange(false)) throw std::bad_alloc();
  }
};

// Never destroyed: its threads may still be waiting when the process exits.
Pool& pool = *new Pool;

struct Buffer {
  void* data = nullptr;
  int64_t bytes = 0;
  ~Buffer() { std::free(data); }
};

}  // namespace

void setThreadCount(int count) { pool.size = std::max(count, 1); }
int threadCount() { return pool.size; }
void runTasks(int64_t count, void (*task)(const void*, int64_t), const void* context) { pool.run(count, task, context); }

void* scratchBytes(Slot slot, int64_t bytes) {
  thread_local Buffer buffers[static_cast<int>(Slot::count)];
  Buffer& buffer = buffers[static_cast<int>(slot)];
  if (bytes > buffer.bytes || !buffer.data) {
    // Room to spare, since the next batch may be a little larger.
    const int64_t size = (bytes + bytes / 8 + 4096) / 64 * 64;
    std::free(buffer.data);
    buffer.data = std::aligned_alloc(64, size);
    buffer.bytes = buffer.data ? size : 0;
    if (!buffer.data) throw std::bad_alloc();
  }
  ASAN_POISON_MEMORY_REGION(buffer.data, buffer.bytes);
  ASAN_UNPOISON_MEMORY_REGION(buffer.data, bytes);
  return buffer.data;
}
