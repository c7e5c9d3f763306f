#include "Codegen/GPU/Strategies/ThreadBlocks.h"

#include "Codegen/GPU/Emit/BlockKernel.h"
#include "Codegen/GPU/Emit/Indexing.h"
#include "Codegen/GPU/Emit/SlidingWindows.h"
#include "Codegen/GPU/Schedule/CostWeights.h"
#include "Dialect/Utils/Arrays.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool::shader {

/// A block's code is unrolled over its channels and inputs. These bound the
/// size of that code for a schedule that the user gives.
static constexpr int64_t kMaxBlockChannels = 16;
static constexpr int64_t kMaxBlockInputs = 2048;

/// The largest block that is offered: its rows, its outputs, and the inputs
/// that it reads over all axes. With dynamic sizes, every load has code for the
/// borders, so a block may read fewer.
static constexpr int64_t kMostOfferedRows = 8;
static constexpr int64_t kMostOfferedOutputs = 64;
static constexpr double kMostOfferedInputs = 512;
static constexpr double kMostOfferedDynamicInputs = 160;

/// The loads that a compiler starts together, in registers.
static constexpr double kMostRegistersInFlight = 48;

/// A bound on the number of input elements that a block reads in one slice. The
/// window must be constant.
static int64_t countBlockInputs(const Nest &nest, const Schedule &schedule) {
  return toInteger(nest.rows().countInputsOf(schedule.rows)) *
         toInteger(nest.columns().countInputsOf(schedule.columns)) *
         schedule.channels;
}

Refusal findThreadBlockObstacle(const Problem &problem,
                                const Schedule &schedule) {
  const Nest &nest = problem.nest;
  if (!isKnownMultiple(nest.channels, schedule.channels))
    return "its number of channels is not a constant multiple of the block's";
  if (schedule.channels > kMaxBlockChannels)
    return llvm::formatv("a block has more than {0} channels",
                         kMaxBlockChannels)
        .str();
  if (schedule.getBlockPositions() == 1)
    return std::nullopt;
  if (!hasConstantWindow(nest.rows()) || !hasConstantWindow(nest.columns()))
    return "a block of several rows or columns needs a constant window";
  int64_t slices =
      schedule.depth > 1
          ? toInteger(nest.outerAxes().back().countInputsOf(schedule.depth))
          : 1;
  if (countBlockInputs(nest, schedule) > kMaxBlockInputs / slices)
    return llvm::formatv("a block reads more than {0} inputs", kMaxBlockInputs)
        .str();
  return std::nullopt;
}

static bool isSmallBlock(const Problem &problem, const Schedule &schedule) {
  const Nest &nest = problem.nest;
  if (findThreadBlockObstacle(problem, schedule) ||
      schedule.getBlockOutputs() > kMostOfferedOutputs)
    return false;
  if (schedule.getBlockPositions() == 1)
    return true;
  bool isStatic = areConstant({nest.rows().output, nest.columns().output});
  if (!isQuickToCompile(nest, schedule.depth,
                        countBlockInputs(nest, schedule) / schedule.channels))
    return false;
  return problem.countSlices(schedule) *
             static_cast<double>(countBlockInputs(nest, schedule)) <=
         (isStatic ? kMostOfferedInputs : kMostOfferedDynamicInputs);
}

void listThreadBlocks(const Problem &problem, Schedule schedule,
                      OfferSchedule offer) {
  if (hasCostlyTaps(problem.op))
    return offer(schedule);
  const Nest &typical = problem.typical;
  int64_t mostChannels = chooseUnit(getElementTypeOrSelf(problem.op.getInput()),
                                    problem.nest.channels);
  int64_t mostRows = toInteger(min(typical.rows().output, kMostOfferedRows));
  for (int64_t depth : problem.listDepths())
    for (int64_t channels = mostChannels; channels > 0; channels /= 2)
      for (int64_t rows : llvm::seq_inclusive<int64_t>(1, mostRows))
        for (int64_t columns : {1, 2, 3, 4, 5, 6, 7, 8, 16}) {
          Schedule block = {schedule.strategy, rows, columns, channels,
                            schedule.threads,  depth};
          if (columns <= toInteger(typical.columns().output) &&
              isSmallBlock(problem, block))
            offer(block);
        }
}

/// How the threads of a warp load one tap of their blocks.
static Access getBlockLoad(const Problem &problem, const Schedule &schedule) {
  const Axis &columns = problem.typical.columns();
  int64_t bytes = problem.inputBytes;
  if (!problem.nest.channels.is(1))
    return {schedule.channels * bytes, schedule.channels * bytes,
            toInteger(problem.typical.channels) / schedule.channels};
  int64_t perLoad = problem.countColumnsPerLoad(
      getColumnAlignments(problem.nest.columns(), schedule));
  Int blocks = ceilDiv(columns.output, schedule.columns);
  // With one block in each row, or in each plane, the next thread has the next.
  Int step = blocks.is(1) ? columns.input : columns.input / blocks;
  return {perLoad * bytes, toInteger(step) * bytes};
}

Cost estimateThreadBlock(const Problem &problem, const Schedule &schedule,
                         bool isInputStaged, bool isOutputStaged) {
  const Nest &nest = problem.nest;
  const Axis &rows = problem.typical.rows();
  const Axis &columns = problem.typical.columns();
  StepCosts steps(problem);
  Access load = getBlockLoad(problem, schedule);
  load.isInWorkgroupMemory = isInputStaged;
  auto channels = static_cast<double>(schedule.channels);
  double width = static_cast<double>(schedule.columns) * channels;

  // What the block does for one row of the input.
  Cost row;
  double elements = countInputs(columns, schedule.columns) * channels;
  int64_t perLoad = load.bytes / problem.inputBytes;
  // A first or last vector of columns may be loaded for the sake of one.
  double loads = std::ceil(elements / static_cast<double>(perLoad)) +
                 (perLoad > schedule.channels && columns.hasBorder() ? 1 : 0);
  row.addLoads(loads, load);
  row.instructions +=
      weights::kPerAddress + elements * steps.tap +
      countCombinations(columns, schedule.columns) * channels *
          steps.combination +
      loads * countBorderInstructions(problem, columns, schedule.columns) +
      countBorderInstructions(problem, rows, schedule.rows) * (1 + width / 4);

  Cost cost;
  double slices = problem.countSlices(schedule);
  double inputRows = countInputs(rows, schedule.rows) * slices;
  cost.add(row, inputRows);
  cost.instructions += (countCombinations(rows, schedule.rows) * slices +
                        static_cast<double>(schedule.rows) *
                            countOuterCombinations(problem, schedule)) *
                       width * steps.combination;
  cost.addLocating(nest.axes.size());

  bool hasLoops = schedule.getBlockPositions() == 1 &&
                  !llvm::all_of(nest.axes, std::mem_fn(&Axis::unrolled));
  double loadRegisters = std::max(
      inputRows * loads * static_cast<double>(load.bytes) / kWordBytes, 1.0);
  if (hasLoops)
    cost.instructions +=
        inputRows * loads * (weights::kPerIteration + weights::kPerAddress);
  if (!isInputStaged)
    cost.waits =
        hasLoops ? inputRows * std::ceil(loads / weights::kUnrolledIterations)
                 : std::ceil(loadRegisters / kMostRegistersInFlight);
  double openRows = slices > 1
                        ? static_cast<double>(schedule.rows * schedule.depth)
                        : toFloat(min(rows.window, schedule.rows));
  cost.registers =
      width * openRows +
      (hasLoops ? 0 : std::min(loadRegisters, kMostRegistersInFlight));

  bool storesColumns = nest.channels.is(1) &&
                       isKnownMultiple(nest.columns().output, schedule.columns);
  int64_t lanes = storesColumns ? schedule.columns : schedule.channels;
  int64_t stores = schedule.getBlockOutputs() / lanes;
  cost.addOutputs(problem, static_cast<double>(stores), lanes,
                  nest.channels.is(1) ? schedule.columns : schedule.channels,
                  isOutputStaged);
  return cost;
}

} // namespace mlir::pool::shader
