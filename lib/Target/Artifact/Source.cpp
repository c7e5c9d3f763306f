#include "Target/Artifact/Source.h"

#include "Conversion/OnnxToPool/OnnxOps.h"
#include "Conversion/OnnxToPool/Passes.h"
#include "Dialect/IR/Labels.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "pool/InitAll.h"
#include "llvm/Support/ConvertUTF.h"

namespace mlir::pool {

std::unique_ptr<MLIRContext>
createCompilerContext(MLIRContext::Threading threading) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerPoolDialect(registry);
  registerOlderBytecodeReaders(registry);
  return std::make_unique<MLIRContext>(registry, threading);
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
  return contents.starts_with("\x93NUMPY") ? "a NumPy array" : "";
}

Source::Source(StringRef contents, StringRef name, MLIRContext &context,
               raw_ostream &messages)
    : context(context), messages(messages),
      printer(sources, &context, messages),
      interceptor(&context, [this](Diagnostic &diagnostic) {
        return intercept(diagnostic);
      }) {
  context.printOpOnDiagnostic(false);
  // Editors on Windows start a file with a UTF-8 byte order mark.
  contents.consume_front("\xEF\xBB\xBF");
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(contents, name), {});
}

static ErrorCause describeCause(Diagnostic &diagnostic) {
  ErrorCause cause{getLabel(diagnostic).str(), diagnostic.str()};
  if (!cause.label.empty())
    cause.detail =
        StringRef(cause.detail).split("[" + cause.label + "] ").second.str();
  if (auto position =
          diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
    cause.line = position.getLine();
  return cause;
}

LogicalResult Source::intercept(Diagnostic &diagnostic) {
  if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
    return failure();
  if (!firstError)
    firstError = describeCause(diagnostic);
  if (!isa<UnknownLoc>(diagnostic.getLocation()))
    return failure();
  messages << "error: " << diagnostic << '\n';
  return success();
}

/// Upstream's verifiers of TOSA ops crash on a quantized type that has no
/// storage type yet, such as `!quant.calibrated`.
static WalkResult refuseTosaWithoutStorage(Operation *op) {
  auto lacksStorage = [](Type type) {
    auto quantized = dyn_cast<quant::QuantizedType>(getElementTypeOrSelf(type));
    return quantized && !quantized.getStorageType();
  };
  if (op->getName().getDialectNamespace() == "tosa" &&
      (llvm::any_of(op->getOperandTypes(), lacksStorage) ||
       llvm::any_of(op->getResultTypes(), lacksStorage)))
    return op->emitOpError("has a quantized type without a storage type");
  return WalkResult::advance();
}

OwningOpRef<ModuleOp> Source::parse() {
  llvm::MemoryBufferRef file =
      *sources.getMemoryBuffer(sources.getMainFileID());
  if (StringRef kind = nameOtherFormat(file.getBuffer()); !kind.empty()) {
    emitError(UnknownLoc::get(&context))
        << file.getBufferIdentifier() << " is " << kind
        << ", but expected MLIR bytecode or text in UTF-8";
    return {};
  }
  if (!isBytecode(file) && nestsTooDeeply(file.getBuffer())) {
    emitError(UnknownLoc::get(&context))
        << file.getBufferIdentifier() << " nests its brackets more than "
        << kMaxNesting << " deep";
    return {};
  }
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (module && !module->walk(refuseTosaWithoutStorage).wasInterrupted() &&
      succeeded(verify(*module)))
    return module;
  if (!firstError)
    emitError(UnknownLoc::get(&context))
        << file.getBufferIdentifier()
        << " has an op that upstream's verifier refuses without a message, "
           "such as a tosa.pad whose padding is computed, which needs MLIR 23";
  return {};
}

OwningOpRef<ModuleOp> Source::import() {
  OwningOpRef<ModuleOp> module = parse();
  if (!module)
    return {};
  // The parser loads a dialect only when it meets one of its ops or types.
  if (!context.getLoadedDialect<onnx::PoolOnnxDialect>())
    return module;
  PassManager pm(&context);
  pm.addPass(createOnnxToPoolPass());
  if (failed(pm.run(*module)))
    return {};
  return module;
}

} // namespace mlir::pool
