#include "Conversion/LinalgToPool/Absorb.h"

#include "Conversion/LinalgToPool/LinalgValues.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Combine.h"
#include "Dialect/Utils/InlineRegion.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

static void setOperand(RewriterBase &rewriter, OpOperand &operand,
                       Value value) {
  Operation *old = operand.get().getDefiningOp();
  operand.set(value);
  eraseIfDead(rewriter, old);
}

Extents getSizes(IRBuilder &b, Operation *user, Value tensor) {
  while (auto maker = tensor.getDefiningOp<linalg::LinalgOp>())
    tensor = maker.getDpsInits()[cast<OpResult>(tensor).getResultNumber()];
  Evaluator evaluator(user, &b);
  if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
    return llvm::map_to_vector<6>(
        empty.getMixedSizes(),
        [&](OpFoldResult size) { return evaluator.getInt(size); });
  return evaluator.getDims(tensor);
}

void checkAbsorbedSizes(IRBuilder &b, linalg::LinalgOp op,
                        ArrayRef<Int> expected) {
  Value destination = op.getDpsInits().front();
  // An op in place agrees with itself.
  if (!llvm::is_contained(op.getDpsInputs(), destination))
    checkSameSizes(b, op, getSizes(b, op, destination), expected);
}

void setDestination(RewriterBase &rewriter, ReduceWindowOp core,
                    ArrayRef<Int> sizes, Type element) {
  IRBuilder b(core.getLoc(), core);
  setOperand(rewriter, core.getOutsMutable()[0],
             createEmpty(b, sizes, element));
  core.getResult(0).setType(core.getOutput().getType());
}

/// Gives the users of the result of `core` what `build` makes of it instead.
static void wrapResult(ReduceWindowOp core,
                       function_ref<Value(IRBuilder &)> build) {
  auto uses =
      llvm::to_vector(llvm::make_pointer_range(core.getResult(0).getUses()));
  IRBuilder b(core.getLoc(), core->getNextNode());
  Value wrapped = build(b);
  for (OpOperand *use : uses)
    use->set(wrapped);
}

static Attribute getConstant(OpFoldResult scalar) {
  return scalar ? dyn_cast<Attribute>(scalar) : nullptr;
}

bool absorbFill(RewriterBase &rewriter, ReduceWindowOp core) {
  OpFoldResult initial = getUniformElement(core.getOutput());
  if (!core.getAccumulate() || !initial || !isIdentity(core.getEpilogue()))
    return false;
  IRBuilder b(core.getLoc(), core);
  Type element = core.getAccumulatorType();
  if (getConstant(initial) != getIdentity(core.getCombiner(), element)) {
    Value first = materialize(b, initial);
    setEpilogue(b, core, [&](Value reduced, Value) {
      return combine(b, core, first, reduced);
    });
  }
  // Only a negative zero lets the sign of a zero that is added to it show.
  auto number = dyn_cast_if_present<FloatAttr>(getConstant(initial));
  if (core.getCombiner() == Combiner::AddF && number &&
      !number.getValue().isNegZero())
    core.setNsz(true);

  core.setAccumulate(false);
  Type type = core.getResult(0).getType();
  setDestination(rewriter, core, getSizes(b, core, core.getOutput()), element);
  wrapResult(core, [&](IRBuilder &after) {
    return castArray(after, core.getResult(0), type);
  });
  return true;
}

/// The geometry of `core` on the source of `pad`, if the core op can express
/// it.
static std::optional<Geometry> addPads(IRBuilder &b, ReduceWindowOp core,
                                       tensor::PadOp pad) {
  Evaluator evaluator(core, &b);
  Geometry old = core.getGeometry(evaluator);
  Geometry padded;
  for (int64_t dim : llvm::seq(pad.getSourceType().getRank())) {
    const auto *pooled = llvm::find(old.dims, dim);
    AxisGeometry axis = pooled != old.dims.end()
                            ? old.axes[pooled - old.dims.begin()]
                            : AxisGeometry{0, old.outputShape[dim]};
    if (!axis.padLow.is(0) || !axis.padHigh.is(0))
      return std::nullopt;
    axis.input = evaluator.getDim(pad.getSource(), dim);
    axis.padLow = evaluator.getInt(pad.getMixedLowPad()[dim]);
    axis.padHigh = evaluator.getInt(pad.getMixedHighPad()[dim]);
    if (pooled == old.dims.end() && axis.padLow.is(0) && axis.padHigh.is(0))
      continue;
    // Small pads promise an input, so they must not fill a window on their own.
    Bool hasInput =
        (axis.input > 0) | (axis.padLow + axis.padHigh < axis.getExtent());
    if ((min(axis.padLow, axis.padHigh) < 0).isTrue() ||
        (max(axis.padLow, axis.padHigh) > kMaxExtent).isTrue() ||
        (axis.hasBorder() && !axis.mayHaveEmptyWindows() && !hasInput.isTrue()))
      return std::nullopt;
    padded.dims.push_back(dim);
    padded.axes.push_back(axis);
  }
  return padded.dims.size() <= 8 ? std::optional(padded) : std::nullopt;
}

static bool seesPositions(ReduceWindowOp core) {
  return core.getIndices() || core.getBins() || !core.getTile().empty();
}

bool absorbPad(RewriterBase &rewriter, ReduceWindowOp core) {
  auto pad = core.getInput().getDefiningOp<tensor::PadOp>();
  Value scalar = pad ? pad.getConstantPaddingValue() : nullptr;
  if (!scalar || pad.getNofold() || seesPositions(core) || core.getOverhang() ||
      !core.getEpilogue().getArgument(1).use_empty())
    return false;
  Block &prologue = core.getPrologue().front();
  // The pad's value goes through the prologue even if no window reads it.
  if (llvm::any_of(prologue, [](Operation &op) { return mayTrapInRange(&op); }))
    return false;
  Attribute element = getConstant(getAsOpFoldResult(scalar));
  Attribute tap =
      element ? evaluate(prologue.getTerminator()->getOperand(0), &prologue,
                         {{prologue.getArgument(0), element}})
              : nullptr;
  // The core op does not keep the order between the padding and the other taps.
  auto number = dyn_cast_if_present<FloatAttr>(tap);
  if (core.getTies() && (!number || number.getValue().isZero()))
    return false;

  IRBuilder b(core.getLoc(), core);
  std::optional<Geometry> geometry = addPads(b, core, pad);
  if (!geometry)
    return false;
  core.setGeometry(*geometry);
  core.getPadValueMutable().clear();
  if (tap != getIdentity(core.getCombiner(), core.getAccumulatorType()))
    core.getPadValueMutable().assign(
        tap ? materialize(b, tap)
            : inlineRegion(b, core.getPrologue(),
                           element ? materialize(b, element) : scalar));
  setOperand(rewriter, core.getInputMutable(), pad.getSource());
  return true;
}

/// The permutation of the op that makes `tensor`, if that is a transpose.
static std::optional<SmallVector<int64_t>> matchTranspose(Value tensor) {
  if (auto transpose = tensor.getDefiningOp<linalg::TransposeOp>())
    return llvm::to_vector(transpose.getPermutation());
  auto generic = tensor.getDefiningOp<linalg::GenericOp>();
  return generic ? linalg::isaTransposeOpInterface(generic) : std::nullopt;
}

/// Dimension `i` of the input was dimension `permutation[i]`.
static Geometry permute(const Geometry &old, ArrayRef<int64_t> permutation) {
  Geometry geometry;
  for (auto [dim, before] :
       llvm::enumerate(invertPermutationVector(permutation)))
    if (const auto *pooled = llvm::find(old.dims, before);
        pooled != old.dims.end()) {
      geometry.dims.push_back(static_cast<int64_t>(dim));
      geometry.axes.push_back(old.axes[pooled - old.dims.begin()]);
    }
  return geometry;
}

/// Where the only user of `transposed` undoes `permutation`, gives its users
/// `source`.
static void cancelTransposes(RewriterBase &rewriter, Value transposed,
                             Value source, ArrayRef<int64_t> permutation) {
  Operation *user = transposed.hasOneUse() ? *transposed.user_begin() : nullptr;
  if (!user || user->getNumResults() != 1 ||
      user->getOperand(0) != transposed ||
      matchTranspose(user->getResult(0)) !=
          invertPermutationVector(permutation))
    return;
  IRBuilder b(user->getLoc(), user);
  user->getResult(0).replaceAllUsesWith(
      castArray(b, source, user->getResult(0).getType()));
  eraseIfDead(rewriter, user);
}

bool absorbTranspose(RewriterBase &rewriter, ReduceWindowOp core) {
  std::optional<SmallVector<int64_t>> permutation =
      matchTranspose(core.getInput());
  if (!permutation || core.getAccumulate() || seesPositions(core))
    return false;
  auto movedDims = llvm::map_to_vector(
      core.getDims(), [&](int64_t dim) { return (*permutation)[dim]; });
  if (core.getTies() && !llvm::is_sorted(movedDims))
    return false;

  IRBuilder b(core.getLoc(), core);
  Evaluator evaluator(core, &b);
  core.setGeometry(permute(core.getGeometry(evaluator), *permutation));
  for (PositionOp position : core.getEpilogue().getOps<PositionOp>())
    position.setDim((*permutation)[position.getDim()]);
  auto type = cast<ShapedType>(core.getResult(0).getType());
  Extents sizes = getSizes(b, core, core.getOutput());
  applyPermutationToVector(sizes, invertPermutationVector(*permutation));
  setDestination(rewriter, core, sizes, type.getElementType());
  setOperand(rewriter, core.getInputMutable(),
             core.getInput().getDefiningOp()->getOperand(0));

  Value transposed;
  wrapResult(core, [&](IRBuilder &after) {
    return transposed = castArray(
               after, createTranspose(after, core.getResult(0), *permutation),
               type);
  });
  cancelTransposes(rewriter, transposed, core.getResult(0), *permutation);
  return true;
}

} // namespace mlir::pool
