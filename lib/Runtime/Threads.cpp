// The thread pool, which is oneTBB's.

#include "Runtime/Runtime.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <deque>

static std::atomic<int64_t> requestedThreads = 0;
/// A forked child has none of the workers, and their locks may be held for
/// ever.
static std::atomic<bool> lostWorkers = false;

static int getProcessorCount() {
  static const int count = tbb::info::default_concurrency();
  return count;
}

/// An arena starts no thread before its first use. They are never destroyed, as
/// other threads may be in them while the process exits.
static tbb::task_arena &getArena(int64_t threads) {
  static auto *const arenas = [] {
    pthread_atfork(nullptr, nullptr, [] { lostWorkers = true; });
    auto *made = new std::deque<tbb::task_arena>;
    for (int count = 1; count <= getProcessorCount(); ++count)
      made->emplace_back(count);
    return made;
  }();
  return (*arenas)[threads - 1];
}

void poolSetNumThreads(int64_t count) { requestedThreads = count; }

int64_t poolGetNumThreads() {
  if (lostWorkers)
    return 1;
  int64_t requested = requestedThreads;
  return requested > 0 ? std::min<int64_t>(requested, getProcessorCount())
                       : getProcessorCount();
}

void poolRunOnThreads(void *, int64_t count, PoolTask task, void *captures) {
  int64_t threads = count > 1 ? poolGetNumThreads() : 1;
  if (threads == 1)
    return task(0, count, captures);
  // A static partition gives each thread the same data as in the last call.
  auto run = [&] {
    tbb::parallel_for(
        tbb::blocked_range<int64_t>(0, count),
        [&](const tbb::blocked_range<int64_t> &range) {
          task(range.begin(), range.end(), captures);
        },
        tbb::static_partitioner());
  };
  // Entering an arena takes time, and the caller's own has all processors.
  tbb::task_arena &arena = getArena(threads);
  if (threads == tbb::this_task_arena::max_concurrency())
    run();
  else
    arena.execute(run);
}

static thread_local PoolParallelFor hostParallelFor = nullptr;
static thread_local void *hostPool = nullptr;

void poolSetThreadPool(PoolParallelFor parallelFor, void *pool) {
  hostParallelFor = parallelFor;
  hostPool = pool;
}

void poolParallelFor(int64_t count, PoolTask task, void *captures) {
  if (count <= 1)
    return task(0, count, captures);
  (hostParallelFor ? hostParallelFor : poolRunOnThreads)(hostPool, count, task,
                                                         captures);
}
