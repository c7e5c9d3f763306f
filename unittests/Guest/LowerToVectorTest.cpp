// The parts of the guest pass that only C++ can reach.

#include "pool/Conversion/LowerToVector.h"

#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "pool/InitAll.h"
#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

namespace mlir::pool {
namespace {

/// The names of the ops in the function's body after the pass has run on it
/// with a filter that refuses the op named `kept`.
std::string lowerAllBut(StringRef kept) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerPoolDialect(registry);
  MLIRContext context(registry);
  auto module = parseSourceString<ModuleOp>(R"(
    !in = tensor<1x5x8xf32>
    !out = tensor<1x4x8xf32>
    func.func @f(%x: !in, %window: tensor<2xf32>, %y: !out) -> !out {
      %0 = linalg.negf ins(%x : !in) outs(%x : !in) -> !in
      %1 = linalg.pooling_nwc_max ins(%0, %window : !in, tensor<2xf32>)
          outs(%y : !out) -> !out
      return %1 : !out
    })",
                                            &context);
  PassManager pm(&context);
  pm.nest("func.func").addPass(createLowerToVectorPass({}, [&](Operation *op) {
    return op->getName().getStringRef() != kept;
  }));
  EXPECT_TRUE(succeeded(pm.run(*module)));
  SmallVector<StringRef> names;
  for (Operation &op : module->getBody()->front().getRegion(0).front())
    names.push_back(op.getName().stripDialect());
  return llvm::join(names, " ");
}

TEST(LowerToVectorTest, TheFilterDecidesOnPoolingsAndOnTheirNeighbours) {
  EXPECT_EQ(lowerAllBut(""), "execute_region return");
  EXPECT_EQ(lowerAllBut("linalg.negf"), "negf execute_region return");
  EXPECT_EQ(lowerAllBut("linalg.pooling_nwc_max"),
            "negf pooling_nwc_max return");
}

} // namespace
} // namespace mlir::pool
