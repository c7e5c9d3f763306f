#include "Runtime/Vulkan/Call.h"

#include "Runtime/Manifest/Arrays.h"

#include <algorithm>
#include <utility>

namespace pool::vulkan {

using manifest::countBytes;
using manifest::Parameter;
using manifest::Result;

static std::vector<PoolArray> dropBuffers(const Arrays &arrays) {
  std::vector<PoolArray> plain;
  plain.reserve(arrays.size());
  for (const PoolVulkanArray &given : arrays)
    plain.push_back(given.array);
  return plain;
}

Call::Call(const Bundle &bundle, const std::string &name, Arrays given)
    : bundle(bundle), function(bundle.manifest.findFunction(name)),
      arguments(std::move(given)),
      steps(function, dropBuffers(arguments), bundle.device->maxLoopSteps) {
  manifest::checkCount(function, "arguments", function.arguments.size(),
                       arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter &parameter = function.arguments[i];
    checkArray("argument", i, parameter, parameter.shape, arguments[i]);
  }
  steps.followOnHost();
}

std::vector<int64_t> Call::getResultSizes() const {
  std::vector<int64_t> all;
  for (const Result &result : function.results)
    for (int64_t size : steps.getSizes(result))
      all.push_back(size);
  return all;
}

size_t Call::getLargestBuffer() const {
  size_t largest = steps.getLargestAllocation();
  for (const PoolVulkanArray &argument : arguments)
    largest = std::max(largest, countBytes(argument.array));
  return Buffer::pad(largest);
}

double Call::run(const Arrays &results) {
  seconds = 0;
  enqueue(results);
  return *seconds;
}

void Call::enqueue(const Arrays &results) {
  checkWrittenArguments();
  manifest::checkCount(function, "results", function.results.size(),
                       results.size());
  for (size_t i = 0; i < results.size(); ++i) {
    checkResult(results, i);
    if (const Result &result = function.results[i]; result.isOnDevice)
      bind(result.buffer, results[i]);
  }
  bindArguments(results);
  steps.followOn(*this);
  flush();
  downloadOutputs(results);
}

void Call::checkArray(const char *role, size_t position,
                      const Parameter &parameter,
                      const std::vector<int64_t> &sizes,
                      const PoolVulkanArray &given) const {
  manifest::ArrayCheck check(function, role, position);
  const PoolArray &array = given.array;
  check.requireType(array, parameter, sizes);
  if (!given.buffer)
    return check.require(array.data || countBytes(array) == 0, "has no data");
  check.require(parameter.isOnDevice,
                "is a scalar or a shape, so it must be in the host's memory");
  check.require(given.buffer->device == bundle.device, "is on another device");
  check.require(given.buffer->bytes >= countBytes(array),
                "is larger than its buffer");
}

static bool overlap(const PoolVulkanArray &first,
                    const PoolVulkanArray &second) {
  if (first.buffer || second.buffer)
    return first.buffer == second.buffer;
  auto firstBegin = reinterpret_cast<uintptr_t>(first.array.data);
  auto secondBegin = reinterpret_cast<uintptr_t>(second.array.data);
  return std::max(firstBegin, secondBegin) <
         std::min(firstBegin + countBytes(first.array),
                  secondBegin + countBytes(second.array));
}

/// The kernels were compiled on the assumption that an argument which they
/// write overlaps no other.
void Call::checkWrittenArguments() const {
  const std::vector<Parameter> &described = function.arguments;
  for (size_t i = 0; i < arguments.size(); ++i)
    for (size_t j = 0; j < arguments.size(); ++j)
      if (i != j && described[i].isWritten && described[j].isOnDevice &&
          overlap(arguments[i], arguments[j]))
        throw std::runtime_error("argument " + std::to_string(i) +
                                 " is written, so on a GPU it must not overlap "
                                 "argument " +
                                 std::to_string(j));
}

void Call::checkResult(const Arrays &results, size_t position) const {
  const Result &result = function.results[position];
  checkArray("result", position, result, steps.getSizes(result),
             results[position]);
  auto sharesBuffer = [&](const PoolVulkanArray &other) {
    return other.buffer && other.buffer == results[position].buffer;
  };
  bool isShared =
      std::count_if(results.begin(), results.end(), sharesBuffer) > 1;
  for (size_t i = 0; i < arguments.size(); ++i)
    isShared = isShared ||
               (function.arguments[i].isMemRef && sharesBuffer(arguments[i]));
  if (isShared)
    throw std::runtime_error(
        "result " + std::to_string(position) +
        " has the buffer of a memref argument or of another result");
}

void Call::bind(size_t number, const PoolVulkanArray &array) {
  size_t bytes = countBytes(array.array);
  bindings[number] = {array.buffer
                          ? array.buffer
                          : &temporaries.emplace_back(bundle.device, bytes),
                      bytes};
}

void Call::bindArguments(const Arrays &results) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!function.arguments[i].isOnDevice)
      continue;
    const PoolVulkanArray &argument = arguments[i];
    bool isOverwritten = argument.buffer &&
                         std::any_of(results.begin(), results.end(),
                                     [&](const PoolVulkanArray &result) {
                                       return result.buffer == argument.buffer;
                                     });
    bind(i, {argument.array, isOverwritten ? nullptr : argument.buffer});
    Binding binding = bindings[i];
    if (isOverwritten)
      binding.buffer->enqueueCopyFrom(*argument.buffer, binding.bytes);
    else if (!argument.buffer)
      binding.buffer->write(argument.array.data, binding.bytes);
  }
}

void Call::downloadOutputs(const Arrays &results) {
  auto download = [&](size_t number, const PoolVulkanArray &array) {
    if (!array.buffer)
      bindings.at(number).buffer->read(array.array.data,
                                       countBytes(array.array));
  };
  for (size_t i = 0; i < arguments.size(); ++i)
    if (function.arguments[i].isMemRef)
      download(i, arguments[i]);
  for (size_t i = 0; i < results.size(); ++i) {
    const Result &result = function.results[i];
    if (result.isOnDevice)
      download(result.buffer, results[i]);
    else
      steps.copyHostResult(result, results[i].array);
  }
}

void Call::flush() {
  std::vector<Launch> launches = std::exchange(pending, {});
  if (launches.empty())
    return;
  Work work = Pipeline::toWork(*bundle.device, launches);
  if (seconds)
    *seconds += bundle.device->queue->run(work);
  else
    bundle.device->queue->submit(work);
}

void Call::allocate(const manifest::Allocate &step, size_t bytes) {
  auto supplied = bindings.find(step.buffer);
  if (supplied == bindings.end())
    bindings[step.buffer] = {
        step.data ? &bundle.getConstant(step, bytes)
                  : &temporaries.emplace_back(bundle.device, bytes),
        bytes};
  else if (step.data)
    supplied->second.buffer->write(step.data->data(), step.data->size());
}

void Call::addPart(const manifest::Part &step) {
  Binding whole = bindings.at(step.whole);
  size_t alignment = std::max<size_t>(
      bundle.device->properties.limits.minStorageBufferOffsetAlignment,
      Buffer::pad(1));
  if (step.offset >= whole.bytes || step.bytes > whole.bytes - step.offset ||
      step.offset % alignment != 0)
    throw std::runtime_error("a part does not fit its buffer");
  bindings[step.buffer] = {whole.buffer, step.bytes,
                           whole.offset + step.offset};
}

void Call::read(size_t buffer, size_t offset, size_t bytes, void *data) {
  flush();
  Binding binding = bindings.at(buffer);
  binding.buffer->read(data, bytes, binding.offset + offset);
}

void Call::launch(manifest::LaunchStep step) {
  const Device &device = *bundle.device;
  auto checkLimit = [&](int64_t amount, int64_t limit, const char *what) {
    if (amount < 0 || amount > limit)
      throw std::runtime_error("the call needs " + std::to_string(amount) +
                               " " + what + ", but " + device.info.name +
                               " allows " + std::to_string(limit));
  };
  Launch launch{/*workgroups=*/{}, /*buffers=*/{},
                std::move(step.pushConstants),
                &bundle.pipelines->at(step.kernel)};
  for (size_t axis = 0; axis < step.workgroups.size(); ++axis) {
    if (step.workgroups[axis] == 0)
      return;
    checkLimit(step.workgroups[axis],
               device.properties.limits.maxComputeWorkGroupCount[axis],
               "workgroups on one axis");
    launch.workgroups[axis] = step.workgroups[axis];
  }
  for (size_t number : step.buffers) {
    Binding binding = bindings.at(number);
    size_t bytes = Buffer::pad(binding.bytes);
    checkLimit(static_cast<int64_t>(bytes), device.info.maxBindingBytes,
               "bytes in one binding for an array that it cannot split");
    launch.buffers.emplace_back(binding.buffer->getHandle(), binding.offset,
                                bytes);
  }
  pending.push_back(std::move(launch));
}

} // namespace pool::vulkan
