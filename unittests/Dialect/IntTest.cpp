// `Int` and `Bool` on constants, on unknowns and on IR values.

#include "pool/Dialect/IR/Int.h"

#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "gtest/gtest.h"

namespace mlir::pool {

TEST(Int, FoldsConstants) {
  EXPECT_TRUE((Int(7) + 2).is(9));
  EXPECT_TRUE((Int(7) - 9).is(-2));
  EXPECT_TRUE((Int(7) * -3).is(-21));
  EXPECT_TRUE((Int(7) / 2).is(3));
  EXPECT_TRUE((Int(7) % 4).is(3));
  EXPECT_TRUE(ceilDiv(7, 2).is(4));
  EXPECT_TRUE(ceilDiv(8, 2).is(4));
  EXPECT_TRUE(clamp(-3, -1, 5).is(-1));
  EXPECT_TRUE(clamp(9, -1, 5).is(5));
  EXPECT_TRUE(product({2, 3, 4}).is(24));
  EXPECT_TRUE(product({}).is(1));
}

TEST(Int, WrapsAround) {
  EXPECT_TRUE((Int(INT64_MAX) + 1).is(INT64_MIN));
  EXPECT_TRUE((Int(INT64_MIN) * 2).is(0));
}

TEST(Int, ComparesWithTheSign) {
  EXPECT_TRUE((Int(-1) < 0).isTrue());
  EXPECT_TRUE((Int(0) < 0).isFalse());
  EXPECT_TRUE((Int(0) <= 0).isTrue());
  EXPECT_TRUE((Interval{2, 4}.contains(2)).isTrue());
  EXPECT_TRUE((Interval{2, 4}.contains(4)).isFalse());
}

TEST(Int, IsUnknownUnlessTheConstantsDecide) {
  Int unknown = Int::unknown();
  EXPECT_TRUE((unknown + 1).isUnknown());
  EXPECT_TRUE((unknown * 0).is(0));
  EXPECT_EQ(unknown.constantOr(5), 5);

  Bool maybe = unknown < 1;
  EXPECT_FALSE(maybe.isTrue() || maybe.isFalse());
  EXPECT_TRUE((maybe & false).isFalse());
  EXPECT_TRUE((maybe | true).isTrue());
  EXPECT_TRUE((maybe & true).isUnknown());
  EXPECT_TRUE(select(true, 3, unknown).is(3));
  EXPECT_TRUE(select(maybe, 3, 4).isUnknown());
}

namespace {
/// Emits into a block with two `index` arguments, in front of its one op.
class IntInIR : public testing::Test {
protected:
  IntInIR() {
    context.loadDialect<arith::ArithDialect, vector::VectorDialect>();
    x = {b, block.addArgument(b.getIndexType(), b.getLoc())};
    y = {b, block.addArgument(b.getIndexType(), b.getLoc())};
    b.setInsertionPointToStart(&block);
    last = UnrealizedConversionCastOp::create(b, b.getI8Type(), ValueRange());
    b.setInsertionPoint(last);
  }

  /// The names of the ops in front of `last`.
  std::string listOps() {
    std::string names;
    for (Operation &op : llvm::drop_end(block))
      names += op.getName().stripDialect().str() + " ";
    return names;
  }

  MLIRContext context;
  IRBuilder b{UnknownLoc::get(&context), &context};
  Block block;
  Int x, y;
  Operation *last;
};
} // namespace

TEST_F(IntInIR, EmitsOpsForValues) {
  auto quotient = (x / y).getValue().getDefiningOp<arith::DivUIOp>();
  ASSERT_TRUE(quotient);
  EXPECT_EQ(quotient.getLhs(), x.getValue());
  EXPECT_EQ(quotient.getRhs(), y.getValue());

  auto comparison = (x > y).getValue().getDefiningOp<arith::CmpIOp>();
  ASSERT_TRUE(comparison);
  EXPECT_EQ(comparison.getPredicate(), arith::CmpIPredicate::slt);
  EXPECT_EQ(comparison.getLhs(), y.getValue());
}

TEST_F(IntInIR, FoldsWhatArithFolds) {
  EXPECT_EQ((x * 1 + 0).getValue(), x.getValue());
  EXPECT_TRUE((x + y - y - x).is(0));
  EXPECT_TRUE(Int(b, Int(6).get(b)).is(6));
}

TEST_F(IntInIR, BroadcastsAScalarThatMeetsAVector) {
  Int lanes = createIndexVector(b, 4, [](int64_t lane) { return lane; });
  Int sum = x + lanes;
  EXPECT_EQ(sum.getLanes(), 4);
  EXPECT_EQ((sum < y).getLanes(), 4);
  EXPECT_EQ(select(sum < y, x, 1).getLanes(), 4);
  EXPECT_EQ(sum.getAs(b, b.getI32Type()).getType(),
            VectorType::get(4, b.getI32Type()));
}

TEST_F(IntInIR, EmittedOpsAreSortedByTheirUses) {
  EmittedOps emitted(b);
  // As GCC would evaluate `x * y + x / 3`, with an op that nothing uses.
  Int right = x / 3;
  min(x, y);
  Int left = x * y;
  Value sum = (left + right).get(b);
  EXPECT_EQ(listOps(), "constant divui minsi muli addi ");

  emitted.sort(sum);
  EXPECT_EQ(listOps(), "muli constant divui addi ");
}

TEST_F(IntInIR, AnOpThatIsUsedFurtherOnStaysAfterItsOperands) {
  EmittedOps emitted(b);
  Int product = x * y;
  Value quotient = (product / y).get(b);
  Value sum = (product + x).get(b);
  b.setInsertionPointAfter(last);
  UnrealizedConversionCastOp::create(b, b.getI8Type(), quotient);
  emitted.sort(sum);
  EXPECT_EQ(listOps(), "muli addi divui unrealized_conversion_cast ");
}

} // namespace mlir::pool
