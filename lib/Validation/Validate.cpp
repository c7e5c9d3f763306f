// Reports every way in which a module's pooling ops fall outside a TOSA target.
//
// A TOSA pooling is checked through the front op that it imports to, so the two
// cannot get different verdicts.

#include "pool/Dialect/Transforms/Passes.h"

#include "Conversion/TosaToPool/Poolings.h"
#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Transforms/InferShapes.h"
#include "Validation/TosaRules.h"
#include "mlir/Dialect/Tosa/IR/TargetEnv.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

#define GEN_PASS_DEF_VALIDATEPASS
#include "pool/Dialect/Transforms/Passes.h.inc"

/// Replaces `values` with the cases that `names` spell.
template <typename Enum>
static LogicalResult parseCases(Location location, StringRef what,
                                ArrayRef<std::string> names,
                                MutableArrayRef<Enum> values) {
  for (auto [name, value] : llvm::zip_equal(names, values)) {
    std::optional<Enum> parsed = tosa::symbolizeEnum<Enum>(name);
    if (!parsed)
      return emitError(location)
             << "TOSA has no " << what << " '" << name << "'";
    value = *parsed;
  }
  return success();
}

namespace {
struct Validate : impl::ValidatePassBase<Validate> {
  using Base::Base;

  /// The target for an op in a module that has `attached`, which may be null.
  FailureOr<tosa::TargetEnvAttr> getTarget(tosa::TargetEnvAttr attached);
  void report(Operation *op, const Twine &violation);
  DenseMap<Operation *, Operation *> importTosaPoolings(Operation *root);
  void runOnOperation() override;
};
} // namespace

FailureOr<tosa::TargetEnvAttr>
Validate::getTarget(tosa::TargetEnvAttr attached) {
  using namespace tosa;
  MLIRContext *context = &getContext();
  if (!attached)
    attached = TargetEnvAttr::get(context, SpecificationVersion::V_1_1_DRAFT,
                                  Level::eightK,
                                  {Profile::pro_int, Profile::pro_fp}, {});

  Location location = getOperation()->getLoc();
  SpecificationVersion version = attached.getSpecificationVersion();
  Level parsedLevel = attached.getLevel();
  SmallVector<Profile> parsedProfiles(profiles.size());
  SmallVector<Extension> parsedExtensions(extensions.size());
  if ((!specificationVersion.empty() &&
       failed(parseCases<SpecificationVersion>(
           location, "specification version", specificationVersion.getValue(),
           version))) ||
      (!level.empty() &&
       failed(parseCases<Level>(location, "level", level.getValue(),
                                parsedLevel))) ||
      failed(parseCases<Profile>(location, "profile", *profiles,
                                 parsedProfiles)) ||
      failed(parseCases<Extension>(location, "extension", *extensions,
                                   parsedExtensions)))
    return failure();
  return TargetEnvAttr::get(
      context, version, parsedLevel,
      profiles.empty() ? attached.getProfiles() : parsedProfiles,
      extensions.empty() ? attached.getExtensions() : parsedExtensions);
}

void Validate::report(Operation *op, const Twine &violation) {
  emitError(op->getLoc()) << "'" << op->getName() << "' op " << violation;
  signalPassFailure();
}

/// Puts a front op before each TOSA pooling, and returns the TOSA op of each.
/// It reports the poolings that have no front op.
DenseMap<Operation *, Operation *>
Validate::importTosaPoolings(Operation *root) {
  DenseMap<Operation *, Operation *> sources;
  root->walk([&](Operation *op) {
    if (!isTosaPooling(op))
      return;
    IRBuilder b(op->getLoc(), op);
    llvm::Expected<ImportedPooling> imported =
        importTosaPooling(b, op, /*mayWidenSum=*/true);
    if (imported) {
      sources[imported->front] = op;
      return;
    }
    std::string reason = toString(imported.takeError());
    Type element = getElementTypeOrSelf(op->getOperand(0));
    if (getTypeSupport(getStorageType(element)))
      report(op, "is invalid: " + reason);
    else
      report(op, llvm::formatv("[tosa-feature] TOSA has no pooling of {0}",
                               element));
  });
  return sources;
}

void Validate::runOnOperation() {
  markAllAnalysesPreserved();
  if (failed(getTarget(nullptr)))
    return signalPassFailure();

  // Folding shows which operands are constants, but must not change the module.
  OwningOpRef<Operation *> folded = getOperation()->clone();
  DenseMap<Operation *, Operation *> sources = importTosaPoolings(*folded);
  if (failed(inferShapes(*folded, /*refineFunctions=*/false)))
    signalPassFailure();

  tosa::TargetEnvAttr outer = tosa::lookupTargetEnv(getOperation());
  folded.get()->walk([&](Operation *op) {
    Operation *written = sources.lookup_or(op, op);
    auto reportOnOp = [&](const Twine &violation) {
      report(written, violation);
    };
    auto getOwnTarget = [&] {
      tosa::TargetEnvAttr inner = tosa::lookupTargetEnv(op);
      return *getTarget(inner ? inner : outer);
    };
    if (isa<CoreOpInterface>(op))
      reportOnOp("[tosa-feature] TOSA has no such op");
    if (isa<SpectralOpInterface, tosa::FFT2dOp, tosa::RFFT2dOp>(op))
      checkTosaTransform(op, getOwnTarget(), reportOnOp);
    auto front = dyn_cast<FrontOpInterface>(op);
    if (!front)
      return;
    Evaluator silent;
    FailureOr<Geometry> geometry = computeGeometry(front, silent);
    if (failed(geometry))
      return;
    checkTosaForm(front, *geometry, reportOnOp);
    // TOSA's own op only promises a result where the actual sum fits, but a
    // front op promises one for all values.
    if (auto average = dyn_cast<AvgPoolOp>(written);
        average &&
        mayOverflowI32(front, *geometry, readZeroPoint(average.getInputZp())))
      reportOnOp("[tosa-feature] TOSA has no accumulator wider than i32, which "
                 "this window needs");
    checkTosaTarget(front, written, *geometry, getOwnTarget(), reportOnOp);
  });
}

} // namespace mlir::pool
