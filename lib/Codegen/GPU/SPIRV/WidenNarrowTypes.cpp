// Holds each integer of 2 to 31 bits in an i32, with its sign extended. A
// narrow float, which by now is only moved and bitcast, is held in the same
// way. Upstream's conversion to SPIR-V can widen too, but it leaves the upper
// bits undefined, and signed ops then read them.
//
// Most ops just get the wider type. An op that reads its operands as unsigned
// has their upper bits cleared first, and one whose result may leave the narrow
// range has its sign extended again afterwards.
//
// If the target has narrow types, a kernel may also load and store them, and
// compute on vectors of two. A scalar is then cast on its way in and out.

#include "Codegen/GPU/SPIRV/Legalize.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::pool::shader {

static constexpr unsigned kWidenedBits = 32;

static bool isNarrow(Type type) {
  return type.isIntOrFloat() && type.getIntOrFloatBitWidth() > 1 &&
         type.getIntOrFloatBitWidth() < kWidenedBits;
}

/// Whether the result of `op` changes if its operands are sign-extended and not
/// zero-extended. Unsigned comparisons, maxima and minima are not among these
/// ops, since sign extension keeps the unsigned order.
static bool readsAsUnsigned(Operation *op) {
  return isa<arith::DivUIOp, arith::RemUIOp, arith::ShRUIOp, arith::ExtUIOp,
             arith::UIToFPOp, arith::IndexCastUIOp>(op);
}

/// Whether `op`, once it works on i32, may give a result that is not the sign
/// extension of a narrow value.
static bool mayLeaveNarrowRange(Operation *op) {
  return readsAsUnsigned(op) ||
         isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp,
             arith::DivSIOp, arith::TruncIOp, arith::FPToSIOp, arith::FPToUIOp,
             arith::IndexCastOp, math::AbsIOp, gpu::SubgroupReduceOp>(op);
}

/// Clears the bits of the i32 `wide` that its `narrow` type does not have.
static Value zeroExtendFrom(IRBuilder &b, Value wide, Type narrow) {
  return BitOps{b}.apply<arith::AndIOp>(
      wide, llvm::maxUIntN(narrow.getIntOrFloatBitWidth()));
}

/// Copies the sign bit of the `narrow` type into the upper bits of the i32
/// `wide`.
static Value signExtendFrom(IRBuilder &b, Value wide, Type narrow) {
  BitOps ops{b};
  int64_t upperBits = kWidenedBits - narrow.getIntOrFloatBitWidth();
  return ops.apply<arith::ShRSIOp>(ops.apply<arith::ShLIOp>(wide, upperBits),
                                   upperBits);
}

/// Casts the i32 `wide` to `narrow`. That has no need of a `signExtendFrom`.
static Value truncateTo(OpBuilder &b, IntegerType narrow, ValueRange wide,
                        Location location) {
  auto isUpperBits = [&](Value amount) {
    return isConstantIntValue(amount, kWidenedBits - narrow.getWidth());
  };
  Value source = wide.front();
  if (auto right = source.getDefiningOp<arith::ShRSIOp>())
    if (auto left = right.getLhs().getDefiningOp<arith::ShLIOp>();
        left && isUpperBits(left.getRhs()) && isUpperBits(right.getRhs()))
      source = left.getLhs();
  return arith::TruncIOp::create(b, location, narrow, source);
}

static Value extendTo(OpBuilder &b, IntegerType wide, ValueRange narrow,
                      Location location) {
  return arith::ExtSIOp::create(b, location, wide, narrow.front());
}

namespace {

struct WidenConstant : OpConversionPattern<arith::ConstantOp> {
  WidenConstant(const TypeConverter &converter, MLIRContext *context)
      : OpConversionPattern(converter, context, /*benefit=*/2) {}

  LogicalResult
  matchAndRewrite(arith::ConstantOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto bits = static_cast<int32_t>(getBits(op.getValue()).getSExtValue());
    rewriter.replaceOpWithNewOp<arith::ConstantOp>(
        op, rewriter.getI32IntegerAttr(bits));
    return success();
  }
};

/// Widens any op but a constant, including loops, branches and their yields.
struct WidenAnyOp : ConversionPattern {
  WidenAnyOp(const TypeConverter &converter, MLIRContext *context)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), /*benefit=*/1,
                          context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<Value> wideOperands,
                  ConversionPatternRewriter &rewriter) const override {
    IRBuilder b(op->getLoc(), rewriter);
    SmallVector<Value> operands(wideOperands);
    if (readsAsUnsigned(op))
      for (auto [operand, type] :
           llvm::zip_equal(operands, op->getOperandTypes()))
        if (isNarrow(type))
          operand = zeroExtendFrom(b, operand, type);

    FailureOr<SmallVector<Value>> results = recreate(op, operands, rewriter);
    if (failed(results))
      return rewriter.notifyMatchFailure(op, "cannot widen a block argument");

    if (mayLeaveNarrowRange(op))
      for (auto [result, type] :
           llvm::zip_equal(*results, op->getResultTypes()))
        if (isNarrow(type))
          result = signExtendFrom(b, result, type);
    rewriter.replaceOp(op, *results);
    return success();
  }

  /// Emits `op` on `operands` with wide types, and returns its results.
  FailureOr<SmallVector<Value>>
  recreate(Operation *op, ArrayRef<Value> operands,
           ConversionPatternRewriter &rewriter) const {
    auto types = llvm::map_to_vector(op->getResultTypes(), [&](Type type) {
      return typeConverter->convertType(type);
    });
    // A cast between two types that both become i32 is left with nothing to do.
    if (isa<CastOpInterface>(op) &&
        llvm::equal(ValueRange(operands).getTypes(), types))
      return SmallVector<Value>(operands);

    Operation *wide = op->cloneWithoutRegions();
    wide->setOperands(operands);
    for (auto [result, type] : llvm::zip_equal(wide->getResults(), types))
      result.setType(type);
    rewriter.insert(wide);
    for (auto [from, to] :
         llvm::zip_equal(op->getRegions(), wide->getRegions())) {
      rewriter.inlineRegionBefore(from, to, to.end());
      if (failed(rewriter.convertRegionTypes(&to, *typeConverter)))
        return failure();
    }
    return SmallVector<Value>(wide->getResults());
  }
};

} // namespace

/// Reports an op whose result depends on the width in a way that extending its
/// operands does not preserve, such as `math.ctlz` or `arith.mulsi_extended`.
static WalkResult verifyCanWiden(Operation *op) {
  if (op->getNumRegions() > 0 ||
      (llvm::none_of(op->getOperandTypes(), isNarrow) &&
       llvm::none_of(op->getResultTypes(), isNarrow)))
    return WalkResult::advance();
  bool isMath = isa_and_present<math::MathDialect>(op->getDialect());
  if (op->getNumResults() > 1 || (isMath && !isa<math::AbsIOp>(op)))
    return op->emitOpError(
        "cannot run on a GPU with integers of under 32 bits");
  return WalkResult::advance();
}

LogicalResult widenNarrowTypes(Operation *root) {
  if (root->walk(verifyCanWiden).wasInterrupted())
    return failure();

  MLIRContext *context = root->getContext();
  TypeConverter converter;
  converter.addConversion([&](Type type) -> Type {
    return isNarrow(type) ? IntegerType::get(context, kWidenedBits) : type;
  });
  converter.addSourceMaterialization(truncateTo);
  converter.addTargetMaterialization(extendTo);
  ConversionTarget target(*context);
  target.addLegalOp<memref::LoadOp, memref::StoreOp>();
  target.addLegalDialect<vector::VectorDialect>();
  target.markUnknownOpDynamicallyLegal([&](Operation *op) {
    // A kernel takes only words, so no signature has to change.
    if (isa<FunctionOpInterface>(op))
      return true;
    return converter.isLegal(op) &&
           llvm::all_of(op->getRegions(), [&](Region &region) {
             return converter.isLegal(&region);
           });
  });
  RewritePatternSet patterns(context);
  patterns.add<WidenConstant, WidenAnyOp>(converter, context);
  // Folding could turn a pair of bitcasts back into an op on a narrow float.
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(root, target, std::move(patterns), config);
}

} // namespace mlir::pool::shader
