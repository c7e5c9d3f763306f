#include "Runtime/Manifest/Steps.h"

#include "Runtime/Manifest/Arrays.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace pool::manifest {

void StepInterpreter::follow(StepTarget *target) {
  for (const Json &step : function.at("steps")) {
    if (step.contains("let"))
      values.set(step.at("let"), evaluate(step, target));
    else if (step.contains("check"))
      check(step);
    else if (target && step.contains("allocate"))
      allocate(step, *target);
    else if (target)
      target->launch(evaluateLaunch(step));
  }
}

Value StepInterpreter::evaluate(const Json &step, StepTarget *target) const {
  const std::string &op = step.at("op");
  if (op == "max_loop_steps")
    return maxLoopSteps;
  const Json &operands = step.at("of");
  if (op == "dim")
    return readArgumentSize(operands);
  if (op == "element")
    return readArgumentElement(operands);
  if (op == "read")
    return target ? Value(readBufferElement(operands, *target)) : std::nullopt;
  return values.compute(op, operands);
}

int64_t StepInterpreter::readArgumentSize(const Json &operands) const {
  const PoolArray &array = arguments.at(operands.at(0));
  int64_t dim = values.find(operands.at(1)).value();
  if (dim < 0 || dim >= array.rank)
    throw std::out_of_range("no such dimension");
  return array.sizes[dim];
}

int64_t StepInterpreter::readArgumentElement(const Json &operands) const {
  const PoolArray &array = arguments.at(operands.at(0));
  size_t index = values.find(operands.at(1)).value();
  size_t bytes = getElementBytes(array);
  if (!array.data || index >= countBytes(array) / bytes)
    throw std::out_of_range("no such element");
  uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const char *>(array.data) + index * bytes,
              bytes);
  return wrap(bits, 8 * bytes);
}

int64_t StepInterpreter::readBufferElement(const Json &operands,
                                           StepTarget &target) const {
  uint64_t bits = 0;
  size_t index = values.find(operands.at(1)).value();
  size_t bytes = std::min(operands.at(2).get<size_t>(), sizeof(bits));
  target.read(operands.at(0), index * bytes, bytes, &bits);
  return wrap(bits, 8 * bytes);
}

void StepInterpreter::check(const Json &step) const {
  // A condition that is still unknown is checked when the steps run on a
  // device.
  if (values.find(step.at("check")).value_or(1))
    return;
  std::string message = step.at("message");
  for (const Json &operand : step.at("values"))
    message.replace(message.find("{}"), 2,
                    std::to_string(values.find(operand).value_or(0)));
  throw std::runtime_error(message);
}

void StepInterpreter::allocate(const Json &step, StepTarget &target) const {
  size_t buffer = step.at("allocate");
  target.allocate(buffer, values.get(step.at("bytes")));
  if (step.contains("data"))
    target.write(buffer, step.at("data"));
}

LaunchStep StepInterpreter::evaluateLaunch(const Json &step) const {
  LaunchStep launch{step.at("launch"), {}, step.at("buffers"), {}};
  for (size_t axis = 0; axis < launch.workgroups.size(); ++axis)
    launch.workgroups[axis] = values.get(step.at("workgroups").at(axis));
  for (const Json &operand : step.at("push_constants"))
    launch.pushConstants.push_back(values.get(operand));
  return launch;
}

std::vector<int64_t> StepInterpreter::getSizes(const Json &result) const {
  std::vector<int64_t> sizes;
  for (const Json &size : result.at("sizes"))
    if (sizes.emplace_back(values.get(size)) < 0)
      throw std::runtime_error("a result has a negative size");
  return sizes;
}

void StepInterpreter::copyHostResult(const Json &result,
                                     const PoolArray &array) const {
  size_t bytes = getElementBytes(array);
  for (size_t i = 0; i < countBytes(array) / bytes; ++i) {
    int64_t value = values.get(result.at("values").at(i));
    std::memcpy(static_cast<char *>(array.data) + i * bytes, &value, bytes);
  }
}

} // namespace pool::manifest
