#include "Target/Artifact/Source.h"

#include "Conversion/OnnxToPool/OnnxOps.h"
#include "Conversion/OnnxToPool/Passes.h"
#include "Dialect/IR/Labels.h"
#include "Target/Artifact/Screening.h"
#include "mlir/IR/Verifier.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "pool/InitAll.h"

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

Source::Source(StringRef contents, StringRef name, MLIRContext &context,
               raw_ostream &messages)
    : context(context), messages(messages),
      printer(sources, &context, messages),
      interceptor(&context, [this](Diagnostic &diagnostic) {
        return intercept(diagnostic);
      }) {
  context.printOpOnDiagnostic(false);
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(dropByteOrderMark(contents), name),
      {});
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

OwningOpRef<ModuleOp> Source::parse() {
  llvm::MemoryBufferRef file =
      *sources.getMemoryBuffer(sources.getMainFileID());
  if (llvm::Error error = screenFile(file)) {
    emitError(UnknownLoc::get(&context), toString(std::move(error)));
    return {};
  }
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (module && succeeded(screenUnverified(*module)) &&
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
