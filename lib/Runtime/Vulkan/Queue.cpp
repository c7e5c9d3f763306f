#include "Runtime/Vulkan/Queue.h"

#include "Runtime/Vulkan/Device.h"

#include <algorithm>
#include <cmath>

namespace pool::vulkan {

/// The most submissions that may be unfinished. Each holds some of the driver's
/// memory.
static constexpr size_t kMostRunning = 256;
/// The most of the host's memory that unfinished uploads may hold.
static constexpr size_t kMostStagedBytes = 128 << 20;

Queue::Queue(Device &device, uint32_t family, uint32_t timestampBits)
    : device(device), timestampBits(timestampBits),
      handle(device.handle, family, 0),
      commandPool(
          device.handle,
          vk::CommandPoolCreateInfo(
              vk::CommandPoolCreateFlagBits::eResetCommandBuffer, family)) {}

void Queue::putBarrier(const Commands &commands) {
  using Access = vk::AccessFlagBits;
  using Stage = vk::PipelineStageFlagBits;
  vk::AccessFlags writes = Access::eShaderWrite | Access::eTransferWrite;
  vk::PipelineStageFlags stages = Stage::eComputeShader | Stage::eTransfer;
  vk::MemoryBarrier barrier(writes, writes | Access::eShaderRead |
                                        Access::eTransferRead |
                                        Access::eHostRead);
  commands.pipelineBarrier(stages, stages | Stage::eHost, {}, barrier, {}, {});
}

static bool hasEnded(const vk::raii::Fence &fence) {
  return fence.getStatus() == vk::Result::eSuccess;
}

void Queue::collect() {
  while (!running.empty() && hasEnded(running.front()->fence)) {
    running.front()->retired.clear();
    stagedBytes -= running.front()->stagedBytes;
    idle.push_back(std::move(running.front()));
    running.pop_front();
  }
}

void Queue::waitFor(Lock &lock, Submission &submission) {
  if (!hasEnded(submission.fence)) {
    ++device.waits;
    ++submission.waiters;
    lock.unlock();
    // Without a time limit, this either succeeds or throws. After an error the
    // submission keeps its waiter, and is not used again.
    (void)device.handle.waitForFences(*submission.fence, true, UINT64_MAX);
    lock.lock();
    --submission.waiters;
  }
  collect();
}

std::unique_ptr<Queue::Submission> Queue::prepareSubmission(const Work &work) {
  auto unused = std::find_if(idle.rbegin(), idle.rend(),
                             [](const auto &old) { return old->waiters == 0; });
  std::unique_ptr<Submission> prepared;
  if (unused == idle.rend()) {
    prepared = std::make_unique<Submission>();
    prepared->commands = std::move(device.handle.allocateCommandBuffers(
        {*commandPool, vk::CommandBufferLevel::ePrimary, 1})[0]);
    prepared->fence = {device.handle, vk::FenceCreateInfo()};
  } else {
    prepared = std::move(*unused);
    idle.erase(std::next(unused).base());
    device.handle.resetFences(*prepared->fence);
    prepared->commands.reset();
  }

  Submission &submission = *prepared;
  if (work.descriptorSets > submission.descriptorSets ||
      work.descriptors > submission.descriptors) {
    submission.descriptorSets =
        std::max(submission.descriptorSets, work.descriptorSets);
    submission.descriptors =
        std::max({submission.descriptors, work.descriptors, 1U});
    vk::DescriptorPoolSize size(vk::DescriptorType::eStorageBuffer,
                                submission.descriptors);
    submission.pool = {device.handle, vk::DescriptorPoolCreateInfo(
                                          {}, submission.descriptorSets, size)};
  } else if (work.descriptorSets > 0) {
    submission.pool.reset();
  }
  return prepared;
}

Queue::Submission &Queue::start(Lock &lock, const Work &work, bool isTimed) {
  collect();
  while (
      running.size() >= kMostRunning ||
      (!running.empty() && stagedBytes + work.stagedBytes > kMostStagedBytes))
    waitFor(lock, *running.front());
  std::unique_ptr<Submission> prepared = prepareSubmission(work);
  Submission &submission = *prepared;
  vk::raii::QueryPool &timestamps = submission.timestamps;
  if (isTimed && !*timestamps)
    timestamps = {device.handle,
                  vk::QueryPoolCreateInfo({}, vk::QueryType::eTimestamp, 2)};
  const Commands &commands = submission.commands;
  constexpr auto kAfterAll = vk::PipelineStageFlagBits::eBottomOfPipe;
  commands.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  if (isTimed) {
    commands.resetQueryPool(*timestamps, 0, 2);
    commands.writeTimestamp(kAfterAll, *timestamps, 0);
  }
  work.record(commands, *submission.pool);
  if (isTimed)
    commands.writeTimestamp(kAfterAll, *timestamps, 1);
  putBarrier(commands);
  commands.end();

  submission.stagedBytes = work.stagedBytes;
  if (work.claim)
    submission.retired.push_back(work.claim);
  // Once the device has the work, nothing may fail before it is on the list.
  running.push_back(std::move(prepared));
  try {
    handle.submit(vk::SubmitInfo({}, {}, *commands), *submission.fence);
  } catch (...) {
    running.pop_back();
    throw;
  }
  stagedBytes += work.stagedBytes;
  return submission;
}

void Queue::submit(const Work &work) {
  Lock lock(mutex);
  start(lock, work, /*isTimed=*/false);
  device.reportFindings();
}

double Queue::run(const Work &work) {
  Lock lock(mutex);
  Submission &submission = start(lock, work, /*isTimed=*/timestampBits != 0);
  waitFor(lock, submission);
  device.reportFindings();
  if (!timestampBits)
    return NAN;
  auto [status, ticks] =
      submission.timestamps.getResult<std::array<uint64_t, 2>>(
          0, 2, sizeof(uint64_t),
          vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait);
  uint64_t elapsed =
      (ticks[1] - ticks[0]) & (UINT64_MAX >> (64 - timestampBits));
  return static_cast<double>(elapsed) *
         device.properties.limits.timestampPeriod * 1e-9;
}

void Queue::releaseEndedWork() {
  Lock lock(mutex);
  collect();
}

void Queue::finish() {
  Lock lock(mutex);
  if (!running.empty())
    waitFor(lock, *running.back());
}

void Queue::finishQuietly() noexcept try {
  finish();
} catch (const std::exception &) {
  device.isLost = true;
}

} // namespace pool::vulkan
