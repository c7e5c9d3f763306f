#include "Runtime/Manifest/Steps.h"

#include "Runtime/Manifest/Arrays.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace pool::manifest {

void StepInterpreter::follow(StepTarget *target) {
  for (const Step &step : function.steps) {
    if (const auto *let = std::get_if<Let>(&step))
      values[let->result] = evaluate(*let, target);
    else if (const auto *checked = std::get_if<Check>(&step))
      check(*checked);
    else if (!target)
      continue;
    else if (const auto *allocate = std::get_if<Allocate>(&step))
      target->allocate(*allocate, get(allocate->bytes));
    else if (const auto *part = std::get_if<Part>(&step))
      target->addPart(*part);
    else
      target->launch(evaluateLaunch(std::get<Launch>(step)));
  }
}

int64_t StepInterpreter::get(Term term) const {
  if (Value value = values[term])
    return *value;
  throw std::runtime_error(
      "the sizes of the results depend on the elements of an array");
}

Value StepInterpreter::evaluate(const Let &step, StepTarget *target) const {
  auto operand = [&](size_t i) { return values[step.operands[i]]; };
  switch (step.kind) {
  case Let::Kind::MaxLoopSteps:
    return maxLoopSteps;
  case Let::Kind::Dim:
    return readArgumentSize(step);
  case Let::Kind::Element:
    return readArgumentElement(step);
  case Let::Kind::Read:
    return target ? Value(readBufferElement(step, *target)) : std::nullopt;
  case Let::Kind::Select:
    return operand(0) ? operand(*operand(0) ? 1 : 2) : std::nullopt;
  case Let::Kind::Binary:
    break;
  }
  if (!operand(0) || !operand(1))
    return std::nullopt;
  return wrap(step.apply(*operand(0), *operand(1)), 64);
}

int64_t StepInterpreter::readArgumentSize(const Let &step) const {
  const PoolArray &array = arguments.at(get(step.operands[0]));
  int64_t dim = get(step.operands[1]);
  if (dim < 0 || dim >= array.rank)
    throw std::out_of_range("no such dimension");
  return array.sizes[dim];
}

int64_t StepInterpreter::readArgumentElement(const Let &step) const {
  const PoolArray &array = arguments.at(get(step.operands[0]));
  size_t index = get(step.operands[1]);
  size_t bytes = getElementBytes(array);
  if (!array.data || index >= countBytes(array) / bytes)
    throw std::out_of_range("no such element");
  uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const char *>(array.data) + index * bytes,
              bytes);
  return wrap(bits, 8 * bytes);
}

int64_t StepInterpreter::readBufferElement(const Let &step,
                                           StepTarget &target) const {
  uint64_t bits = 0;
  size_t index = get(step.operands[1]);
  size_t bytes = std::min<size_t>(get(step.operands[2]), sizeof(bits));
  target.read(get(step.operands[0]), index * bytes, bytes, &bits);
  return wrap(bits, 8 * bytes);
}

void StepInterpreter::check(const Check &step) const {
  // A condition that is still unknown is checked when the steps run on a
  // device.
  if (values[step.condition].value_or(1))
    return;
  std::string message = step.message;
  for (Term term : step.values)
    message.replace(message.find("{}"), 2,
                    std::to_string(values[term].value_or(0)));
  throw std::runtime_error(message);
}

LaunchStep StepInterpreter::evaluateLaunch(const Launch &step) const {
  LaunchStep launch{step.kernel, {}, step.buffers, {}};
  for (size_t axis = 0; axis < launch.workgroups.size(); ++axis)
    launch.workgroups[axis] = get(step.workgroups[axis]);
  for (Term term : step.pushConstants)
    launch.pushConstants.push_back(get(term));
  return launch;
}

int64_t StepInterpreter::getLargestAllocation() const {
  int64_t largest = 0;
  for (const Step &step : function.steps)
    if (const auto *allocate = std::get_if<Allocate>(&step))
      largest = std::max(largest, values[allocate->bytes].value_or(0));
  return largest;
}

std::vector<int64_t> StepInterpreter::getSizes(const Result &result) const {
  std::vector<int64_t> sizes;
  for (Term size : result.sizes)
    if (sizes.emplace_back(get(size)) < 0)
      throw std::runtime_error("a result has a negative size");
  return sizes;
}

void StepInterpreter::copyHostResult(const Result &result,
                                     const PoolArray &array) const {
  size_t bytes = getElementBytes(array);
  for (size_t i = 0; i < countBytes(array) / bytes; ++i) {
    int64_t value = get(result.values.at(i));
    std::memcpy(static_cast<char *>(array.data) + i * bytes, &value, bytes);
  }
}

} // namespace pool::manifest
