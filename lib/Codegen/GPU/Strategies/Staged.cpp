// The staged strategy gives each workgroup a few whole planes, which follow one
// another in memory:
//
//   copy the planes of the input to workgroup memory       // over all threads
//   barrier
//   for each block of outputs in those planes:             // over all threads
//     compute it from that copy, as Emit/BlockKernel.h shows
//   barrier
//   copy the planes of the output to device memory         // over all threads
//
// So device memory sees only whole, aligned vectors, however odd or narrow a
// plane is. An output of 32 bits or more is stored directly.

#include "Codegen/Common/RowMajor.h"
#include "Codegen/GPU/Emit/BlockKernel.h"
#include "Codegen/GPU/Emit/Indexing.h"
#include "Codegen/GPU/Emit/Staging.h"
#include "Codegen/GPU/Schedule/CostWeights.h"
#include "Codegen/GPU/Strategies/ThreadBlocks.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::shader {

/// The most vectors of the input that a thread copies. Each takes 4 registers.
static constexpr int64_t kMostCopiedVectors = 12;

namespace {
/// The planes of a pooling: all that lies inside its outermost axis.
struct StagedPlanes {
  /// The sizes of a plane must be constants.
  StagedPlanes(ReduceWindowOp op, const Nest &nest, const GpuTarget &target,
               const Schedule &schedule);

  /// The workgroup memory for `count` planes.
  int64_t countBytes(int64_t count) const;

  Type input, output;
  /// The type of the output in workgroup memory, or null if it is not staged.
  Type stagedOutput;
  /// The elements and the blocks in one plane.
  int64_t inputs, outputs, blocks;
  /// The planes of one workgroup.
  int64_t perWorkgroup = 1;
};

class StagedStrategy : public Strategy {
public:
  Refusal findObstacle(const Problem &problem,
                       const Schedule &schedule) const override;
  int64_t countWorkgroupBytes(const Problem &problem,
                              const Schedule &schedule) const override {
    StagedPlanes planes(problem.op, problem.nest, problem.target, schedule);
    return planes.countBytes(planes.perWorkgroup);
  }
  SmallVector<int64_t> listThreads() const override {
    return {kDefaultThreads, 2 * kDefaultThreads};
  }
  bool sharesAlongDepth() const override { return true; }
  void listBlocks(const Problem &problem, Schedule schedule,
                  OfferSchedule offer) const override {
    listThreadBlocks(problem, schedule, offer);
  }
  Cost estimate(const Problem &problem,
                const Schedule &schedule) const override;
  void emit(const Windows &windows, const Schedule &schedule) const override;
};
} // namespace

//===----------------------------------------------------------------------===//
// Scheduling
//===----------------------------------------------------------------------===//

/// The elements in a plane of the input or the output, if that is a constant of
/// a size that workgroup memory might hold.
static std::optional<int64_t> countInPlane(const Nest &nest,
                                           Int AxisGeometry::*size) {
  constexpr int64_t kTooMany = 1 << 20;
  Int elements = min(nest.channels, kTooMany);
  for (const Axis &axis : llvm::drop_begin(nest.axes))
    elements = min(elements * min(axis.*size, kTooMany), kTooMany);
  return elements.is(kTooMany) ? std::nullopt : elements.getConstant();
}

static int64_t countInVector(Type element) {
  return kVectorBytes / getBytes(element);
}

static bool fillsItsBytes(Type element) {
  return getElementWidth(element) == 8 * getBytes(element);
}

int64_t StagedPlanes::countBytes(int64_t count) const {
  int64_t bytes = countStagedElements(count * inputs, countInVector(input)) *
                  getBytes(input);
  if (stagedOutput)
    bytes += countStagedElements(count * outputs, countInVector(output)) *
             getBytes(stagedOutput);
  return bytes;
}

StagedPlanes::StagedPlanes(ReduceWindowOp op, const Nest &nest,
                           const GpuTarget &target, const Schedule &schedule)
    : input(getElementTypeOrSelf(op.getInput())),
      output(getElementTypeOrSelf(op.getOutput())),
      inputs(*countInPlane(nest, &Axis::input)),
      outputs(*countInPlane(nest, &Axis::output)),
      blocks(toInteger(
          product(ArrayRef<Int>(Blocks(nest, schedule).countOnEachAxis())
                      .drop_front()))) {
  if (getBytes(output) < kWordBytes && fillsItsBytes(output) &&
      isRowMajor(op.getOutput()) && !op.getAccumulate())
    stagedOutput = getStagedOutputType(output, target);

  // Take the number of planes that leaves the fewest threads idle, in the copy
  // and in the blocks.
  int64_t perRound = schedule.threads * countInVector(input);
  int64_t most = std::min(nest.axes.front().output.constantOr(INT64_MAX),
                          kMostCopiedVectors * perRound / inputs);
  double leastRounds = INFINITY;
  int64_t step = std::max<int64_t>(schedule.threads / blocks / 4, 1);
  for (int64_t count = step;
       count <= most && countBytes(count) <= target.maxWorkgroupBytes;
       count += step) {
    constexpr int64_t kCopiesPerBlock = 8;
    int64_t rounds = llvm::divideCeilSigned(count * blocks, schedule.threads) *
                         kCopiesPerBlock +
                     llvm::divideCeilSigned(count * inputs, perRound);
    double perPlane = static_cast<double>(rounds) / static_cast<double>(count);
    if (perPlane < leastRounds) {
      leastRounds = perPlane;
      perWorkgroup = count;
    }
  }
}

Refusal StagedStrategy::findObstacle(const Problem &problem,
                                     const Schedule &schedule) const {
  const Nest &nest = problem.nest;
  Type input = getElementTypeOrSelf(problem.op.getInput());
  if (nest.axes.front().pooled)
    return "its outermost dimension is pooled, so it has no planes";
  if (!isRowMajor(problem.op.getInput()) || !fillsItsBytes(input))
    return "the elements of its input do not follow one another without gaps";
  if (countInPlane(nest, &Axis::input) < countInVector(input) ||
      countInPlane(nest, &Axis::output) < 1)
    return "the size of a plane is not a constant from 16 bytes to 2^20 "
           "elements";
  if (nest.outerAxes().empty() && schedule.rows > 1)
    return "each row is a plane, so a block can have only one";
  return findThreadBlockObstacle(problem, schedule);
}

Cost StagedStrategy::estimate(const Problem &problem,
                              const Schedule &schedule) const {
  StagedPlanes planes(problem.op, problem.nest, problem.target, schedule);
  auto countRounds = [&](int64_t perPlane, int64_t perThread) {
    return toFloat(
        ceilDiv(planes.perWorkgroup * perPlane, schedule.threads * perThread));
  };
  Cost copy;
  copy.addLoads(1, {kVectorBytes, kVectorBytes});
  copy.addLoads(1, {kVectorBytes, kVectorBytes, kWarpSize,
                    /*isInWorkgroupMemory=*/true});
  copy.instructions += weights::kPerIteration + weights::kPerAddress;
  double copiesIn = countRounds(planes.inputs, countInVector(planes.input));

  Cost cost;
  cost.workgroups = toFloat(
      ceilDiv(problem.typical.axes.front().output, planes.perWorkgroup));
  cost.registers = copiesIn * kVectorBytes / kWordBytes;
  cost.waits = 1;
  cost.addLocating(1);
  cost.add(copy, copiesIn);
  cost.add(estimateThreadBlock(problem, schedule, /*isInputStaged=*/true,
                               planes.stagedOutput != nullptr),
           countRounds(planes.blocks, 1));
  if (planes.stagedOutput)
    cost.add(copy, countRounds(planes.outputs, countInVector(planes.output)));
  return cost;
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

static void emitStagedKernel(Windows windows, const Schedule &schedule,
                             const StagedPlanes &planes, Shader &shader) {
  Int all = windows.nest.axes.front().output;
  Int first = shader.workgroup * planes.perWorkgroup;
  Int end = first + planes.perWorkgroup;
  if (!isKnownMultiple(all, planes.perWorkgroup))
    end = min(end, all);
  auto stage = [&](const View &view, Type stored, int64_t perPlane) {
    Interval range = {view.offset + first * perPlane,
                      view.offset + end * perPlane};
    return StagedStretch(shader, windows.target, view, stored, range,
                         planes.perWorkgroup * perPlane, schedule.threads);
  };

  StagedStretch input =
      stage(windows.inputs.front(), planes.input, planes.inputs);
  input.copyIn();
  windows.stagedInput.emplace(input.getArray());
  std::optional<StagedStretch> output;
  if (planes.stagedOutput) {
    output.emplace(
        stage(windows.outputs.front(), planes.stagedOutput, planes.outputs));
    windows.stagedOutput.emplace(output->getArray());
  }
  shader.barrier();
  forEach(shader.b,
          {first * planes.blocks + shader.thread, end * planes.blocks},
          schedule.threads, [&](Int blockNumber) {
            emitBlockOfThread(windows, schedule, shader, blockNumber);
          });
  if (output) {
    shader.barrier();
    output->copyOut();
  }
}

void StagedStrategy::emit(const Windows &windows,
                          const Schedule &schedule) const {
  const Nest &nest = windows.nest;
  StagedPlanes planes(windows.getOp(), nest, windows.target, schedule);
  Int rounds = ceilDiv(planes.perWorkgroup * planes.blocks, schedule.threads);
  // Each of three loops copies less than a vector, and takes a step to end.
  Int loopSteps = rounds * (windows.countLoopSteps(nest.axes) + 1) + 1 +
                  3 * (kVectorBytes + 1);
  Shader::launch(windows.b,
                 ceilDiv(nest.axes.front().output, planes.perWorkgroup),
                 schedule.threads, loopSteps, [&](Shader &shader) {
                   emitStagedKernel(windows, schedule, planes, shader);
                 });
}

const Strategy &getStagedStrategy() {
  static const StagedStrategy strategy;
  return strategy;
}

} // namespace mlir::pool::shader
