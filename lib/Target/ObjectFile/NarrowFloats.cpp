#include "Target/ObjectFile/NarrowFloats.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace mlir::pool {

using llvm::APFloat;

static constexpr int64_t kF64FractionBits = 52;
static constexpr int64_t kF64Bias = 1023;
/// The sign bit of an f16 or a bf16.
static constexpr int64_t kNarrowSign = 0x8000;
/// The distance between the sign bit of an f64 and that of a 16-bit float.
static constexpr int64_t kSignShift = 48;

static uint64_t getInfinityBits(llvm::Type *type) {
  return APFloat::getInf(type->getFltSemantics())
      .bitcastToAPInt()
      .getZExtValue();
}

/// Rounds the f64 `wide` to the nearest `narrow`, with ties to even.
static llvm::Value *truncateF64(llvm::IRBuilder<> &b, llvm::Value *wide,
                                llvm::Type *narrow) {
  const llvm::fltSemantics &semantics = narrow->getFltSemantics();
  int64_t fractionBits = APFloat::semanticsPrecision(semantics) - 1;
  int64_t dropped = kF64FractionBits - fractionBits;
  llvm::Value *least =
      b.getInt64(kF64Bias + APFloat::semanticsMinExponent(semantics));
  llvm::Value *greatest =
      b.getInt64(kF64Bias + APFloat::semanticsMaxExponent(semantics));
  auto min = [&](llvm::Value *x, llvm::Value *y) {
    return b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, x, y);
  };

  llvm::Value *bits = b.CreateBitCast(wide, b.getInt64Ty());
  llvm::Value *magnitude = b.CreateAnd(bits, INT64_MAX);
  llvm::Value *exponent = b.CreateBinaryIntrinsic(
      llvm::Intrinsic::umax, least,
      min(b.CreateLShr(magnitude, kF64FractionBits), greatest));
  // `anchor` is a power of two whose last bit, as an f64, is worth the spacing
  // of the narrow type at this exponent. Adding it makes the CPU round to that
  // spacing, and leaves the narrow significand in the low bits of the sum.
  llvm::Value *anchor =
      b.CreateShl(b.CreateAdd(exponent, b.getInt64(dropped)), kF64FractionBits);
  llvm::Value *absolute = b.CreateBitCast(magnitude, b.getDoubleTy());
  llvm::Value *sum =
      b.CreateFAdd(absolute, b.CreateBitCast(anchor, b.getDoubleTy()));
  llvm::Value *steps =
      b.CreateSub(b.CreateBitCast(sum, b.getInt64Ty()), anchor);
  uint64_t infinity = getInfinityBits(narrow);
  llvm::Value *number =
      min(b.CreateAdd(b.CreateShl(b.CreateSub(exponent, least), fractionBits),
                      steps),
          b.getInt64(infinity));

  // As in hardware, a NaN keeps the top of its payload and becomes quiet.
  llvm::Value *nan =
      b.CreateOr(b.CreateAnd(b.CreateLShr(magnitude, dropped), kNarrowSign - 1),
                 infinity | uint64_t(1) << (fractionBits - 1));
  llvm::Value *withoutSign =
      b.CreateSelect(b.CreateFCmpUNO(wide, wide), nan, number);
  llvm::Value *sign = b.CreateAnd(b.CreateLShr(bits, kSignShift), kNarrowSign);
  return b.CreateBitCast(
      b.CreateTrunc(b.CreateOr(withoutSign, sign), b.getInt16Ty()), narrow);
}

static llvm::Value *extendF16ToF64(llvm::IRBuilder<> &b, llvm::Value *half) {
  constexpr int64_t kFractionBits = 10, kBias = 15;
  llvm::Value *bits =
      b.CreateZExt(b.CreateBitCast(half, b.getInt16Ty()), b.getInt64Ty());
  llvm::Value *magnitude = b.CreateAnd(bits, kNarrowSign - 1);
  llvm::Value *shifted =
      b.CreateShl(magnitude, kF64FractionBits - kFractionBits);
  llvm::Value *normal =
      b.CreateAdd(shifted, b.getInt64((kF64Bias - kBias) << kF64FractionBits));
  // The fraction of a subnormal f16 counts units of 2^-24.
  llvm::Value *subnormal = b.CreateBitCast(
      b.CreateFMul(b.CreateSIToFP(magnitude, b.getDoubleTy()),
                   llvm::ConstantFP::get(b.getDoubleTy(), 0x1p-24)),
      b.getInt64Ty());
  llvm::Value *finite =
      b.CreateSelect(b.CreateICmpULT(magnitude, b.getInt64(1 << kFractionBits)),
                     subnormal, normal);
  llvm::Value *isFinite =
      b.CreateICmpULT(magnitude, b.getInt64(getInfinityBits(b.getHalfTy())));
  llvm::Value *result = b.CreateSelect(
      isFinite, finite, b.CreateOr(shifted, getInfinityBits(b.getDoubleTy())));
  llvm::Value *sign = b.CreateShl(b.CreateAnd(bits, kNarrowSign), kSignShift);
  return b.CreateBitCast(b.CreateOr(result, sign), b.getDoubleTy());
}

/// Defines the function `name`, which converts `from` to `to`. It goes by way
/// of f64, which holds each of the other types exactly, so it rounds only once.
static void defineConversion(llvm::Module &module, llvm::StringRef name,
                             llvm::Type *from, llvm::Type *to) {
  if (module.getNamedValue(name))
    return;
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(to, from, /*isVarArg=*/false),
      llvm::Function::InternalLinkage, name, module);
  llvm::IRBuilder<> b(
      llvm::BasicBlock::Create(module.getContext(), "", function));
  llvm::Value *x = function->getArg(0);
  b.CreateRet(from->isHalfTy()
                  ? b.CreateFPTrunc(extendF16ToF64(b, x), to)
                  : truncateF64(b, b.CreateFPExt(x, b.getDoubleTy()), to));
  // Nothing calls the function until instruction selection, so it must be kept
  // from being removed as dead.
  llvm::appendToCompilerUsed(module, function);
}

static bool usesFloatType(llvm::Module &module, llvm::Type *type) {
  auto hasType = [&](const llvm::Value *value) {
    return value->getType()->getScalarType() == type;
  };
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (hasType(&instruction) ||
          llvm::any_of(instruction.operand_values(), hasType))
        return true;
  return false;
}

void defineNarrowFloatConversions(llvm::Module &module) {
  llvm::IRBuilder<> b(module.getContext());
  llvm::Type *f16 = b.getHalfTy(), *bf16 = b.getBFloatTy();
  llvm::Type *f32 = b.getFloatTy(), *f64 = b.getDoubleTy();
  // Apple's C library has the f16 conversions. Ours would not do there, since
  // on x86 Apple's take an f16 in an integer register.
  if (!module.getTargetTriple().isOSDarwin() && usesFloatType(module, f16)) {
    defineConversion(module, "__extendhfsf2", f16, f32);
    defineConversion(module, "__extendhfdf2", f16, f64);
    defineConversion(module, "__truncsfhf2", f32, f16);
    defineConversion(module, "__truncdfhf2", f64, f16);
  }
  if (usesFloatType(module, bf16)) {
    defineConversion(module, "__truncsfbf2", f32, bf16);
    defineConversion(module, "__truncdfbf2", f64, bf16);
  }
}

} // namespace mlir::pool
