// Interprets a call of an external function, such as one of the C library, by
// calling the symbol of that name in this process.
//
// The callee's signature is known only at run time. On x86-64 and AArch64,
// integer and float arguments are passed in separate registers, and a function
// ignores any arguments beyond its own. So one C function type, with many
// integer and eight float parameters, can call every function that takes no
// float on the stack.
//
// Frame.h defines *step* and *frame*, and Scalar.h *doubt*.

#include "Reference/Interpreter/Translator.h"

#include <dlfcn.h>

namespace mlir::pool::interpreter {

static constexpr size_t kMaxWords = 64;
static constexpr size_t kMaxFloats = 8;

namespace {
struct Registers {
  std::array<int64_t, kMaxWords> words{};
  /// The float arguments. An f32 is not converted: its bits go in the lower
  /// half of the double, where the callee reads them from the register.
  std::array<double, kMaxFloats> floats{};
};
} // namespace

template <typename Result, size_t... Word, size_t... Float>
__attribute__((no_sanitize("function"))) static uint64_t
callWith(void *function, const Registers &registers,
         std::index_sequence<Word...>, std::index_sequence<Float...>) {
  using Signature =
      Result (*)(decltype(int64_t(Word))..., decltype(double(Float))...);
  return llvm::bit_cast<uint64_t>(reinterpret_cast<Signature>(function)(
      registers.words[Word]..., registers.floats[Float]...));
}

template <typename Result>
static uint64_t callWith(void *function, const Registers &registers) {
  return callWith<Result>(function, registers,
                          std::make_index_sequence<kMaxWords>(),
                          std::make_index_sequence<kMaxFloats>());
}

static Registers readOperands(Frame &frame, func::CallOp op) {
  Registers registers;
  int64_t *word = registers.words.data();
  double *real = registers.floats.data();
  for (Value operand : op.getOperands()) {
    const auto &[scalar, view] = frame[operand];
    // The interpreter cannot tell how an external function responds to an
    // inexact argument, so passing one makes all error bounds unreliable.
    frame.hasLostBounds |=
        view.buffer ? view.buffer->hasDoubts() : scalar.doubt != nullptr;
    if (view.buffer) {
      auto address = llvm::bit_cast<int64_t>(view.buffer->getAddress(0));
      word = llvm::copy(Indices{address, address, view.offset}, word);
      word = llvm::copy(view.strides, llvm::copy(view.sizes, word));
    } else if (isa<FloatType>(operand.getType())) {
      *real++ = llvm::bit_cast<double>(scalar.bits.getZExtValue());
    } else {
      *word++ = operand.getType().isInteger(1) ? scalar.bits.isOne()
                                               : scalar.bits.getSExtValue();
    }
  }
  return registers;
}

static bool fitsInRegister(Type type) {
  return type.isF32() || type.isF64() ||
         (type.isIntOrIndex() && getBitWidth(type) <= 64);
}

static bool hasPlainSignature(func::FuncOp callee) {
  size_t words = 0, floats = 0;
  for (Type type : callee.getArgumentTypes()) {
    if (auto memref = dyn_cast<MemRefType>(type))
      words += 3 + 2 * memref.getRank();
    else if (fitsInRegister(type))
      ++(isa<FloatType>(type) ? floats : words);
    else
      return false;
  }
  return words <= kMaxWords && floats <= kMaxFloats &&
         callee.getNumResults() <= 1 &&
         llvm::all_of(callee.getResultTypes(), fitsInRegister) &&
         !callee->hasAttr("llvm.emit_c_interface");
}

Step translateExternalCall(Translator &translator, Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  if (!call)
    return nullptr;
  auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
      op, call.getCalleeAttr());
  void *function = dlsym(RTLD_DEFAULT, call.getCallee().str().c_str());
  if (!function)
    return translator.refuse(op, "the function '" + call.getCallee() +
                                     "' is called, but neither the module nor "
                                     "the process has it");
  if (!hasPlainSignature(callee))
    return translator.refuse(
        op, "an external function may take integers, ranked memrefs and up to "
            "8 of f32 and f64, and give one such number");
  return [=](Frame &frame) {
    Registers registers = readOperands(frame, call);
    uint64_t bits = llvm::any_of(op->getResultTypes(), llvm::IsaPred<FloatType>)
                        ? callWith<double>(function, registers)
                        : callWith<int64_t>(function, registers);
    for (Value result : op->getResults())
      frame[result].scalar = {
          APInt(64, bits).trunc(getBitWidth(result.getType()))};
  };
}

} // namespace mlir::pool::interpreter
