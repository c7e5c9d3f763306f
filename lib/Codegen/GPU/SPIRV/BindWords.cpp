// The pass `--pool-bind-words`, which fits each `gpu.launch` to what a Vulkan
// shader can take from its host: buffers of words, and push constants.
// Where the target has narrow types, a single element of 8 or 16 bits is loaded
// and stored as it is.

#include "Codegen/GPU/SPIRV/Passes.h"

#include "Codegen/GPU/Emit/DeviceArray.h"
#include "Codegen/GPU/GpuTarget.h"
#include "Codegen/GPU/SPIRV/Bindings.h"
#include "Codegen/GPU/SPIRV/Captures.h"
#include "Codegen/GPU/SPIRV/WordArray.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include "pool/Dialect/IR/Pool.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::pool {
#define GEN_PASS_DEF_BINDWORDSPASS
#include "Codegen/GPU/SPIRV/Passes.h.inc"
} // namespace mlir::pool

namespace mlir::pool::shader {

namespace {
/// A load, a store or an atomic on a memref of rank 1.
struct Access {
  Operation *op;
  OpOperand *memref;
  Type element;
  /// The number of elements that it moves.
  int64_t unit;

  int64_t countBytes() const { return unit * getBytes(element); }
  bool isStore() const { return op->getNumResults() == 0; }
  bool isPartOfWord() const { return countBytes() < kWordBytes; }
  bool storesPartOfWord() const { return isStore() && isPartOfWord(); }
  bool isLoad() const { return isa<memref::LoadOp, vector::LoadOp>(op); }
};

/// The accesses of a kernel, by the memref that they go to.
using Accesses = llvm::MapVector<Value, SmallVector<Access>>;
} // namespace

static Accesses findAccesses(gpu::LaunchOp launch) {
  Accesses accesses;
  auto add = [&](OpOperand &memref, Value data) {
    accesses[memref.get()].push_back({memref.getOwner(), &memref,
                                      getElementTypeOrSelf(data),
                                      std::max<int64_t>(getLanes(data), 1)});
  };
  launch.walk([&](Operation *op) {
    if (isa<memref::LoadOp, vector::LoadOp>(op))
      add(op->getOpOperand(0), op->getResult(0));
    else if (isa<memref::StoreOp, vector::StoreOp, memref::AtomicRMWOp>(op))
      add(op->getOpOperand(1), op->getOperand(0));
  });
  return accesses;
}

/// Replaces `load` by its `elements`. No vector of a narrow type may remain, so
/// each `vector.extract` gets its element directly.
static void replaceLoad(IRBuilder &b, Operation *load, ValueRange elements) {
  IRRewriter rewriter(b.getContext());
  for (Operation *user : llvm::make_early_inc_range(load->getUsers()))
    if (auto lane = dyn_cast<vector::ExtractOp>(user);
        lane && !lane.hasDynamicPosition())
      rewriter.replaceOp(lane, elements[lane.getStaticPosition().front()]);
  if (!load->use_empty())
    load->getResult(0).replaceAllUsesWith(joinLanes(b, elements));
  load->erase();
}

/// Moves the `accesses` of one memref to the words that `getWords` gives for
/// the size of each.
static void moveToWords(IRBuilder &b, ArrayRef<Access> accesses,
                        function_ref<Value(int64_t)> getWords) {
  bool storesPartsOfWords =
      llvm::any_of(accesses, std::mem_fn(&Access::storesPartOfWord));
  for (const Access &access : accesses) {
    Value words = getWords(access.countBytes());
    if (isa<memref::AtomicRMWOp>(access.op)) {
      access.memref->set(words);
      continue;
    }
    b.setInsertionPoint(access.op);
    WordArray array(b, words, access.element, access.unit);
    Int offset(b, access.op->getOperands().back());
    if (access.isStore()) {
      array.store(splitLanes(b, access.op->getOperand(0)), offset);
      access.op->erase();
    } else {
      replaceLoad(b, access.op,
                  storesPartsOfWords ? array.loadWhileOthersStore(offset)
                                     : array.load(offset));
    }
  }
}

/// Moves `accesses` to `integers`, a memref of integers as wide as an element.
static void moveToNarrowIntegers(IRBuilder &b, ArrayRef<Access> accesses,
                                 Value integers) {
  for (const Access &access : accesses) {
    b.setInsertionPoint(access.op);
    Int offset(b, access.op->getOperands().back());
    auto indices = llvm::map_to_vector(
        llvm::seq(access.unit), [&](int64_t i) { return (offset + i).get(b); });
    if (access.isLoad()) {
      replaceLoad(b, access.op, llvm::map_to_vector(indices, [&](Value index) {
                    return bitcast(b,
                                   memref::LoadOp::create(b, integers, index),
                                   access.element);
                  }));
      continue;
    }
    for (auto [element, index] :
         llvm::zip_equal(splitLanes(b, access.op->getOperand(0)), indices))
      memref::StoreOp::create(
          b, bitcast(b, element, getElementTypeOrSelf(integers)), integers,
          index);
    access.op->erase();
  }
}

static Type getNarrowInteger(Builder &b, const Access &access) {
  return b.getIntegerType(8 * getBytes(access.element));
}

/// Moves to the front those `accesses` of a buffer that go through a binding of
/// narrow integers, and returns their number. A buffer that is written has only
/// one binding. If some of its stores fill words, those matter more than the
/// few others, which are at the ends of a range.
static size_t partitionNarrowAccesses(MutableArrayRef<Access> accesses) {
  if (!llvm::all_of(accesses, std::mem_fn(&Access::isLoad))) {
    auto suits = [](const Access &access) {
      return access.isLoad() || access.storesPartOfWord();
    };
    return llvm::all_of(accesses, suits) ? accesses.size() : 0;
  }
  auto isOneNarrowElement = [](const Access &access) {
    return access.isPartOfWord() && access.unit == 1;
  };
  return std::stable_partition(accesses.begin(), accesses.end(),
                               isOneNarrowElement) -
         accesses.begin();
}

/// Gives the buffer behind the flat view `memref` one binding for each size of
/// access. Does nothing for a memref that `--pool-to-gpu` did not make.
static void bindBuffer(IRBuilder &b, gpu::LaunchOp launch, Value memref,
                       MutableArrayRef<Access> accesses, bool mayBeNarrow) {
  if (auto cast = memref.getDefiningOp<UnrealizedConversionCastOp>())
    memref = cast->getOperand(0);
  auto flat = memref.getDefiningOp<memref::ReinterpretCastOp>();
  if (!flat)
    return;
  size_t narrow = mayBeNarrow ? partitionNarrowAccesses(accesses) : 0;
  if (narrow > 0) {
    b.setInsertionPoint(launch);
    auto type = MemRefType::get(ShapedType::kDynamic,
                                getNarrowInteger(b, accesses.front()));
    moveToNarrowIntegers(b, accesses.take_front(narrow),
                         WordsOp::create(b, type, flat.getSource()));
  }
  DenseMap<int64_t, Value> bindings;
  moveToWords(b, accesses.drop_front(narrow), [&](int64_t bytes) {
    Value &binding = bindings[std::max(bytes, kWordBytes)];
    if (!binding) {
      b.setInsertionPoint(launch);
      binding = bindWords(b, flat.getSource(), bytes);
    }
    return binding;
  });
}

/// Allocates the workgroup memory `memref` in the way that upstream's
/// conversion takes. It can have only one type, that of its narrowest access.
static void allocateWorkgroupMemory(IRBuilder &b, gpu::LaunchOp launch,
                                    Value memref, ArrayRef<Access> accesses,
                                    bool mayBeNarrow) {
  auto type = cast<MemRefType>(memref.getType());
  auto allocate = [&](int64_t count, Type slot) -> Value {
    b.setInsertionPointToStart(&launch.getBody().front());
    auto space =
        b.getAttr<spirv::StorageClassAttr>(spirv::StorageClass::Workgroup);
    return memref::AllocOp::create(
        b, MemRefType::get(count, slot, AffineMap(), space));
  };
  if (mayBeNarrow &&
      llvm::any_of(accesses, std::mem_fn(&Access::storesPartOfWord)))
    return moveToNarrowIntegers(
        b, accesses,
        allocate(type.getNumElements(), getNarrowInteger(b, accesses.front())));

  int64_t slotBytes = kVectorBytes;
  for (const Access &access : accesses)
    slotBytes = std::min(slotBytes, std::max(access.countBytes(), kWordBytes));
  int64_t bytes = type.getNumElements() * getBytes(type.getElementType());
  Value words = allocate(llvm::divideCeilSigned(bytes, slotBytes),
                         getWordsType(b, slotBytes));
  moveToWords(b, accesses, [&](int64_t) { return words; });
}

/// Replaces `launch` by one that declares no workgroup memory, unless some is
/// still in use.
static gpu::LaunchOp dropWorkgroupAttributions(IRBuilder &b,
                                               gpu::LaunchOp launch) {
  IRRewriter rewriter(b.getContext());
  (void)runRegionDCE(rewriter, launch.getBody());
  Block &body = launch.getBody().front();
  auto declared =
      body.getArguments().drop_front(gpu::LaunchOp::kNumConfigRegionAttributes);
  if (declared.empty() ||
      !llvm::all_of(declared, std::mem_fn(&Value::use_empty)))
    return launch;
  b.setInsertionPoint(launch);
  auto bare = gpu::LaunchOp::create(
      b, launch.getGridSizeX(), launch.getGridSizeY(), launch.getGridSizeZ(),
      launch.getBlockSizeX(), launch.getBlockSizeY(), launch.getBlockSizeZ());
  body.eraseArguments(gpu::LaunchOp::kNumConfigRegionAttributes,
                      declared.size());
  bare.getBody().takeBody(launch.getBody());
  launch.erase();
  return bare;
}

/// Finds a thread's number in its subgroup, and the subgroup's size, by adding
/// up a 1 from each thread. The built-in variables will not do: a driver may
/// run fewer threads than the size it reports, and number them with gaps.
static void countSubgroupThreads(IRBuilder &b, gpu::LaunchOp launch) {
  for (Operation *op : collectOps<gpu::LaneIdOp, gpu::SubgroupSizeOp>(launch)) {
    b.setInsertionPoint(op);
    Value one = createIntSplat(b, b.getI32Type(), 1);
    Value count = spirv::GroupNonUniformIAddOp::create(
        b, b.getI32Type(), spirv::Scope::Subgroup,
        isa<gpu::LaneIdOp>(op) ? spirv::GroupOperation::ExclusiveScan
                               : spirv::GroupOperation::Reduce,
        one, /*cluster_size=*/Value());
    op->getResult(0).replaceAllUsesWith(fromWords(b, count, b.getIndexType()));
    op->erase();
  }
}

/// A bound on the number of bindings that `all` take.
static int64_t countBindings(const Accesses &all) {
  DenseSet<std::pair<Value, int64_t>> bindings;
  for (auto &[memref, accesses] : all)
    if (!isa_and_present<gpu::AddressSpaceAttr>(
            cast<MemRefType>(memref.getType()).getMemorySpace()))
      for (const Access &access : accesses)
        bindings.insert({memref, access.countBytes()});
  return bindings.size();
}

static void fitLaunch(gpu::LaunchOp launch, int64_t maxBindings) {
  IRBuilder b(launch.getLoc(), launch);
  countSubgroupThreads(b, launch);
  Accesses all = findAccesses(launch);
  bool hasNarrowTypes = GpuTarget::lookUp(launch).hasNarrowTypes;
  // Only bindings of words can be merged to meet the limit. One more binding
  // may be needed for scalars.
  bool bindsNarrowTypes = hasNarrowTypes && countBindings(all) < maxBindings;
  for (auto &[memref, accesses] : all) {
    if (launch.getBody().isAncestor(memref.getParentRegion()))
      allocateWorkgroupMemory(b, launch, memref, accesses, hasNarrowTypes);
    else
      bindBuffer(b, launch, memref, accesses, bindsNarrowTypes);
  }
  launch = dropWorkgroupAttributions(b, launch);
  bindWrittenBuffersOnce(b, launch);
  sinkFloatArithmetic(launch);
  passCapturesAsWords(launch);
  fitKernelArguments(b, launch, maxBindings);
}

/// Names the kernels `kernel0`, `kernel1` and so on. Outlining would name them
/// after the user's function, whose name may not be valid in Metal source.
static void numberKernels(ModuleOp module) {
  int64_t number = 0;
  module.walk([&](gpu::LaunchOp launch) {
    auto name = FlatSymbolRefAttr::get(module.getContext(),
                                       "kernel" + std::to_string(number++));
    launch.setFunctionAttr(name);
    launch.setModuleAttr(name);
  });
}

namespace {
struct BindWords : impl::BindWordsPassBase<BindWords> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (maxBindings < kPortableBindings) {
      module.emitError("max-bindings must be at least ") << kPortableBindings;
      return signalPassFailure();
    }
    for (Operation *launch : collectOps<gpu::LaunchOp>(module))
      fitLaunch(cast<gpu::LaunchOp>(launch), maxBindings);
    numberKernels(module);
  }
};
} // namespace

} // namespace mlir::pool::shader
