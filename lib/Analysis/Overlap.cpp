// Compares memrefs by alias analysis at compile time, and by their addresses at
// run time.

#include "Analysis/Overlap.h"

#include "Dialect/IR/AttributeNames.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Analysis/AliasAnalysis/LocalAliasAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pool {

namespace {
/// Where the elements of a memref lie, counted in elements from its base.
struct StridedLayout {
  Int offset;
  Extents sizes, strides;

  /// The layout as far as `type` gives it. Dynamic entries are unknown.
  static StridedLayout of(MemRefType type) {
    auto read = [](int64_t x) {
      return ShapedType::isStatic(x) ? Int(x) : Int::unknown();
    };
    auto [strides, offset] = type.getStridesAndOffset();
    return {read(offset), llvm::map_to_vector<6>(type.getShape(), read),
            llvm::map_to_vector<6>(strides, read)};
  }

  /// The whole layout of `memref`, with ops that read its dynamic entries.
  static StridedLayout emit(IRBuilder &b, Value memref) {
    auto metadata = memref::ExtractStridedMetadataOp::create(b, memref);
    auto read = [&](OpFoldResult x) {
      std::optional<int64_t> constant = getConstantIntValue(x);
      return constant ? Int(*constant) : Int(b, cast<Value>(x));
    };
    return {read(metadata.getConstifiedMixedOffset()),
            llvm::map_to_vector<6>(metadata.getConstifiedMixedSizes(), read),
            llvm::map_to_vector<6>(metadata.getConstifiedMixedStrides(), read)};
  }

  /// The distance from the first element of dimension `dim` to its last. It is
  /// negative if the stride is.
  Int getReach(size_t dim) const { return strides[dim] * (sizes[dim] - 1); }

  /// A sufficient test that no two elements have the same address: the stride
  /// of each dimension exceeds the total reach of all dimensions with smaller
  /// or equal strides.
  Bool hasDistinctElements() const {
    auto abs = [](Int x) { return max(x, 0 - x); };
    Bool all = true;
    for (size_t dim : llvm::seq(sizes.size())) {
      Int covered = 0;
      for (size_t other : llvm::seq(sizes.size()))
        if (other != dim)
          covered = covered + select(abs(strides[other]) <= abs(strides[dim]),
                                     abs(getReach(other)), 0);
      all = all & ((sizes[dim] <= 1) | (covered < abs(strides[dim])));
    }
    return all;
  }
};
} // namespace

/// Whether the type or the origin of `memref` shows that each of its elements
/// has an address of its own. A stride of 0, for example, breaks that.
static bool isKnownToHaveDistinctElements(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type || !type.isStrided())
    return false;
  if (type.getLayout().isIdentity() || type.getShape().empty() ||
      llvm::is_contained(type.getShape(), 0) ||
      StridedLayout::of(type).hasDistinctElements().isTrue())
    return true;
  Operation *view = memref.getDefiningOp();
  return isa_and_present<memref::SubViewOp, memref::CastOp, memref::TransposeOp,
                         memref::ExpandShapeOp, memref::CollapseShapeOp>(
             view) &&
         isKnownToHaveDistinctElements(view->getOperand(0));
}

/// The memref that `memref` is a view of. Upstream's alias analysis skips views
/// too, but does not know that `memref.transpose` is one.
static Value skipViews(Value memref) {
  while (Operation *op = memref.getDefiningOp()) {
    if (auto view = dyn_cast<ViewLikeOpInterface>(op))
      memref = view.getViewSource();
    else if (auto transpose = dyn_cast<memref::TransposeOp>(op))
      memref = transpose.getIn();
    else
      break;
  }
  return memref;
}

Overlap findOverlap(Operation *op, Value input, Value output) {
  // Under the run-time test of an earlier rewrite, the branch gives the answer.
  for (Region *region = op->getParentRegion(); region;
       region = region->getParentRegion())
    if (auto test = dyn_cast_if_present<scf::IfOp>(region->getParentOp());
        test && test->hasAttr(kOverlapTestAttrName))
      return region == &test.getThenRegion() ? Overlap::None : Overlap::Likely;

  AliasResult alias =
      LocalAliasAnalysis().alias(skipViews(input), skipViews(output));
  if (alias.isMust())
    return Overlap::Likely;
  return alias.isNo() && isKnownToHaveDistinctElements(output)
             ? Overlap::None
             : Overlap::Possible;
}

/// Emits the range of byte addresses that the elements of `memref` lie in.
static Interval emitAddresses(IRBuilder &b, Value memref,
                              const StridedLayout &layout) {
  Int first = layout.offset, last = layout.offset;
  for (size_t dim : llvm::seq(layout.sizes.size())) {
    Int reach = layout.getReach(dim);
    first = first + min(reach, 0);
    last = last + max(reach, 0);
  }
  Int base(b, memref::ExtractAlignedPointerAsIndexOp::create(b, memref));
  int64_t bytes = getElementBytes(memref.getType());
  return {base + first * bytes, base + (last + 1) * bytes};
}

Bool emitNoOverlapTest(IRBuilder &b, Value input, Value output) {
  Interval read = emitAddresses(b, input, StridedLayout::emit(b, input));
  StridedLayout outputLayout = StridedLayout::emit(b, output);
  Interval written = emitAddresses(b, output, outputLayout);
  Bool areApart = (read.end <= written.begin) | (written.end <= read.begin);
  return isKnownToHaveDistinctElements(output)
             ? areApart
             : areApart & outputLayout.hasDistinctElements();
}

} // namespace mlir::pool
