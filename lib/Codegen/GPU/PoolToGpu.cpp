// Turns each op on arrays into launches. What stays on the host is integer
// arithmetic, checks and allocations.

#include "Codegen/GPU/Passes.h"

#include "Codegen/GPU/Emit/Windows.h"
#include "Codegen/GPU/Strategies/OtherOps.h"
#include "Dialect/IR/AttributeNames.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Divisors.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {
#define GEN_PASS_DEF_POOLTOGPUPASS
#include "Codegen/GPU/Passes.h.inc"
} // namespace mlir::pool

namespace mlir::pool::shader {

/// Requires the product of `factors` to be at most 2^30. That of the constants
/// among them is checked now, since a kernel could not hold it.
static LogicalResult checkCount(Evaluator &evaluator, ArrayRef<Int> factors,
                                const Twine &what) {
  uint64_t known = 1;
  for (Int factor : factors)
    known = llvm::SaturatingMultiply<uint64_t>(known, factor.constantOr(1));
  for (Int count :
       {Int(static_cast<int64_t>(std::min<uint64_t>(known, INT64_MAX))),
        product(factors)})
    if (failed(evaluator.require(count <= kMaxElements, "gpu-limit",
                                 "at most 2^30 " + what + " on a GPU, found {}",
                                 count)))
      return failure();
  return success();
}

static LogicalResult checkArrays(IRBuilder &b, Operation *op) {
  Evaluator evaluator(op, &b);
  for (Value operand : op->getOperands()) {
    auto type = dyn_cast<MemRefType>(operand.getType());
    if (!type)
      continue;
    if (!type.getLayout().isIdentity() || type.getElementType().isIndex())
      return op->emitOpError("cannot run on a GPU with a ")
             << type << ": arrays must be row-major, and not of index";
    if (failed(checkCount(evaluator, evaluator.getDims(operand),
                          "elements in an array")))
      return failure();
  }
  return success();
}

static LogicalResult checkAxis(Evaluator &evaluator, const AxisGeometry &axis) {
  TilePlace place = axis.getPlace();
  if (axis.bins)
    return checkCount(evaluator, {place.wholeInput, place.wholeOutput},
                      "for an input size times a number of bins");
  for (Int reach : {axis.padLow, axis.padHigh, axis.stride, axis.dilation,
                    axis.window, axis.getExtent()})
    if (failed(evaluator.require(reach <= kMaxGpuExtent, "gpu-limit",
                                 "pads, strides, dilations and dilated windows "
                                 "of at most 2^28 on a GPU, found {}",
                                 reach)))
      return failure();
  return success();
}

static LogicalResult checkWindows(Evaluator &evaluator,
                                  const Geometry &geometry) {
  Extents plane, window;
  for (const AxisGeometry &axis : geometry.axes) {
    if (failed(checkAxis(evaluator, axis)))
      return failure();
    plane.push_back(axis.getPlace().wholeInput);
    window.push_back(axis.window);
  }
  return success(
      succeeded(checkCount(evaluator, plane, "elements in a plane")) &&
      succeeded(checkCount(evaluator, window, "taps in a window")));
}

static LogicalResult emitPooling(IRBuilder &b, ReduceWindowOp op) {
  std::optional<Schedule> schedule = Schedule::fromAttr(
      op->getAttrOfType<GpuScheduleAttr>(kGpuScheduleAttrName));
  if (!schedule)
    return op.emitOpError(
        "needs a complete schedule, which --pool-choose-gpu-schedule gives it");
  Evaluator evaluator(op, &b);
  if (failed(checkWindows(evaluator, op.getGeometry(evaluator))))
    return failure();
  Nest nest = Nest::get(op, &b);
  if (failed(verifySchedule(op, nest, *schedule, GpuTarget::lookUp(op))))
    return failure();
  Windows windows(b, op, nest);
  switch (schedule->strategy) {
  case GpuStrategy::Direct:
    emitDirect(windows, *schedule);
    break;
  case GpuStrategy::Tiled:
    emitTiled(windows, *schedule);
    break;
  case GpuStrategy::Subgroup:
    emitSubgroup(windows, *schedule);
    break;
  case GpuStrategy::Workgroup:
    emitWorkgroup(windows, *schedule);
  }
  return success();
}

static Value getBuffer(Value array) {
  return memref::skipViewLikeOps(cast<MemrefValue>(array));
}

/// Threads run in any order, so none may read an element that another writes.
static bool readsWhatOthersWrite(linalg::LinalgOp op) {
  auto isWritten = [&](Value array) {
    return llvm::is_contained(llvm::map_range(op.getDpsInits(), getBuffer),
                              getBuffer(array));
  };
  bool found = llvm::any_of(op.getDpsInputOperands(), [&](OpOperand *input) {
    return !op.isScalar(input) && op.payloadUsesValueFromOperand(input) &&
           !op.getMatchingIndexingMap(input).isIdentity() &&
           isWritten(input->get());
  });
  op.walk([&](memref::LoadOp load) { found |= isWritten(load.getMemRef()); });
  return found;
}

/// The runtime refuses a call in which such an argument overlaps another.
static void markWrittenArguments(DestinationStyleOpInterface op) {
  auto function = op->getParentOfType<func::FuncOp>();
  for (Value output : op.getDpsInits())
    if (auto argument = dyn_cast<BlockArgument>(getBuffer(output));
        argument && function && argument.getOwner() == &function.front())
      function.setArgAttr(argument.getArgNumber(), kWrittenAttrName,
                          UnitAttr::get(op.getContext()));
}

static LogicalResult emitLaunches(Operation *op) {
  IRBuilder b(op->getLoc(), op);
  auto elementwise = dyn_cast<linalg::LinalgOp>(op);
  if (elementwise && !isElementwise(elementwise))
    return op->emitOpError(
        "cannot run on a GPU: it is neither a pooling nor elementwise");
  if (!cast<DestinationStyleOpInterface>(op).hasPureBufferSemantics())
    return op->emitOpError("must be bufferized before it becomes GPU code");
  if (failed(checkArrays(b, op)))
    return failure();
  if (elementwise && readsWhatOthersWrite(elementwise))
    return op->emitOpError("cannot run on a GPU: it reads other elements of "
                           "the buffer that it writes");
  markWrittenArguments(cast<DestinationStyleOpInterface>(op));
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](ReduceWindowOp pooling) { return emitPooling(b, pooling); })
      .Case([&](ScatterAddOp scatter) { return emitScatterAdd(b, scatter); })
      .Case([&](FourierOp fourier) { return emitFourier(b, fourier); })
      .Case([&](ScatterOp scatter) {
        emitScatter(b, scatter);
        return success();
      })
      .Case([&](SpreadOp spread) {
        Evaluator evaluator(op, &b);
        if (failed(
                checkWindows(evaluator, {{}, {spread.getAxis(evaluator)}, {}})))
          return failure();
        emitSpread(b, spread);
        return success();
      })
      .Default([&](auto) {
        emitElementwise(b, elementwise);
        return success();
      });
}

/// Neither a shader nor a manifest has numbers of more than 64 bits.
static WalkResult checkWidths(Operation *op) {
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (Type element = getElementTypeOrSelf(type);
        element.isIntOrFloat() && element.getIntOrFloatBitWidth() > 64)
      return op->emitOpError("cannot run on a GPU with ") << element;
  return WalkResult::advance();
}

/// The caller's buffer takes the place of an allocation, so each result needs
/// its own.
static void giveResultsTheirOwnBuffers(func::ReturnOp done) {
  IRBuilder b(done.getLoc(), done);
  DenseSet<Value> taken;
  for (OpOperand &result : done->getOpOperands()) {
    auto array = dyn_cast<MemrefValue>(result.get());
    if (!array || !array.getType().hasRank())
      continue;
    Value root = memref::skipViewLikeOps(array);
    if (root.getDefiningOp<memref::AllocOp>() && taken.insert(root).second)
      continue;
    result.set(castArray(b, copyToNewBuffer(b, array), array.getType()));
  }
}

} // namespace mlir::pool::shader

namespace mlir::pool {
namespace {
struct PoolToGpu : impl::PoolToGpuPassBase<PoolToGpu> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (module.walk(shader::checkWidths).wasInterrupted() ||
        failed(verifyDivisors(module)))
      return signalPassFailure();
    module.walk(shader::giveResultsTheirOwnBuffers);
    module.walk([](memref::CopyOp copy) {
      OpBuilder b(copy);
      linalg::CopyOp::create(b, copy.getLoc(), copy.getSource(),
                             copy.getTarget());
      copy.erase();
    });
    SmallVector<Operation *> ops;
    module.walk([&](Operation *op) {
      if (isa<CoreOpInterface, linalg::LinalgOp>(op))
        ops.push_back(op);
    });
    for (Operation *op : ops) {
      if (failed(shader::emitLaunches(op)))
        return signalPassFailure();
      op->erase();
    }

    // Kernels are numbered, so that no name of the user's reaches a shader.
    int64_t number = 0;
    module.walk([&](gpu::LaunchOp launch) {
      auto name = FlatSymbolRefAttr::get(&getContext(),
                                         "kernel" + std::to_string(number++));
      launch.setFunctionAttr(name);
      launch.setModuleAttr(name);
    });
  }
};
} // namespace
} // namespace mlir::pool
