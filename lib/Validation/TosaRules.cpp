#include "Validation/TosaRules.h"

#include "Conversion/TosaToPool/Poolings.h"
#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Utils/Arrays.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

using llvm::formatv;
using tosa::Extension;
using tosa::Profile;

std::optional<TypeSupport> getTypeSupport(Type type) {
  Builder b(type.getContext());
  Type i32 = b.getI32Type(), f16 = b.getF16Type(), f32 = b.getF32Type();
  if (type.isInteger(8) && !type.isUnsignedInteger())
    return {{Profile::pro_int, std::nullopt, {i32}}};
  if (type.isInteger(16) && !type.isUnsignedInteger())
    return {{Profile::pro_int, Extension::int16, {i32}}};
  if (type.isF16())
    return {{Profile::pro_fp, std::nullopt, {f16, f32}}};
  if (type.isF32())
    return {{Profile::pro_fp, std::nullopt, {f32}}};
  if (type.isBF16())
    return {{Profile::pro_fp, Extension::bf16, {f32}}};
  if (isa<Float8E4M3FNType>(type))
    return {{Profile::pro_fp, Extension::fp8e4m3, {f16}}};
  if (isa<Float8E5M2Type>(type))
    return {{Profile::pro_fp, Extension::fp8e5m2, {f16}}};
  return std::nullopt;
}

bool mayOverflowI32(FrontOpInterface op, const Geometry &geometry,
                    Int zeroPoint) {
  auto type = dyn_cast<IntegerType>(op.getInput().getType().getElementType());
  return type &&
         (geometry.getWindowVolume() > getMostTapsInI32(type, zeroPoint))
             .isTrue();
}

static void checkFeatures(FrontOpInterface op, const Geometry &geometry,
                          ReportViolation report) {
  auto lacks = [&](bool isUsed, const Twine &feature) {
    if (isUsed)
      report("[tosa-feature] TOSA has no " + feature);
  };
  Type element = op.getInput().getType().getElementType();
  lacks(!getTypeSupport(element), formatv("pooling of {0}", element));
  if (!isa<MaxPoolOp, AvgPoolOp>(op))
    return lacks(true, "such op");

  size_t axes = geometry.axes.size();
  lacks(axes != 2, formatv("{0}-D pooling", axes));
  lacks(geometry.outputShape.size() == axes + 1,
        "pooling without a batch axis");
  lacks(op.getChannelsFirst(), "channels_first");
  lacks(geometry.axes.front().overhang, "ceil_mode");
  lacks(!llvm::all_of(geometry.axes,
                      [](const AxisGeometry &a) { return a.dilation.is(1); }),
        "dilation");
  lacks(op->getNumResults() > 1, "indices");
  if (auto average = dyn_cast<AvgPoolOp>(*op)) {
    lacks(average.getCountIncludePad(), "count_include_pad");
    lacks(average.getDivisor().has_value(), "divisor");
    std::optional<TypeSupport> support = getTypeSupport(element);
    if (std::optional<Type> accumulator = average.getAccType();
        accumulator && support)
      lacks(!llvm::is_contained(support->accumulators, *accumulator),
            formatv("{0} accumulator for {1}", *accumulator, element));
  }
}

static void checkWindowRules(const AxisGeometry &axis, size_t index,
                             ReportViolation report) {
  for (Int pad : {axis.padLow, axis.padHigh})
    if ((pad >= axis.window).isTrue())
      report(formatv("[tosa-pad] expected pads below the kernel of {0} on "
                     "spatial axis {1}, "
                     "found {2}",
                     axis.window.constantOr(0), index, pad.constantOr(0)));

  Int slack = axis.getSlack();
  int64_t unread = axis.overhang ? 0 : (slack % axis.stride).constantOr(0);
  if (unread == 0)
    return;
  int64_t high = axis.padHigh.constantOr(0) - unread;
  std::string remedy = formatv("a high pad of {0}", std::max<int64_t>(high, 0));
  if (high < 0)
    remedy += formatv(" on an input that is {0} shorter", -high);
  report(formatv("[tosa-stride] expected the stride of {0} to divide input + "
                 "pads - kernel on "
                 "spatial axis {1}, found {2}; {3} gives the same result",
                 axis.stride.constantOr(0), index, slack.constantOr(0),
                 remedy));
}

void checkTosaForm(FrontOpInterface op, const Geometry &geometry,
                   ReportViolation report) {
  checkFeatures(op, geometry, report);
  if (isa<WindowOpInterface>(*op))
    for (auto [index, axis] : llvm::enumerate(geometry.axes))
      checkWindowRules(axis, index, report);
  for (auto [dim, size] : llvm::enumerate(geometry.outputShape))
    if (size.is(0))
      report(formatv("[tosa-empty] expected a size of at least 1 on dimension "
                     "{0}, found 0",
                     dim));

  // The operands of type i32 are the zero points.
  Type element = op.getInput().getType().getElementType();
  for (Value operand : op->getOperands())
    if (APInt value; operand.getType().isInteger(32) && !element.isInteger(8) &&
                     matchPattern(operand, m_ConstantInt(&value)) &&
                     !value.isZero())
      report(formatv(
          "[tosa-zero-point] expected a zero point of 0 on {0}, found {1}",
          element, value.getSExtValue()));
}

tosa::TosaLevel getLevel(tosa::TargetEnvAttr target) {
  return target.getLevel() == tosa::Level::eightK ? tosa::TOSA_LEVEL_EIGHTK
                                                  : tosa::TOSA_LEVEL_NONE;
}

void checkTensorLevel(Type type, StringRef role, const tosa::TosaLevel &level,
                      ReportViolation report) {
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor)
    return;
  if (!tensor.hasRank())
    return report("[tosa-level] failed level check: " + role +
                  " is an unranked tensor");
  // A dynamic dimension counts as 1. There is no check of MAX_RANK, which no
  // pooling or transform of TOSA's can reach.
  APInt bytes(512, tensor.getElementTypeBitWidth() / 8);
  for (int64_t size : tensor.getShape())
    bytes *= ShapedType::isDynamic(size) ? 1 : size;
  if (bytes.getActiveBits() > static_cast<unsigned>(level.MAX_LOG2_SIZE))
    report(formatv(
        "[tosa-level] failed level check: {0} tensor size (in bytes) <= "
        "(1 << MAX_LOG2_SIZE) - 1 ({1}), got {2}",
        role, llvm::maxUIntN(level.MAX_LOG2_SIZE), bytes));
}

static void checkLevel(FrontOpInterface op, const Geometry &geometry,
                       const tosa::TosaLevel &level, ReportViolation report) {
  for (Type type : op->getOperandTypes())
    checkTensorLevel(type, "operand", level, report);
  for (Type type : op->getResultTypes())
    checkTensorLevel(type, "result", level, report);
  if (isa<IndexedOpInterface>(*op))
    return;

  for (size_t index : llvm::seq(geometry.axes.size())) {
    auto check = [&](Int value, StringRef rule, int64_t limit) {
      if ((value > limit).isTrue())
        report(formatv("[tosa-level] failed level check: {0} ({1}), got {2} on "
                       "spatial axis {3}",
                       rule, limit, value.constantOr(0), index));
    };
    const AxisGeometry &axis = geometry.axes[index];
    Int stride = axis.stride;
    if (axis.bins && !axis.output.is(1))
      stride = ceilDiv(axis.input, axis.output);
    check(axis.window, "kernel <= MAX_KERNEL", level.MAX_KERNEL);
    check(stride, "stride <= MAX_STRIDE", level.MAX_STRIDE);
    check(axis.padLow, "pad <= MAX_KERNEL", level.MAX_KERNEL);
    check(axis.padHigh, "pad <= MAX_KERNEL", level.MAX_KERNEL);
  }
}

void checkIsEnabled(const TypeSupport &support, Type element,
                    tosa::TargetEnvAttr target, ReportViolation report) {
  if (!llvm::is_contained(target.getProfiles(), support.profile))
    report(formatv("[tosa-profile] requires the profile {0} for {1}, which the "
                   "target lacks",
                   stringifyProfile(support.profile), element));
  if (support.extension &&
      !llvm::is_contained(target.getExtensions(), *support.extension))
    report(formatv("[tosa-extension] requires the extension {0} for {1}, which "
                   "the target lacks",
                   stringifyExtension(*support.extension), element));
}

void requireVersion11(StringRef feature, tosa::TargetEnvAttr target,
                      ReportViolation report) {
  if (target.getSpecificationVersion() == tosa::SpecificationVersion::V_1_0)
    report("[tosa-version] requires specification version 1.1.draft for its " +
           feature + ", but the target has 1.0");
}

/// The numbers of the operands of `op` that are shapes or zero points, and are
/// known only at run time.
static SmallVector<unsigned> getRunTimeOperands(FrontOpInterface op) {
  SmallVector<unsigned> numbers;
  for (auto [number, operand] : llvm::enumerate(op->getOperands()))
    if (!isa<TensorType>(operand.getType()) &&
        !matchPattern(operand, m_Constant()))
      numbers.push_back(number);
  return numbers;
}

/// The same for the TOSA pooling `written`. Its shapes are judged by those of
/// `imported`, which are folded.
static SmallVector<unsigned> getRunTimeOperands(Operation *written,
                                                WindowOpInterface imported) {
  SmallVector<Value> operands(written->getOperands());
  if (isAdaptiveTosaPooling(written)) {
    operands.pop_back_n(3);
    operands.append(
        {imported.getKernel(), imported.getStride(), imported.getPad()});
  }
  SmallVector<unsigned> numbers;
  for (unsigned number : llvm::seq<unsigned>(1, operands.size()))
    if (!matchPattern(operands[number], m_Constant()))
      numbers.push_back(number);
  return numbers;
}

void checkTosaTarget(FrontOpInterface op, Operation *written,
                     const Geometry &geometry, tosa::TargetEnvAttr target,
                     ReportViolation report) {
  SmallVector<unsigned> late =
      written == op ? getRunTimeOperands(op)
                    : getRunTimeOperands(written, cast<WindowOpInterface>(*op));
  auto isShape = [&](unsigned number) {
    return isa<ShapeType>(written->getOperand(number).getType());
  };
  // A front op with a constant window stands for TOSA 1.0's attribute form.
  if (isAdaptiveTosaPooling(written) || llvm::any_of(late, isShape))
    requireVersion11("shape operands", target, report);
  else if (llvm::any_of(written->getOperandTypes(), hasDynamicSize) ||
           llvm::any_of(written->getResultTypes(), hasDynamicSize))
    requireVersion11("dynamic sizes", target, report);

  Type element = op.getInput().getType().getElementType();
  if (std::optional<TypeSupport> support = getTypeSupport(element))
    checkIsEnabled(*support, element, target, report);
  if (!llvm::is_contained(target.getExtensions(), Extension::dynamic))
    for (unsigned number : late)
      report(formatv("[tosa-constant] expected operand {0} to be a "
                     "compile-time constant, "
                     "since the target lacks the extension dynamic",
                     number));
  checkLevel(op, geometry, getLevel(target), report);
  // Shape inference gives the front op a rank that the TOSA op may not state.
  if (Type stated = written->getResult(0).getType();
      isa<UnrankedTensorType>(stated) &&
      isa<RankedTensorType>(op->getResult(0).getType()))
    checkTensorLevel(stated, "result", getLevel(target), report);
}

} // namespace mlir::pool
