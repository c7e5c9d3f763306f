#include "ExecutionEngine/Errors.h"

#include "llvm/ADT/StringExtras.h"

namespace mlir::pool {

namespace {
class ErrorWithFields : public llvm::ErrorInfo<ErrorWithFields> {
public:
  // NOLINTNEXTLINE(readability-identifier-naming): `ErrorInfo` needs this name.
  static inline char ID;

  explicit ErrorWithFields(ErrorFields fields) : fields(std::move(fields)) {}

  void log(raw_ostream &out) const override { out << fields.message; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  ErrorFields fields;
};
} // namespace

llvm::Error createError(ErrorFields fields) {
  return llvm::make_error<ErrorWithFields>(std::move(fields));
}

llvm::Error createError(PoolErrorKind kind, const Twine &message) {
  return createError({kind, message.str(), {/*label=*/"", message.str()}});
}

/// Takes apart "op at line L, column C: [label] detail". The position may be
/// absent, and so may the label or all that comes before it.
static ErrorCause parseCheckMessage(StringRef message) {
  ErrorCause cause;
  StringRef rest = message.drop_while(
      [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; });
  // An op's name has a dot. The message of a user's `cf.assert` may be
  // anything.
  bool startsWithOp = message.drop_back(rest.size()).contains('.');
  int64_t line = 0;
  if (rest.consume_front(" at line ") && !rest.consumeInteger(10, line) &&
      rest.consume_front(", column "))
    rest = rest.drop_while(llvm::isDigit);
  if (startsWithOp && rest.consume_front(": ")) {
    cause.line = line;
    message = rest;
  }

  rest = message;
  if (rest.consume_front("[")) {
    StringRef label =
        rest.take_while([](char c) { return llvm::isLower(c) || c == '-'; });
    rest = rest.drop_front(label.size());
    if (!label.empty() && rest.consume_front("] ")) {
      cause.label = label;
      message = rest;
    }
  }
  cause.detail = message;
  return cause;
}

ErrorFields takeFields(llvm::Error error) {
  ErrorFields fields{};
  handleAllErrors(
      std::move(error),
      [&](ErrorWithFields &structured) {
        fields = std::move(structured.fields);
      },
      [&](const llvm::ErrorInfoBase &bare) {
        fields = {PoolErrorKindRun, bare.message(),
                  parseCheckMessage(bare.message())};
      });
  return fields;
}

} // namespace mlir::pool
