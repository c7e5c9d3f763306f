#include "Codegen/GPU/Emit/Shader.h"

#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool::shader {

/// Every device takes this many workgroups on an axis, and loop iterations.
static constexpr int64_t kSafeCount = 65535;

static Type getWordsType(Builder &b, int64_t bytes) {
  return bytes <= 4 ? Type(b.getI32Type())
                    : VectorType::get(bytes / 4, b.getI32Type());
}

DeviceArray Shader::bind(Value memref, int64_t unit) {
  Type element = cast<MemRefType>(memref.getType()).getElementType();
  // On the host, an `index` has 64 bits.
  Type stored = element.isIndex() ? b.getI64Type() : element;
  auto type = MemRefType::get(ShapedType::kDynamic,
                              getWordsType(b, unit * getBytes(stored)));
  Value &view = views[{memref, type}];
  if (!view) {
    OpBuilder host(op);
    view = WordsOp::create(host, op.getLoc(), type, memref);
  }
  return {b, view, stored, unit};
}

DeviceArray Shader::allocate(Type element, int64_t count) {
  auto type = MemRefType::get(
      count, getWordsType(b, getBytes(element)), AffineMap(),
      b.getAttr<spirv::StorageClassAttr>(spirv::StorageClass::Workgroup));
  return {b, memref::AllocOp::create(b, type), element, 1};
}

/// Scalar code that came from an op's region may read the host's memrefs.
void Shader::lowerLoads() {
  op.walk([&](memref::DimOp size) {
    std::optional<int64_t> dim = size.getConstantIndex();
    if (!dim || op.getBody().isAncestor(size.getSource().getParentRegion()))
      return;
    b.setInsertionPoint(op);
    size.replaceAllUsesWith(
        Evaluator(size, &b).getDim(size.getSource(), *dim).get(b));
    size.erase();
  });
  op.walk([&](memref::LoadOp load) {
    Value array = load.getMemRef();
    if (array.getDefiningOp<WordsOp>() ||
        op.getBody().isAncestor(array.getParentRegion()))
      return;
    b.setInsertionPoint(op);
    Extents sizes = Evaluator(load, &b).getDims(array);
    b.setInsertionPoint(load);
    auto position = llvm::map_to_vector(
        load.getIndices(), [&](Value index) { return Int(b, index); });
    // A failed check of the position does not stop its thread.
    Int offset = max(min(linearize(position, sizes), product(sizes) - 1), 0);
    load.replaceAllUsesWith(bind(array).load(offset).front());
    load.erase();
  });
}

void Shader::passCapturesAsWords() {
  IRRewriter rewriter(b.getContext());
  (void)runRegionDCE(rewriter, op.getBody());
  auto sink = [&](function_ref<bool(Operation *)> predicate) {
    (void)sinkOperationsIntoLaunchOp(op, predicate);
  };
  auto getCaptures = [&] {
    SetVector<Value> captures;
    getUsedValuesDefinedAbove(op.getBody(), captures);
    return captures;
  };
  sink([](Operation *other) {
    return other->hasTrait<OpTrait::ConstantLike>();
  });
  // There are only 32 push constants.
  if (getCaptures().size() > 24)
    sink(isScalarComputation);

  for (Value capture : getCaptures()) {
    if (isa<MemRefType>(capture.getType()))
      continue;
    b.setInsertionPoint(op);
    Values words = toWords(b, capture);
    b.setInsertionPointToStart(&op.getBody().front());
    Value inside = fromWords(b, words, capture.getType());
    if (inside != capture)
      replaceAllUsesInRegionWith(capture, inside, op.getBody());
  }
}

bool Shader::isShort(Int loopSteps) {
  return (loopSteps <= kSafeCount).isTrue();
}

void Shader::checkLoopSteps(IRBuilder &b, Int loopSteps) {
  if (isShort(loopSteps))
    return;
  Int most(b, MaxLoopStepsOp::create(b));
  CheckOp::create(
      b, (loopSteps <= most).get(b),
      "a thread may need {} loop iterations, but the device stops after {}",
      ValueRange{loopSteps.getAs(b, b.getI64Type()),
                 most.getAs(b, b.getI64Type())});
}

void Shader::launch(IRBuilder &b, Int workgroups, int64_t threads,
                    Int loopSteps, function_ref<void(Shader &)> body) {
  if (workgroups.is(0))
    return;
  checkLoopSteps(b, loopSteps);
  Value one = Int(1).get(b);
  Int width = min(workgroups, kSafeCount);
  Int height = ceilDiv(workgroups, kSafeCount);
  auto op = gpu::LaunchOp::create(b, width.get(b), height.get(b), one,
                                  Int(threads).get(b), one, one);

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&op.getBody().front());
  Shader shader(b, op);
  shader.thread = {b, op.getThreadIds().x};
  shader.workgroup =
      Int(b, op.getBlockIds().x) +
      (height.is(1) ? 0 : Int(b, op.getBlockIds().y) * kSafeCount);
  when(b, Bool(height.is(1)) | (shader.workgroup < workgroups),
       [&] { body(shader); });
  gpu::TerminatorOp::create(b);
  shader.lowerLoads();
  shader.passCapturesAsWords();
}

void Shader::launchForEach(IRBuilder &b, Int count, int64_t threads,
                           Int loopSteps,
                           function_ref<void(Shader &, Int)> body) {
  launch(b, ceilDiv(count, threads), threads, loopSteps, [&](Shader &shader) {
    Int number = shader.workgroup * threads + shader.thread;
    when(b, number < count, [&] { body(shader, number); });
  });
}

Extents delinearize(Int number, ArrayRef<Int> sizes) {
  Extents position(sizes.size());
  for (size_t i : llvm::reverse(llvm::seq(sizes.size()))) {
    if (sizes[i].is(0) || sizes[i].is(1))
      continue;
    bool isOutermost =
        llvm::all_of(sizes.take_front(i), [](Int size) { return size.is(1); });
    position[i] = isOutermost ? number : number % sizes[i];
    number = number / sizes[i];
  }
  return position;
}

Int linearize(ArrayRef<Int> position, ArrayRef<Int> sizes) {
  Int number = 0;
  for (auto [index, size] : llvm::zip_equal(position, sizes))
    number = number * size + index;
  return number;
}

} // namespace mlir::pool::shader
