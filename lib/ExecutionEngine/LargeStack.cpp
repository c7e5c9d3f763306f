#include "ExecutionEngine/LargeStack.h"

#include "ExecutionEngine/Errors.h"
#include "llvm/ADT/bit.h"

#include <optional>
#include <pthread.h>

namespace mlir::pool {

/// With this much stack left, the compiler runs on the caller's thread.
static constexpr size_t kEnoughStackBytes = 2 << 20;
/// The stack of a thread that is started for the compiler. A process's main
/// thread usually has as much.
static constexpr size_t kLargeStackBytes = 8 << 20;

/// The bytes left on this thread's stack, or 0 where that is not known.
static size_t getFreeStackBytes() {
#ifdef __linux__
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return 0;
  void *lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  size_t left = llvm::bit_cast<uintptr_t>(__builtin_frame_address(0)) -
                llvm::bit_cast<uintptr_t>(lowest);
  // If this frame lies outside the thread's stack, the caller is a coroutine,
  // whose stack has a size that we cannot know.
  return left <= size ? left : 0;
#else
  return 0;
#endif
}

llvm::Error runOnLargeStack(llvm::function_ref<llvm::Error()> work) {
  if (getFreeStackBytes() >= kEnoughStackBytes)
    return work();

  struct Job {
    llvm::function_ref<llvm::Error()> work;
    std::optional<llvm::Error> result;
  } job = {work, std::nullopt};
  auto start = [](void *address) -> void * {
    auto *given = static_cast<Job *>(address);
    given->result.emplace(given->work());
    return nullptr;
  };
  // `llvm::thread` would end the process if no thread can start.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kLargeStackBytes);
  pthread_t thread;
  int status = pthread_create(&thread, &attributes, start, &job);
  pthread_attr_destroy(&attributes);
  if (status != 0)
    return createError(PoolErrorKindCompile,
                       "this thread's stack is too small for the "
                       "compiler, and no other thread can start");
  pthread_join(thread, nullptr);
  return std::move(*job.result);
}

} // namespace mlir::pool
