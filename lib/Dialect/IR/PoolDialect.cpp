// The dialect itself, its type and its attributes.

#include "pool/Dialect/IR/Pool.h"

#include "Dialect/IR/AttributeNames.h"
#include "Dialect/IR/Labels.h"
#include "Dialect/IR/Regions.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/TilingInterface.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "mlir/Transforms/InliningUtils.h"
#include "pool/Dialect/IR/Evaluator.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::pool;

#include "pool/Dialect/IR/PoolDialect.cpp.inc"
#include "pool/Dialect/IR/PoolEnums.cpp.inc"
#include "pool/Dialect/IR/PoolInterfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "pool/Dialect/IR/PoolAttrs.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "pool/Dialect/IR/PoolTypes.cpp.inc"

#define GET_OP_CLASSES
#include "pool/Dialect/IR/PoolOps.cpp.inc"

namespace {
struct PoolInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

/// Writes the dialect's version into bytecode, and refuses one that is newer.
/// Bytecode that has no version counts as version 1.
struct PoolBytecodeInterface : BytecodeDialectInterface {
  explicit PoolBytecodeInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  /// A change to the operands or attributes of an existing op must raise this,
  /// and add an `upgradeFromVersion` that converts the older form.
  static constexpr uint64_t kVersion = 1;

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version > kVersion) {
      reader.emitError()
          << "the bytecode has version " << version
          << " of the pool dialect, and this release reads up to " << kVersion;
      return nullptr;
    }
    return std::make_unique<DialectVersion>();
  }
};
} // namespace

void PoolDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "pool/Dialect/IR/PoolAttrs.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "pool/Dialect/IR/PoolTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "pool/Dialect/IR/PoolOps.cpp.inc"
      >();
  addInterfaces<PoolBytecodeInterface, PoolInlinerInterface>();
  declarePromisedInterfaces<bufferization::BufferizableOpInterface,
                            ReduceWindowOp, ScatterOp, ScatterAddOp, SpreadOp,
                            SpreadWindowsOp, FourierOp>();
  declarePromisedInterface<TilingInterface, ReduceWindowOp>();
}

Operation *PoolDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, Location loc) {
  if (isa<ShapeType>(type))
    return ConstShapeOp::create(builder, loc, type,
                                cast<DenseI64ArrayAttr>(value));
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

/// Refuses a `pool.*` attribute that the dialect does not know. A misspelled
/// one would otherwise be ignored in silence.
static LogicalResult verifyAttributeName(Operation *op, StringRef name) {
  if (name == kScheduleAttrName || name == kGpuScheduleAttrName ||
      name == kExactFitAttrName || name == kTakeAttrName ||
      llvm::is_contained(kInternalAttrNames, name))
    return success();
  return emitExpected(op, "attribute")
         << "'" << kScheduleAttrName << "', '" << kGpuScheduleAttrName << "', '"
         << kExactFitAttrName << "' or '" << kTakeAttrName
         << "' as an attribute of the pool dialect, found '" << name << "'";
}

static LogicalResult verifyParameterAttribute(Operation *op, StringRef name) {
  if (name == kWrittenAttrName || name == kResultAttrName)
    return success();
  return emitExpected(op, "attribute")
         << "no attribute of the pool dialect on an argument or a result, "
         << "found '" << name << "'";
}

LogicalResult PoolDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                    unsigned,
                                                    NamedAttribute attribute) {
  return verifyParameterAttribute(op, attribute.getName());
}

LogicalResult
PoolDialect::verifyRegionResultAttribute(Operation *op, unsigned, unsigned,
                                         NamedAttribute attribute) {
  return verifyParameterAttribute(op, attribute.getName());
}

LogicalResult PoolDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attribute) {
  if (attribute.getName() == kScheduleAttrName &&
      !isa<CpuScheduleAttr>(attribute.getValue()))
    return op->emitOpError()
           << "expected '" << kScheduleAttrName
           << "' to be a #pool.cpu_schedule, found " << attribute.getValue();
  if (attribute.getName() == kGpuScheduleAttrName &&
      !isa<GpuScheduleAttr>(attribute.getValue()))
    return op->emitOpError()
           << "expected '" << kGpuScheduleAttrName
           << "' to be a #pool.gpu_schedule, found " << attribute.getValue();
  if (attribute.getName() == kTakeAttrName &&
      !isa<BoolAttr>(attribute.getValue()))
    return emitExpected(op, "attribute")
           << "'" << kTakeAttrName << "' to be true or false, found "
           << attribute.getValue();
  if (attribute.getName() == kExactFitAttrName &&
      !(isa<UnitAttr>(attribute.getValue()) &&
        isa<MaxPoolOp, MinPoolOp, AvgPoolOp, SumPoolOp, LpPoolOp>(op)))
    return emitExpected(op, "attribute")
           << "'" << kExactFitAttrName
           << "' without a value, and only on max_pool, min_pool, avg_pool, "
              "sum_pool and lp_pool";
  return verifyAttributeName(op, attribute.getName());
}

LogicalResult
GpuScheduleAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                        GpuStrategy, DenseI64ArrayAttr block,
                        std::optional<int64_t> threads) {
  auto isSize = [](int64_t size) { return size >= 1 && size <= 1024; };
  if (threads && !isSize(*threads))
    return emitError() << "expected 1 to 1024 threads, found " << *threads;
  if (block && (!llvm::is_contained({3, 4}, block.size()) ||
                !llvm::all_of(block.asArrayRef(), isSize)))
    return emitError()
           << "expected a block of 3 or 4 sizes from 1 to 1024, found "
           << block;
  return success();
}

LogicalResult ShapeType::verify(function_ref<InFlightDiagnostic()> emitError,
                                int64_t size) {
  if (size < 1 || size > 64)
    return attachLabel(emitError(), "shape-size")
           << "[shape-size] expected a shape of 1 to 64 extents, "
           << "found " << size;
  return success();
}

LogicalResult
CpuScheduleAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                        CpuStrategy, std::optional<LaneAxis>,
                        std::optional<int64_t> lanes, DenseI64ArrayAttr tile,
                        std::optional<int64_t> unroll) {
  if (unroll && (*unroll < 1 || *unroll > 64))
    return emitError() << "expected to unroll 1 to 64 vectors, found "
                       << *unroll;
  if (lanes && (*lanes < 1 || *lanes > 512))
    return emitError() << "expected 1 to 512 lanes, found " << *lanes;
  auto isSize = [](int64_t size) { return size >= 0 && size <= (1 << 20); };
  if (tile && (tile.size() != 3 || !llvm::all_of(tile.asArrayRef(), isSize)))
    return emitError() << "expected a tile of 3 sizes from 0 to 2^20, found "
                       << tile;
  return success();
}
