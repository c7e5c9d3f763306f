#include "Runtime/Vulkan/Call.h"

#include <cstring>

namespace pool::vulkan {

static bool isOnDevice(const Json &parameter) {
  return parameter.at("kind") == "tensor" || parameter.at("kind") == "memref";
}

/// The width is the first number in a name such as "bf16" or "f8E5M2".
static size_t getElementBytes(const std::string &element) {
  size_t bits = std::stoul(element.substr(element.find_first_of("0123456789")));
  return std::clamp<size_t>(bits / 8, 1, 8);
}

static size_t countBytes(const PoolArray &array) {
  size_t bytes = getElementBytes(array.elementType);
  for (int64_t i = 0; i < array.rank; ++i)
    if (__builtin_mul_overflow(bytes, array.sizes[i], &bytes))
      throw std::runtime_error("an array is too large");
  return bytes;
}

static std::string describe(const std::vector<int64_t> &sizes,
                            const std::string &element) {
  std::string text;
  for (int64_t size : sizes)
    text += (size < 0 ? "?" : std::to_string(size)) + "x";
  return text + element;
}

static void checkCount(const Json &function, const char *role, size_t found) {
  if (size_t expected = function.at(role).size(); expected != found)
    throw std::runtime_error("'" + function.at("name").get<std::string>() +
                             "' has " + std::to_string(expected) + " " + role +
                             ", but got " + std::to_string(found));
}

void Call::checkArray(const char *role, size_t position, const Json &parameter,
                      const std::vector<int64_t> &sizes,
                      const PoolVulkanArray &given) const {
  auto require = [&](bool holds, const std::string &problem) {
    if (!holds)
      throw std::runtime_error(
          std::string(role) + " " + std::to_string(position) + " of '" +
          function.at("name").get<std::string>() + "' " + problem);
  };
  const PoolArray &array = given.array;
  require(array.rank >= 0 && array.elementType &&
              (array.rank == 0 || array.sizes),
          "has no element type, no sizes or a negative rank");
  std::vector<int64_t> found(array.sizes, array.sizes + array.rank);
  auto fits = [](int64_t expected, int64_t size) {
    return size >= 0 && (expected < 0 || expected == size);
  };
  require(parameter.at("element") == array.elementType &&
              std::equal(sizes.begin(), sizes.end(), found.begin(), found.end(),
                         fits),
          "must be " + describe(sizes, parameter.at("element")) + ", but is " +
              describe(found, array.elementType));
  if (!given.buffer)
    return require(array.data || countBytes(array) == 0, "has no data");
  require(isOnDevice(parameter),
          "is a scalar or a shape, so it must be in the host's memory");
  require(given.buffer->device == bundle.device, "is on another device");
  require(given.buffer->bytes >= countBytes(array),
          "is larger than its buffer");
}

Call::Call(const Bundle &bundle, const std::string &name, Arrays given)
    : bundle(bundle), function(bundle.findFunction(name)),
      arguments(std::move(given)) {
  checkCount(function, "arguments", arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Json &parameter = function.at("arguments")[i];
    checkArray("argument", i, parameter, parameter.at("shape"), arguments[i]);
  }
  followSteps();
}

std::vector<int64_t> Call::getSizes(const Json &result) const {
  std::vector<int64_t> sizes;
  for (const Json &size : result.at("sizes"))
    if (sizes.emplace_back(values.get(size)) < 0)
      throw std::runtime_error("a result has a negative size");
  return sizes;
}

std::vector<int64_t> Call::getResultSizes() const {
  std::vector<int64_t> all;
  for (const Json &result : function.at("results"))
    for (int64_t size : getSizes(result))
      all.push_back(size);
  return all;
}

void Call::bind(size_t number, const PoolVulkanArray &array) {
  size_t bytes = countBytes(array.array);
  bindings[number] = {array.buffer
                          ? array.buffer
                          : &temporaries.emplace_back(bundle.device, bytes),
                      bytes};
}

Value Call::evaluate(const Json &step) {
  const std::string &op = step.at("op");
  if (op == "max_loop_steps")
    return bundle.device->maxLoopSteps;
  const Json &operands = step.at("of");
  if (op != "dim" && op != "element" && op != "read")
    return values.compute(op, operands);

  size_t source = operands.at(0);
  Value position = values.find(operands.at(1));
  uint64_t bits = 0;
  if (op == "read") {
    if (!usesDevice)
      return std::nullopt;
    flush();
    size_t bytes = std::min(operands.at(2).get<size_t>(), sizeof(bits));
    bindings.at(source).buffer->read(&bits, bytes, position.value() * bytes);
    return wrap(bits, 8 * bytes);
  }
  const PoolArray &array = arguments.at(source).array;
  if (op == "dim")
    return std::vector(array.sizes, array.sizes + array.rank)
        .at(position.value());
  size_t bytes = getElementBytes(array.elementType);
  if (!array.data ||
      static_cast<size_t>(position.value()) >= countBytes(array) / bytes)
    throw std::out_of_range("no such element");
  std::memcpy(&bits, static_cast<const char *>(array.data) + *position * bytes,
              bytes);
  return wrap(bits, 8 * bytes);
}

void Call::check(const Json &step) const {
  if (values.find(step.at("check")).value_or(1))
    return;
  std::string message = step.at("message");
  for (const Json &operand : step.at("values"))
    message.replace(message.find("{}"), 2,
                    std::to_string(values.find(operand).value_or(0)));
  throw std::runtime_error(message);
}

void Call::allocate(const Json &step) {
  size_t number = step.at("allocate");
  auto bytes = static_cast<size_t>(values.get(step.at("bytes")));
  if (!bindings.count(number))
    bindings[number] = {&temporaries.emplace_back(bundle.device, bytes), bytes};
  if (step.contains("data")) {
    std::vector<uint8_t> data = step.at("data");
    bindings[number].buffer->write(data.data(), data.size());
  }
}

void Call::launch(const Json &step) {
  const Device &device = *bundle.device;
  auto limit = [&](int64_t amount, int64_t most, const char *what) {
    if (amount < 0 || amount > most)
      throw std::runtime_error("the call needs " + std::to_string(amount) +
                               " " + what + ", but " + device.info.name +
                               " allows " + std::to_string(most));
    return amount;
  };
  Launch launch{{}, {}, {}, &bundle.pipelines.at(step.at("launch"))};
  for (size_t i = 0; i < 3; ++i) {
    launch.workgroups[i] =
        limit(values.get(step.at("workgroups").at(i)),
              device.properties.limits.maxComputeWorkGroupCount[i],
              "workgroups on one axis");
    if (launch.workgroups[i] == 0)
      return;
  }

  for (const Json &number : step.at("buffers")) {
    Binding binding = bindings.at(number);
    launch.buffers.emplace_back(
        binding.buffer->getHandle(), 0,
        limit(static_cast<int64_t>(Buffer::pad(binding.bytes)),
              device.info.maxBindingBytes, "bytes in one binding"));
  }
  for (const Json &operand : step.at("push_constants"))
    launch.pushConstants.push_back(values.get(operand));
  pending.push_back(std::move(launch));
}

void Call::flush() {
  seconds += Pipeline::runAll(*bundle.device, std::exchange(pending, {}));
}

void Call::followSteps() {
  for (const Json &step : function.at("steps")) {
    if (step.contains("let"))
      values.set(step.at("let"), evaluate(step));
    else if (step.contains("check"))
      check(step);
    else if (usesDevice && step.contains("allocate"))
      allocate(step);
    else if (usesDevice)
      launch(step);
  }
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

/// The kernels were compiled on the promise that arguments are apart.
void Call::checkWrittenArguments() const {
  const Json &described = function.at("arguments");
  for (size_t i = 0; i < arguments.size(); ++i)
    for (size_t j = 0; j < arguments.size(); ++j)
      if (i != j && described[i].value("written", false) &&
          isOnDevice(described[j]) && overlap(arguments[i], arguments[j]))
        throw std::runtime_error("argument " + std::to_string(i) +
                                 " is written, so on a GPU it must not overlap "
                                 "argument " +
                                 std::to_string(j));
}

double Call::run(const Arrays &results) {
  checkWrittenArguments();
  checkCount(function, "results", results.size());
  const Json &described = function.at("results");
  for (size_t i = 0; i < results.size(); ++i) {
    checkArray("result", i, described[i], getSizes(described[i]), results[i]);
    auto sharesBuffer = [&](const PoolVulkanArray &other) {
      return other.buffer && other.buffer == results[i].buffer;
    };
    if (std::any_of(arguments.begin(), arguments.end(), sharesBuffer) ||
        std::count_if(results.begin(), results.end(), sharesBuffer) > 1)
      throw std::runtime_error(
          "result " + std::to_string(i) +
          " has the buffer of an argument or of another result");
    if (isOnDevice(described[i]))
      bind(described[i].at("buffer"), results[i]);
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!isOnDevice(function.at("arguments")[i]))
      continue;
    bind(i, arguments[i]);
    if (!arguments[i].buffer)
      bindings[i].buffer->write(arguments[i].array.data, bindings[i].bytes);
  }

  usesDevice = true;
  followSteps();
  flush();

  auto download = [&](size_t number, const PoolVulkanArray &array) {
    if (!array.buffer)
      bindings.at(number).buffer->read(array.array.data,
                                       countBytes(array.array));
  };
  for (size_t i = 0; i < arguments.size(); ++i)
    if (function.at("arguments")[i].at("kind") == "memref")
      download(i, arguments[i]);
  for (size_t i = 0; i < results.size(); ++i) {
    if (isOnDevice(described[i])) {
      download(described[i].at("buffer"), results[i]);
      continue;
    }
    size_t bytes = getElementBytes(results[i].array.elementType);
    for (size_t j = 0; j < countBytes(results[i].array) / bytes; ++j) {
      int64_t value = values.get(described[i].at("values").at(j));
      std::memcpy(static_cast<char *>(results[i].array.data) + j * bytes,
                  &value, bytes);
    }
  }
  return seconds;
}

} // namespace pool::vulkan
