// Uses the public patterns and the matcher as a host compiler would: through
// the installed headers, with only the dialects that they say to load, and
// under upstream's drivers with their default settings.

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "pool/Analysis/PoolingMatcher.h"
#include "pool/Conversion/LinalgToPool.h"
#include "pool/Conversion/PoolToCore.h"
#include "pool/Conversion/PoolToLinalg.h"
#include "pool/Conversion/PoolToTosa.h"
#include "pool/Conversion/TosaToPool.h"

#include "gtest/gtest.h"

namespace mlir::pool::patterns_test {
namespace {

/// Keeps its own set of the ops that exist, from nothing but notifications, and
/// collects the reasons for failed matches.
struct HostListener : RewriterBase::Listener {
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    liveOps.insert(op);
  }
  void notifyOperationErased(Operation *op) override { liveOps.erase(op); }
  void notifyMatchFailure(Location location,
                          function_ref<void(Diagnostic &)> explain) override {
    Diagnostic diagnostic(location, DiagnosticSeverity::Remark);
    explain(diagnostic);
    reasons += diagnostic.str() + "\n";
  }

  DenseSet<Operation *> liveOps;
  std::string reasons;
};

class PatternsTest : public testing::Test {
protected:
  using Populate = void (*)(RewritePatternSet &);
  enum class Driver { Greedy, Walk };

  /// Parses `source` with `Dialects` and the func dialect loaded.
  template <typename... Dialects>
  void parse(const Twine &source) {
    context.loadDialect<func::FuncDialect, Dialects...>();
    module = parseSourceString<ModuleOp>(source.str(), &context);
    ASSERT_TRUE(module);
  }

  /// Applies the patterns. They must converge, emit no diagnostic, leave valid
  /// IR, and report each op that they erase.
  void apply(ArrayRef<Populate> populates, Driver driver = Driver::Greedy) {
    ASSERT_TRUE(module);
    RewritePatternSet patterns(&context);
    for (Populate populate : populates)
      populate(patterns);
    ScopedDiagnosticHandler handler(&context, [](Diagnostic &diagnostic) {
      ADD_FAILURE() << diagnostic.str();
    });
    listener.liveOps = getOps();
    if (driver == Driver::Walk)
      walkAndApplyPatterns(*module, std::move(patterns), &listener);
    else
      EXPECT_TRUE(succeeded(
          applyPatternsGreedily(*module, std::move(patterns),
                                GreedyRewriteConfig().setListener(&listener))));
    EXPECT_TRUE(succeeded(verify(*module)));
    DenseSet<Operation *> existing = getOps();
    EXPECT_TRUE(llvm::all_of(listener.liveOps, [&](Operation *op) {
      return existing.contains(op);
    })) << "an op was erased without notice";
  }

  /// Applies the patterns once. They must fail, give `reason`, and change
  /// nothing.
  void expectRefusal(Populate populate, StringRef reason) {
    ASSERT_TRUE(module);
    std::string before = print();
    apply(populate, Driver::Walk);
    EXPECT_EQ(print(), before);
    EXPECT_TRUE(StringRef(listener.reasons).contains(reason))
        << listener.reasons;
  }

  DenseSet<Operation *> getOps() {
    DenseSet<Operation *> ops;
    module->walk([&](Operation *op) { ops.insert(op); });
    return ops;
  }

  /// The number of ops whose name starts with `prefix`.
  int64_t count(StringRef prefix) {
    return llvm::count_if(getOps(), [&](Operation *op) {
      return op->getName().getStringRef().starts_with(prefix);
    });
  }

  template <typename OpT>
  OpT findLast() {
    OpT last;
    module->walk([&](OpT op) { last = op; });
    return last;
  }

  std::string print() {
    std::string text;
    llvm::raw_string_ostream(text) << *module;
    return text;
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  HostListener listener;
};

/// A sum on memrefs whose window loop is outermost.
constexpr StringLiteral kGenericOnMemRefs = R"(
  func.func @f(%x: memref<6xf32>, %w: memref<3xf32>, %y: memref<4xf32>) {
    linalg.generic {iterator_types = ["reduction", "parallel"],
        indexing_maps = [affine_map<(k, i) -> (i + k)>,
                         affine_map<(k, i) -> (k)>, affine_map<(k, i) -> (i)>]}
        ins(%x, %w : memref<6xf32>, memref<3xf32>) outs(%y : memref<4xf32>) {
    ^bb0(%in: f32, %unused: f32, %acc: f32):
      %new = arith.addf %acc, %in : f32
      linalg.yield %new : f32
    }
    return
  })";

/// A sum with a pad, a fill, a consumer and a transpose on each side.
constexpr StringLiteral kSumWithNeighbors = R"(
  !first = tensor<1x2x4xf32>
  !last = tensor<1x4x2xf32>
  func.func @f(%x: !first, %w: tensor<3xf32>, %start: f32) -> !first {
    %zero = arith.constant 0.0 : f32
    %0 = tensor.empty() : !last
    %1 = tensor.empty() : !first
    %last = linalg.transpose ins(%x : !first) outs(%0 : !last)
        permutation = [0, 2, 1]
    %padded = tensor.pad %last low[0, 1, 0] high[0, 1, 0] {
    ^bb0(%n: index, %i: index, %c: index):
      tensor.yield %zero : f32
    } : !last to tensor<1x6x2xf32>
    %init = linalg.fill ins(%start : f32) outs(%0 : !last) -> !last
    %sum = linalg.pooling_nwc_sum
        ins(%padded, %w : tensor<1x6x2xf32>, tensor<3xf32>)
        outs(%init : !last) -> !last
    %back = linalg.transpose ins(%sum : !last) outs(%1 : !first)
        permutation = [0, 2, 1]
    %y = linalg.mul ins(%back, %back : !first, !first) outs(%1 : !first)
        -> !first
    return %y : !first
  })";

/// A maximum over the two bins [0, 2) and [1, 3).
constexpr StringLiteral kBins = R"(
  func.func @f(%x: tensor<3xf32>, %w: tensor<2xi1>, %y: tensor<2xf32>)
      -> tensor<2xf32> {
    %r = linalg.generic {iterator_types = ["parallel", "reduction"],
        indexing_maps = [affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}
        ins(%w : tensor<2xi1>) outs(%y : tensor<2xf32>) {
    ^bb0(%unused: i1, %acc: f32):
      %i = linalg.index 0 : index
      %k = linalg.index 1 : index
      %at = arith.addi %i, %k : index
      %in = tensor.extract %x[%at] : tensor<3xf32>
      %new = arith.maximumf %acc, %in : f32
      linalg.yield %new : f32
    } -> tensor<2xf32>
    return %r : tensor<2xf32>
  })";

/// A maximum with a stride of 2 that starts from `start`, and the search for
/// its indices.
std::string getIndexSearch(StringRef start) {
  return (R"(
  !maxima = tensor<1x2x1xf32>
  !indices = tensor<1x2x1xi64>
  #out = affine_map<(n, i, c, k) -> (n, i, c)>
  func.func @f(%x: tensor<1x5x1xf32>, %w: tensor<3xf32>) -> !indices {
    %none = arith.constant -1 : i64
    %two = arith.constant 2 : index
    %unset = arith.constant dense<-1> : !indices
    %start = arith.constant dense<)" +
          start + R"(> : !maxima
    %maxima = linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>}
        ins(%x, %w : tensor<1x5x1xf32>, tensor<3xf32>)
        outs(%start : !maxima) -> !maxima
    %r = linalg.generic {
        iterator_types = ["parallel", "parallel", "parallel", "reduction"],
        indexing_maps = [#out, affine_map<(n, i, c, k) -> (k)>, #out]}
        ins(%maxima, %w : !maxima, tensor<3xf32>) outs(%unset : !indices) {
    ^bb0(%maximum: f32, %unused: f32, %best: i64):
      %n = linalg.index 0 : index
      %i = linalg.index 1 : index
      %c = linalg.index 2 : index
      %k = linalg.index 3 : index
      %first = arith.muli %i, %two : index
      %at = arith.addi %first, %k : index
      %index = arith.index_cast %at : index to i64
      %in = tensor.extract %x[%n, %at, %c] : tensor<1x5x1xf32>
      %hit = arith.cmpf oeq, %in, %maximum : f32
      %is_unset = arith.cmpi eq, %best, %none : i64
      %candidate = arith.select %hit, %index, %best : i64
      %new = arith.select %is_unset, %candidate, %best : i64
      linalg.yield %new : i64
    } -> !indices
    return %r : !indices
  })")
      .str();
}

/// A front op with `flags`, whose stride is the shape that `stride` defines.
std::string getAverage(StringRef flags,
                       StringRef stride = "pool.const_shape [2]") {
  return (R"(
  !s1 = !pool.shape<1>
  func.func @f(%x: tensor<1x5x2xf16>, %n: index) -> tensor<1x?x2xf16> {
    %kernel = pool.const_shape [3] : !s1
    %pad = pool.const_shape [1, 1] : !pool.shape<2>
    %stride = )" +
          stride + R"( : !s1
    %y = pool.avg_pool %x, %kernel, %stride, %pad )" +
          flags + R"(
        : (tensor<1x5x2xf16>, !s1, !s1, !pool.shape<2>) -> tensor<1x?x2xf16>
    return %y : tensor<1x?x2xf16>
  })")
      .str();
}

/// A function in which `body` makes %y, from %padded or %transposed.
std::string getCoreOp(StringRef body) {
  return (R"(
  !in = tensor<4x4xf32>
  !out = tensor<2x4xf32>
  func.func @f(%x: tensor<2x4xf32>, %square: !in, %out: !out,
               %indices: tensor<2x4xi64>, %v: f32) -> !out {
    %padded = tensor.pad %x low[1, 0] high[1, 0] {
    ^bb0(%i: index, %j: index):
      tensor.yield %v : f32
    } : tensor<2x4xf32> to !in
    %transposed = linalg.transpose ins(%square : !in) outs(%square : !in)
        permutation = [1, 0]
    )" + body +
          R"(
    return %y : !out
  })")
      .str();
}

using linalg::LinalgDialect;
using scf::SCFDialect;

TEST_F(PatternsTest, SpecializingKeepsOneFallbackForOverlappingMemRefs) {
  for (Driver driver : {Driver::Greedy, Driver::Walk}) {
    parse<LinalgDialect, SCFDialect>(kGenericOnMemRefs);
    apply(populateSpecializeLinalgPatterns, driver);
    EXPECT_EQ(count("scf.if"), 1);
    EXPECT_EQ(count("linalg.pooling_nwc_sum"), 1);
    EXPECT_EQ(count("linalg.generic"), 1);
  }
}

TEST_F(PatternsTest, ConvertingKeepsOneFallbackForOverlappingMemRefs) {
  parse<PoolDialect, LinalgDialect, SCFDialect>(kGenericOnMemRefs);
  apply({populateLinalgToPoolPatterns, populateAbsorptionPatterns});
  EXPECT_EQ(count("scf.if"), 1);
  EXPECT_EQ(count("pool.reduce_window"), 1);
  EXPECT_EQ(count("linalg.generic"), 1);
}

TEST_F(PatternsTest, ConvertingAloneAbsorbsNothing) {
  parse<PoolDialect, LinalgDialect, SCFDialect>(kSumWithNeighbors);
  apply(populateLinalgToPoolPatterns);
  ASSERT_EQ(count("pool.reduce_window"), 1);
  EXPECT_TRUE(findLast<ReduceWindowOp>().getAccumulate());
  EXPECT_EQ(count("tensor.pad"), 1);
  EXPECT_EQ(count("linalg.transpose"), 2);
}

TEST_F(PatternsTest, AbsorptionLeavesOneOp) {
  parse<PoolDialect, LinalgDialect, SCFDialect>(kSumWithNeighbors);
  apply({populateLinalgToPoolPatterns, populateAbsorptionPatterns});
  EXPECT_EQ(count("linalg.") + count("tensor.pad"), 0);
  ASSERT_EQ(count("pool.reduce_window"), 1);
  auto core = findLast<ReduceWindowOp>();
  EXPECT_EQ(core.getDims(), ArrayRef<int64_t>({2}));
  EXPECT_EQ(core.getStaticPads(), ArrayRef<int64_t>({1, 1}));
  // The fill's value is added before the result is squared.
  SmallVector<StringRef> epilogue;
  for (Operation &op : core.getEpilogue().front())
    epilogue.push_back(op.getName().stripDialect());
  EXPECT_EQ(llvm::join(epilogue, " "), "addf mulf yield");
}

// The patterns also meet core ops with indices, tiles or an epilogue of their
// own.
TEST_F(PatternsTest, AbsorptionKeepsTheMeaningOfAnyCoreOp) {
  const std::pair<StringRef, StringRef> cases[] = {
      {R"(%y, %i = pool.reduce_window <maximumf> ins(%padded : !in)
            outs(%out, %indices : !out, tensor<2x4xi64>) dims [0] window [3]
            strides [1] dilations [1] pads [0, 0] -> !out, tensor<2x4xi64>)",
       "its indices or bins refer to the padded input"},
      {R"(%y, %i = pool.reduce_window <maximumf> ins(%transposed : !in)
            outs(%out, %indices : !out, tensor<2x4xi64>) dims [0, 1] bins
            -> !out, tensor<2x4xi64>)",
       "the transpose changes the order of its taps"},
      {R"(%y = pool.reduce_window <addf> ins(%padded : !in) outs(%out : !out)
            dims [0] window [3] strides [2] dilations [1] pads [0, 0] overhang
            -> !out)",
       "it already has pads or an overhang"},
      {R"(%y = pool.reduce_window <addf> ins(%padded : !in) outs(%out : !out)
            dims [0] window [3] strides [1] dilations [1] pads [0, 0] epilogue {
          ^bb0(%sum: f32, %taps: index):
            %0 = arith.index_cast %taps : index to i32
            %1 = arith.sitofp %0 : i32 to f32
            pool.yield %1 : f32
          } -> !out)",
       "its epilogue uses the number of taps"},
      {R"(%init = tensor.splat %v : !out
          %y = pool.reduce_window <addf> ins(%square : !in) outs(%init : !out)
            dims [0] bins accumulate epilogue {
          ^bb0(%sum: f32, %taps: index):
            %0 = arith.negf %sum : f32
            pool.yield %0 : f32
          } -> !out)",
       "would have to be combined before its epilogue"},
      {R"(%0, %i = pool.reduce_window <maximumf> ins(%square : !in)
            outs(%out, %indices : !out, tensor<2x4xi64>) dims [0] bins
            -> !out, tensor<2x4xi64>
          %y = linalg.add ins(%0, %0 : !out, !out) outs(%out : !out) -> !out)",
       "it is on memrefs, or has indices"}};
  for (auto [body, reason] : cases) {
    listener.reasons.clear();
    parse<PoolDialect, LinalgDialect>(getCoreOp(body));
    expectRefusal(populateAbsorptionPatterns, reason);
  }
}

TEST_F(PatternsTest, AnEpilogueThatLoadsDoesNotMovePastAStore) {
  parse<PoolDialect, LinalgDialect>(R"(
    !y = tensor<2xf32>
    func.func @f(%x: tensor<4xf32>, %y: !y, %bias: memref<f32>, %new: f32) -> !y {
      %sums = pool.reduce_window <addf> ins(%x : tensor<4xf32>) outs(%y : !y)
          dims [0] bins epilogue {
      ^bb0(%sum: f32, %taps: index):
        %old = memref.load %bias[] : memref<f32>
        %biased = arith.addf %sum, %old : f32
        pool.yield %biased : f32
      } -> !y
      memref.store %new, %bias[] : memref<f32>
      %negated = linalg.negf ins(%sums : !y) outs(%y : !y) -> !y
      return %negated : !y
    })");
  expectRefusal(populateAbsorptionPatterns, "its epilogue reads a memref");
}

TEST_F(PatternsTest, AbsorbingATransposeRenumbersPositions) {
  parse<PoolDialect, LinalgDialect>(getCoreOp(R"(
    %y = pool.reduce_window <addf> ins(%transposed : !in) outs(%out : !out)
        dims [0] window [3] strides [1] dilations [1] pads [0, 0] epilogue {
    ^bb0(%sum: f32, %taps: index):
      %0 = pool.position 1
      %1 = arith.index_cast %0 : index to i32
      %2 = arith.sitofp %1 : i32 to f32
      pool.yield %2 : f32
    } -> !out)"));
  apply(populateAbsorptionPatterns);
  EXPECT_EQ(findLast<PositionOp>().getDim(), 0U);
}

TEST_F(PatternsTest, OnlyTheMatcherForAnyFormDescribesBins) {
  parse<PoolDialect, LinalgDialect, SCFDialect>(kBins);
  auto op = findLast<linalg::LinalgOp>();
  EXPECT_FALSE(llvm::expectedToOptional(matchPooling(op)));
  auto pooling = llvm::expectedToOptional(matchPooling(op, AnyForm()));
  ASSERT_TRUE(pooling);
  const auto *bins = std::get_if<BinsDescription>(&*pooling);
  ASSERT_TRUE(bins);
  EXPECT_EQ(bins->input, findLast<func::FuncOp>().getArgument(0));
  EXPECT_EQ(bins->dims, SmallVector<int64_t>{0});
  EXPECT_EQ(bins->combiner, Combiner::MaximumF);

  apply(populateLinalgToPoolPatterns);
  ASSERT_EQ(count("pool.reduce_window"), 1);
  EXPECT_TRUE(findLast<ReduceWindowOp>().getBins());
}

TEST_F(PatternsTest, AnIndexSearchIsDescribedBeforeItsMaximumIsConverted) {
  parse<PoolDialect, LinalgDialect, SCFDialect>(getIndexSearch("0xFF800000"));
  auto op = findLast<linalg::LinalgOp>();
  EXPECT_FALSE(llvm::expectedToOptional(matchPooling(op)));
  auto pooling = llvm::expectedToOptional(matchPooling(op, AnyForm()));
  ASSERT_TRUE(pooling);
  const auto *search = std::get_if<IndexSearchDescription>(&*pooling);
  ASSERT_TRUE(search);
  EXPECT_TRUE(search->axes[0].passesThrough());
  EXPECT_EQ(search->axes[1].stride, 2);
  EXPECT_EQ(search->axes[1].windowLoop, 3U);

  apply({populateLinalgToPoolPatterns, populateAbsorptionPatterns});
  ASSERT_EQ(count("pool.reduce_window"), 1);
  EXPECT_TRUE(findLast<ReduceWindowOp>().getIndices());
}

TEST_F(PatternsTest, OnlyDescribePoolingTakesTiesInBinsAndADynamicSearch) {
  auto replaceAll = [](StringRef source, StringRef from, StringRef to) {
    SmallVector<StringRef> parts;
    source.split(parts, from);
    return llvm::join(parts, to);
  };
  for (const std::string &source :
       {replaceAll(kBins, "%new = arith.maximumf %acc, %in",
                   "%above = arith.cmpf ogt, %in, %acc : f32 "
                   "%new = arith.select %above, %in, %acc"),
        replaceAll(getIndexSearch("0xFF800000"), "1x5x1", "1x?x1")}) {
    parse<LinalgDialect>(source);
    auto op = findLast<linalg::LinalgOp>();
    EXPECT_TRUE(llvm::expectedToOptional(describePooling(op)));
    EXPECT_FALSE(llvm::expectedToOptional(matchPooling(op, AnyForm())));
  }
}

TEST_F(PatternsTest, AMaximumThatStartsFromZeroHasNoIndexSearch) {
  parse<LinalgDialect>(getIndexSearch("0.0"));
  auto pooling = matchPooling(findLast<linalg::LinalgOp>(), AnyForm());
  EXPECT_TRUE(StringRef(toString(pooling.takeError()))
                  .contains("not those of a plain max pooling"));
}

TEST_F(PatternsTest, FrontOpsGoToTosaAndBack) {
  parse<PoolDialect, tosa::TosaDialect>(getAverage(""));
  apply(populatePoolToTosaPatterns);
  EXPECT_EQ(count("pool."), 0);
  EXPECT_EQ(count("tosa.avg_pool2d"), 1);
  context.loadDialect<LinalgDialect>();
  apply(populateTosaToPoolPatterns);
  EXPECT_EQ(count("tosa.avg_pool2d"), 0);
  EXPECT_EQ(count("pool.avg_pool"), 1);
}

TEST_F(PatternsTest, AnOpThatTosaLacksStays) {
  parse<PoolDialect, tosa::TosaDialect>(getAverage("divisor 2"));
  expectRefusal(populatePoolToTosaPatterns, "it has a divisor of its own");
}

TEST_F(PatternsTest, ATosaOpThatTheDialectLacksStays) {
  parse<PoolDialect, LinalgDialect, tosa::TosaDialect>(R"(
    !t = tensor<1x2x2x1xi32>
    func.func @f(%x: !t, %zp: tensor<1xi32>) -> !t {
      %y = tosa.avg_pool2d %x, %zp, %zp {acc_type = i32,
          kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>,
          pad = array<i64: 0, 0, 0, 0>} : (!t, tensor<1xi32>, tensor<1xi32>) -> !t
      return %y : !t
    })");
  expectRefusal(populateTosaToPoolPatterns, "[accumulator-type]");
}

TEST_F(PatternsTest, FrontOpsBecomeCoreOps) {
  for (Driver driver : {Driver::Greedy, Driver::Walk}) {
    parse<PoolDialect, LinalgDialect, math::MathDialect>(
        getAverage("", "pool.make_shape %n"));
    apply(populatePoolToCorePatterns, driver);
    EXPECT_EQ(count("pool.avg_pool"), 0);
    EXPECT_EQ(count("pool.reduce_window"), 1);
    EXPECT_GT(count("pool.check"), 0);
  }
}

// The pattern has already emitted sizes and checks when it finds the length.
TEST_F(PatternsTest, ATransformOfDynamicLengthLeavesNoOpsBehind) {
  parse<PoolDialect, LinalgDialect, math::MathDialect>(R"(
    func.func @f(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
      %y = pool.fft %x axes [0] : (tensor<?x2xf32>) -> tensor<?x2xf32>
      return %y : tensor<?x2xf32>
    })");
  expectRefusal(populatePoolToCorePatterns, "[transform-length]");
}

TEST_F(PatternsTest, FrontOpsGoToUpstreamDialectsInOneRun) {
  for (StringRef stride : {"pool.const_shape [2]", "pool.make_shape %n"}) {
    parse<PoolDialect, LinalgDialect, SCFDialect, math::MathDialect,
          cf::ControlFlowDialect>(getAverage("", stride));
    apply({populatePoolToCorePatterns, populatePoolToLinalgPatterns});
    bool isConstant = stride.contains("const");
    EXPECT_EQ(count("pool."), 0);
    EXPECT_EQ(count("linalg.pooling_nwc_sum"), isConstant ? 1 : 0);
    EXPECT_EQ(count("cf.assert") == 0, isConstant);
  }
}

TEST_F(PatternsTest, CoreOpsGoToLinalgInOneWalk) {
  parse<PoolDialect, LinalgDialect, SCFDialect, math::MathDialect,
        cf::ControlFlowDialect>(getCoreOp(R"(
    %y = pool.reduce_window <addf> ins(%square : !in) outs(%out : !out)
        dims [0] window [3] strides [1] dilations [1] pads [0, 0] -> !out)"));
  apply(populatePoolToLinalgPatterns, Driver::Walk);
  EXPECT_EQ(count("pool."), 0);
  EXPECT_EQ(count("linalg.pooling_nwc_sum"), 1);
}

} // namespace
} // namespace mlir::pool::patterns_test
