// The one queue of a device. Its work runs in the order of submission, and each
// piece sees all that earlier ones wrote. So memory on the device can go to
// later work at once. Only freeing it, and using it on the host, have to wait.

#ifndef POOL_LIB_RUNTIME_VULKAN_QUEUE_H
#define POOL_LIB_RUNTIME_VULKAN_QUEUE_H

#include "Runtime/Vulkan/Memory.h"

#include <deque>
#include <functional>

namespace pool::vulkan {

using Commands = vk::raii::CommandBuffer;

/// What the commands of one submission need.
struct Work {
  /// Records the commands. It may take the descriptor sets below from the pool.
  std::function<void(const Commands &, vk::DescriptorPool)> record;
  uint32_t descriptorSets = 0;
  uint32_t descriptors = 0;
  /// The host's memory that the commands read, and the claim on it.
  size_t stagedBytes = 0;
  std::shared_ptr<const void> claim = nullptr;
};

/// Any number of threads may use it at once. One that waits holds up no other.
class Queue {
public:
  Queue(Device &device, uint32_t family, uint32_t timestampBits);
  Queue(const Queue &) = delete;
  Queue &operator=(const Queue &) = delete;

  /// Submits `work`. This waits only if the device is far behind.
  void submit(const Work &work);
  /// Submits `work` and waits for it. Returns its time in seconds, or NaN if
  /// the device has no timestamps.
  double run(const Work &work);
  /// Waits for all work.
  void finish();
  /// Like `finish`, for a destructor. A device that fails is given up as lost.
  void finishQuietly() noexcept;
  /// Drops the claims and owners of the work that has ended.
  void releaseEndedWork();
  /// Drops the smart pointer `owner` once the work so far has ended.
  template <typename Owner>
  void retire(Owner owner) noexcept {
    try {
      std::lock_guard lock(mutex);
      if (!running.empty())
        running.back()->retired.emplace_back(std::move(owner));
    } catch (const std::bad_alloc &) {
      finishQuietly();
    }
  }

  /// Records a barrier that makes all earlier writes visible to later commands
  /// and to the host.
  static void putBarrier(const Commands &commands);

private:
  /// The objects of one submission, which a later one reuses.
  struct Submission {
    Commands commands = nullptr;
    vk::raii::Fence fence = nullptr;
    vk::raii::DescriptorPool pool = nullptr;
    /// What `pool` has room for.
    uint32_t descriptorSets = 0, descriptors = 0;
    vk::raii::QueryPool timestamps = nullptr;
    std::vector<std::shared_ptr<const void>> retired;
    size_t stagedBytes = 0;
    /// The threads that wait for it, which keep it from being reused.
    int waiters = 0;
  };
  using Lock = std::unique_lock<std::mutex>;

  // The caller of each of these holds the mutex.
  std::unique_ptr<Submission> prepareSubmission(const Work &work);
  Submission &start(Lock &lock, const Work &work, bool isTimed);
  /// Releases `lock` while it waits.
  void waitFor(Lock &lock, Submission &submission);
  /// Moves the submissions that have ended from `running` to `idle`.
  void collect();

  Device &device;
  const uint32_t timestampBits;
  std::mutex mutex;
  vk::raii::Queue handle;
  vk::raii::CommandPool commandPool;
  /// The oldest comes first.
  std::deque<std::unique_ptr<Submission>> running;
  std::vector<std::unique_ptr<Submission>> idle;
  /// The sum of that field over `running`.
  size_t stagedBytes = 0;
};

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_QUEUE_H
