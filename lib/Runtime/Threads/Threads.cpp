// Runs the tasks of a kernel on oneTBB's threads, or on the host's own pool.

#include "Runtime/Threads/Runtime.h"

#include "Runtime/Threads/FloatMode.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <utility>

static std::atomic<int64_t> requestedThreads = 0;
/// Set in a child that was forked after the pool had started. It has none of
/// the worker threads, and their locks may stay held, so it runs tasks by
/// itself.
static std::atomic<bool> lostWorkers = false;

static int getProcessorCount() {
  static const int count = tbb::info::default_concurrency();
  return count;
}

/// The arena that has exactly `threads` threads. There is one for each count,
/// which costs little, since an arena starts no thread before its first use.
/// They are never destroyed, as other threads may be in them while the process
/// exits.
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

/// Whether oneTBB has started, or has the memory to. Its version 2023.1 waits
/// forever on a lock of its own if an allocation fails while it starts.
static bool canStartThreadPool() {
  constexpr size_t kBytesToStart = 8 << 20;
  static std::atomic<bool> hadRoom = false;
  if (hadRoom)
    return true;
  void *room = mmap(nullptr, kBytesToStart, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED)
    return false;
  munmap(room, kBytesToStart);
  hadRoom = true;
  return true;
}

/// Calls `run` in parallel on each number below `shares`. If oneTBB runs out of
/// memory or threads, this gives up silently, and some calls may not be made.
template <typename Run>
static void tryOnThreads(int64_t threads, int64_t shares, Run run) try {
  // A static partition gives each thread the same share as in the last call, so
  // that its data may still be in that core's cache.
  auto runAll = [&] {
    tbb::parallel_for(int64_t(0), shares, run, tbb::static_partitioner());
  };
  // Entering an arena takes time, so that is skipped if the caller's current
  // arena already has the right number of threads.
  tbb::task_arena &arena = getArena(threads);
  if (threads == tbb::this_task_arena::max_concurrency())
    runAll();
  else
    arena.execute(runAll);
} catch (const std::exception &) {
  return;
}

void poolRunOnThreads(void *, int64_t count, PoolTask task, void *captures) {
  int64_t threads = count > 1 ? poolGetNumThreads() : 1;
  if (threads == 1 || !canStartThreadPool())
    return task(0, count, captures);

  constexpr int64_t kMaxShares = 1024;
  int64_t shares = std::min({threads, count, kMaxShares});
  std::array<bool, kMaxShares> isDone{};
  auto getStart = [&](int64_t share) {
    return count / shares * share + std::min(share, count % shares);
  };
  auto runOnce = [&](int64_t share) {
    if (!std::exchange(isDone[share], true))
      task(getStart(share), getStart(share + 1), captures);
  };
  tryOnThreads(threads, shares, runOnce);
  // The caller runs whatever oneTBB did not.
  for (int64_t share = 0; share < shares; ++share)
    runOnce(share);
}

static thread_local PoolParallelFor hostParallelFor = nullptr;
static thread_local void *hostPool = nullptr;

void poolSetThreadPool(PoolParallelFor parallelFor, void *pool) {
  hostParallelFor = parallelFor;
  hostPool = pool;
}

namespace {
struct BoundTask {
  PoolTask task;
  void *captures;
};
} // namespace

/// Runs the `BoundTask` at `bound`. Each thread of a pool has its own
/// floating-point mode: oneTBB's workers inherit that of the thread that first
/// used them.
static void runInDefaultFloatMode(int64_t begin, int64_t end, void *bound) {
  mlir::pool::DefaultFloatMode mode;
  auto [task, captures] = *static_cast<BoundTask *>(bound);
  task(begin, end, captures);
}

void poolParallelFor(int64_t count, PoolTask task, void *captures) {
  BoundTask bound = {task, captures};
  if (count <= 1)
    return runInDefaultFloatMode(0, count, &bound);
  (hostParallelFor ? hostParallelFor : poolRunOnThreads)(
      hostPool, count, runInDefaultFloatMode, &bound);
}
