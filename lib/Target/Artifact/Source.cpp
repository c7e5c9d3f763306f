#include "Target/Artifact/Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"

namespace mlir::pool {

/// Upstream's parser recurses without a limit.
static constexpr int64_t kMaxNesting = 256;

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

Source::Source(StringRef contents, StringRef name, MLIRContext &context,
               raw_ostream &messages)
    : context(context), withPosition(sources, &context, messages),
      withoutPosition(&context, [&messages](Diagnostic &diagnostic) {
        if (!isa<UnknownLoc>(diagnostic.getLocation()) ||
            diagnostic.getSeverity() != DiagnosticSeverity::Error)
          return failure();
        messages << "error: " << diagnostic << '\n';
        return success();
      }) {
  context.printOpOnDiagnostic(false);
  // Editors on Windows start a file with this.
  contents.consume_front("\xEF\xBB\xBF");
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(contents, name), {});
}

OwningOpRef<ModuleOp> Source::parse() {
  llvm::MemoryBufferRef file =
      *sources.getMemoryBuffer(sources.getMainFileID());
  if (!isBytecode(file) && nestsTooDeeply(file.getBuffer())) {
    emitError(UnknownLoc::get(&context))
        << file.getBufferIdentifier() << " nests its brackets more than "
        << kMaxNesting << " deep";
    return {};
  }
  return parseSourceFile<ModuleOp>(sources, &context);
}

} // namespace mlir::pool
