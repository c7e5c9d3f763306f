#include "Target/Artifact/Screening.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/ConvertUTF.h"

namespace mlir::pool {

StringRef dropByteOrderMark(StringRef contents) {
  contents.consume_front("\xEF\xBB\xBF");
  return contents;
}

/// Upstream's parser recurses for each bracket without a limit, so text that is
/// nested deeply enough would overflow the stack.
static constexpr int64_t kMaxNesting = 256;

/// Counts the open brackets, skipping comments, strings, and the operators that
/// contain an angle bracket.
static bool nestsTooDeeply(StringRef text) {
  int64_t depth = 0;
  while (!text.empty() && depth <= kMaxNesting) {
    if (text.starts_with("//")) {
      text = text.drop_until([](char c) { return c == '\n' || c == '\r'; });
    } else if (text.consume_front("\"")) {
      while (!text.empty() && !text.consume_front("\""))
        text = text.substr(text.front() == '\\' ? 2 : 1);
    } else if (!text.consume_front("->") && !text.consume_front(">=") &&
               !text.consume_front("<=")) {
      depth += StringRef("([{<").contains(text.front());
      depth -= StringRef(")]}>").contains(text.front());
      text = text.drop_front();
    }
  }
  return depth > kMaxNesting;
}

/// Names the format of a file that users may pass by mistake, or returns an
/// empty string.
static StringRef nameOtherFormat(StringRef contents) {
  if (llvm::hasUTF16ByteOrderMark(ArrayRef(contents.data(), contents.size())))
    return "text in UTF-16";
  if (contents.starts_with("PK\x03\x04"))
    return "a ZIP archive, such as an .npz file";
  // The tag of a model's first field.
  if (contents.starts_with("\x08"))
    return "a protocol buffer, such as an ONNX model";
  return contents.starts_with("\x93NUMPY") ? "a NumPy array" : "";
}

llvm::Error screenFile(llvm::MemoryBufferRef file) {
  StringRef name = file.getBufferIdentifier();
  if (StringRef kind = nameOtherFormat(file.getBuffer()); !kind.empty())
    return llvm::createStringError(
        name + " is " + kind + ", but expected MLIR bytecode or text in UTF-8");
  if (!isBytecode(file) && nestsTooDeeply(file.getBuffer()))
    return llvm::createStringError(name + " nests its brackets more than " +
                                   Twine(kMaxNesting) + " deep");
  return llvm::Error::success();
}

/// Upstream's verifiers of TOSA ops crash on a quantized type that has no
/// storage type yet, which is `!quant.calibrated`.
static WalkResult refuseTosaWithoutStorage(Operation *op) {
  auto lacksStorage = [](Type type) {
    return isa<quant::CalibratedQuantizedType>(getElementTypeOrSelf(type));
  };
  if (op->getName().getDialectNamespace() == "tosa" &&
      (llvm::any_of(op->getOperandTypes(), lacksStorage) ||
       llvm::any_of(op->getResultTypes(), lacksStorage)))
    return op->emitOpError("has a quantized type without a storage type");
  return WalkResult::advance();
}

LogicalResult screenUnverified(Operation *root) {
  return failure(root->walk(refuseTosaWithoutStorage).wasInterrupted());
}

bool mayCrashVerifier(llvm::MemoryBufferRef file) {
  // Bytecode spells the names of dialects, but not those of types.
  return file.getBuffer().contains("tosa") &&
         file.getBuffer().contains(isBytecode(file) ? "quant" : "calibrated");
}

} // namespace mlir::pool
