// The fields of a run-time failure, which come from the form of its message.
// test/CAPI/errors.c tests the fields of real errors, on every target.

#include "ExecutionEngine/Errors.h"

#include <gtest/gtest.h>

namespace mlir::pool {
namespace {

void expectCause(const char *message, int64_t line, const char *label,
                 const char *detail) {
  SCOPED_TRACE(message);
  ErrorFields fields = takeFields(llvm::createStringError(Twine(message)));
  EXPECT_EQ(fields.kind, PoolErrorKindRun);
  EXPECT_EQ(fields.message, message);
  EXPECT_EQ(fields.cause.line, line);
  EXPECT_EQ(fields.cause.label, label);
  EXPECT_EQ(fields.cause.detail, detail);
  EXPECT_EQ(fields.position, -1);
}

TEST(Errors, EachPartOfACheckMessageMayBeAbsent) {
  expectCause("pool.max_pool at line 12, column 8: [output-size] expected more",
              12, "output-size", "expected more");
  expectCause("pool.max_pool: [kernel] expected more", 0, "kernel",
              "expected more");
  expectCause("[indices-shape] expected more", 0, "indices-shape",
              "expected more");
  expectCause("tensor.extract at line 3, column 1: out of bounds", 3, "",
              "out of bounds");
}

TEST(Errors, OtherMessagesStayWhole) {
  for (const char *message :
       {"", "[", "[] empty", "layer3: too small", "[0, 4) is too small",
        "out of memory on the device: -2", "the value [kernel] is odd",
        "op at line x, column 2: [kernel] expected more"})
    expectCause(message, 0, "", message);
}

} // namespace
} // namespace mlir::pool
