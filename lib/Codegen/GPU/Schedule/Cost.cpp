#include "Codegen/GPU/Schedule/Cost.h"

#include "Codegen/GPU/Emit/Reducer.h"
#include "Codegen/GPU/Schedule/CostWeights.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>
#include <numeric>

namespace mlir::pool::shader {

static constexpr double kSectorBytes = 32;

static double countScalarInstructions(Region &region) {
  double count = 0;
  region.walk([&](Operation *op) {
    if (isa<math::PowFOp>(op))
      count += weights::kPerPower;
    else if (isa<arith::DivFOp, math::SqrtOp>(op))
      count += weights::kPerDivision;
    else if (!isa<arith::ConstantOp, YieldOp>(op))
      count += 1;
  });
  return count;
}

StepCosts::StepCosts(const Problem &problem) {
  ReduceWindowOp op = problem.op;
  double ordering =
      reducesOrderedBits(op, problem.target) ? weights::kToOrderBits : 0;
  auto sideLoads = static_cast<double>(op.getInputs().size() - 1);
  tap = countScalarInstructions(op.getPrologue()) + ordering + sideLoads +
        (problem.inputBytes < kWordBytes ? 1 : 0);
  combination = op.getTieRule()
                    ? weights::kPerIndexedCombination
                    : static_cast<double>(getPartialBytes(op, problem.target)) /
                          kWordBytes;
  finish = countScalarInstructions(op.getEpilogue()) + ordering +
           (problem.outputBytes < kWordBytes ? 1 : 0);
}

/// Workgroup memory serves one word of each of its 32 banks in a cycle.
static double countBankTransactions(Access access) {
  int64_t bytes = std::max(access.bytes, kWordBytes);
  int64_t conflicts =
      std::gcd(std::max<int64_t>(access.stride / bytes, 1), kWarpSize);
  int64_t cycles = std::min(bytes / kWordBytes * conflicts, kWarpSize);
  return static_cast<double>(cycles) * weights::kSectorsPerCycle;
}

static double countTransactions(Access access) {
  if (access.isInWorkgroupMemory)
    return countBankTransactions(access);
  auto run = static_cast<double>(std::clamp<int64_t>(access.run, 1, kWarpSize));
  double sectors =
      std::ceil(run * static_cast<double>(access.stride) / kSectorBytes);
  return kWarpSize / run * std::clamp(sectors, 1.0, run);
}

void Cost::addLoads(double count, Access access) {
  instructions += count;
  accesses += count;
  transactions += count * countTransactions(access);
}

void Cost::addStores(const GpuTarget &target, double count, Access access) {
  if (access.bytes >= kWordBytes || target.hasNarrowTypes)
    return addLoads(count, access);
  // Atomics on one word take turns, so no two threads share a transaction.
  instructions += count * weights::kPerAtomicStore;
  transactions += count * 2 * kWarpSize;
}

void Cost::addLocating(size_t axes) {
  instructions += static_cast<double>(axes) * weights::kToLocateOnAxis;
}

void Cost::addOutputs(const Problem &problem, double count, int64_t lanes,
                      int64_t stride, bool isInWorkgroupMemory) {
  instructions +=
      count * static_cast<double>(lanes) * StepCosts(problem).finish;
  auto store = [&](int64_t bytes, bool isStaged) {
    int64_t unit = std::gcd(lanes, kVectorBytes / bytes), stores = lanes / unit;
    addStores(problem.target, count * static_cast<double>(stores),
              {unit * bytes, stride * bytes, kWarpSize, isStaged});
  };
  bool isWidened =
      isInWorkgroupMemory && !problem.target.packsWorkgroupMemory();
  store(isWidened ? kWordBytes : problem.outputBytes, isInWorkgroupMemory);
  if (problem.op.getIndices())
    store(getElementBytes(problem.op.getIndices().getType()),
          /*isStaged=*/false);
}

void Cost::add(const Cost &part, double times) {
  registers = std::max(registers, part.registers);
  instructions += part.instructions * times;
  accesses += part.accesses * times;
  transactions += part.transactions * times;
  waits += part.waits * times;
}

double Cost::estimateCycles() const {
  using namespace weights;
  auto size = static_cast<double>(llvm::alignTo(threads, kWarpSize));
  double perThread = instructions + kToStart;
  double perUnit = std::max(workgroups / kComputeUnits, 1.0);
  double busy =
      perUnit * size / kWarpSize *
      (perThread / kWarpInstructionsPerCycle +
       accesses / kWarpAccessesPerCycle + transactions / kSectorsPerCycle);
  // A compute unit hides the latency of one workgroup behind the others that it
  // holds at the same time.
  double atOnce = std::min(
      {kThreadsPerUnit / size,
       kRegistersPerUnit / (size * (registers + kBaseRegisters)),
       kWorkgroupBytesPerUnit / static_cast<double>(workgroupBytes + 1)});
  double latency = waits * kCyclesPerWait + perThread * kCyclesPerInstruction;
  return busy + std::max(perUnit / atOnce, 1.0) * latency;
}

double estimateLeastCycles(const Problem &problem) {
  double bytes =
      problem.count(&Axis::input) * static_cast<double>(problem.inputBytes) +
      problem.count(&Axis::output) * static_cast<double>(problem.outputBytes);
  return bytes / weights::kBytesPerCycle / weights::kComputeUnits;
}

double countInputs(const Axis &axis, int64_t outputs) {
  if (axis.bins)
    return toFloat(axis.window);
  return toFloat(axis.countInputsOf(outputs));
}

double countCombinations(const Axis &axis, int64_t outputs) {
  Int alone = axis.window - 1;
  Int shared = alone + (outputs - 1) * (2 * axis.stride * axis.dilation + 1);
  return toFloat(min(outputs * alone, shared));
}

double countOuterCombinations(const Problem &problem,
                              const Schedule &schedule) {
  double slices = problem.countSlices(schedule);
  if (schedule.depth == 1)
    return slices - 1;
  const Axis &axis = problem.typical.outerAxes().back();
  return slices / countInputs(axis, schedule.depth) *
         countCombinations(axis, schedule.depth);
}

double countBorderInstructions(const Problem &problem, const Axis &axis,
                               int64_t outputs) {
  if (axis.bins)
    return 0;
  Int end =
      axis.getStart(0) + axis.getSpan(ceilDiv(axis.output, outputs) * outputs);
  double atBorder = toFloat(axis.padLow + max(end - axis.input, 0));
  double selects = mayRepeatEdge(problem.op, axis) ? 0 : 1;
  return std::min(atBorder / toFloat(axis.getSpan(outputs)), 1.0) *
         (weights::kPerAddress + selects);
}

} // namespace mlir::pool::shader
