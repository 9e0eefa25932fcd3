// The thread pool, and each thread's reusable working memory.
#pragma once
#include "shared/operands.h"

void setThreadCount(int count);
int threadCount();

// Runs task(context, i) for each i below count, on any threads, and returns when all have ended.
void runTasks(int64_t count, void (*task)(const void*, int64_t), const void* context);

template <typename Task>
INLINE void parallelFor(int64_t count, const Task& task) {
  runTasks(count, [](const void* context, int64_t i) { (*static_cast<const Task*>(context))(i); }, &task);
}

// task(from, to) over [0, count), in ranges of `size`.
template <typename Task>
INLINE void parallelRanges(int64_t count, int64_t size, const Task& task) {
  parallelFor((count + size - 1) / size, [&](int64_t i) {
    task(i * size, (i + 1) * size < count ? (i + 1) * size : count);
  });
}

// Buffers that are live at the same time on one thread need different slots.
enum class Slot { weights, bias, partials, reversed, left, pairs, right, result, masks, prefetch, count };

// At least `bytes` of this thread's buffer, aligned to a cache line, with any content. It only ever grows.
void* scratchBytes(Slot slot, int64_t bytes);

template <typename T>
INLINE T* scratch(Slot slot, int64_t count) {
  return static_cast<T*>(scratchBytes(slot, count * sizeof(T)));
}
