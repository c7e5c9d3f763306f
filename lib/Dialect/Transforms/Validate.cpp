// Reports every way in which a module's pooling ops fall outside a TOSA target.

#include "pool/Dialect/Transforms/Passes.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Transforms/InferShapes.h"
#include "Dialect/Transforms/TosaRules.h"
#include "mlir/Dialect/Tosa/IR/TargetEnv.h"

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
  void runOnOperation() override;
};
} // namespace

FailureOr<tosa::TargetEnvAttr>
Validate::getTarget(tosa::TargetEnvAttr attached) {
  using namespace tosa;
  MLIRContext *context = &getContext();
  if (!attached && specificationVersion.empty() && profiles.empty() &&
      extensions.empty())
    attached = TargetEnvAttr::get(context, SpecificationVersion::V_1_1_DRAFT,
                                  Level::eightK,
                                  {Profile::pro_int, Profile::pro_fp}, {});
  // These are the defaults of `--tosa-attach-target`.
  if (!attached)
    attached = TargetEnvAttr::get(context, SpecificationVersion::V_1_0,
                                  Level::eightK, {}, {});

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

void Validate::runOnOperation() {
  markAllAnalysesPreserved();
  if (failed(getTarget(nullptr)))
    return signalPassFailure();

  // Folding shows which operands are constants, but must not change the module.
  OwningOpRef<Operation *> folded = getOperation()->clone();
  if (failed(inferShapes(*folded, /*refineFunctions=*/false)))
    signalPassFailure();

  tosa::TargetEnvAttr outer = tosa::lookupTargetEnv(getOperation());
  folded.get()->walk([&](Operation *op) {
    auto report = [&](const Twine &violation) {
      emitError(op->getLoc()) << "'" << op->getName() << "' op " << violation;
      signalPassFailure();
    };
    if (isa<CoreOpInterface>(op))
      report("[tosa-feature] TOSA has no such op");
    auto getOwnTarget = [&] {
      tosa::TargetEnvAttr inner = tosa::lookupTargetEnv(op);
      return *getTarget(inner ? inner : outer);
    };
    if (auto spectral = dyn_cast<SpectralOpInterface>(op))
      checkTosaTransform(spectral, getOwnTarget(), report);
    auto front = dyn_cast<FrontOpInterface>(op);
    if (!front)
      return;
    Evaluator silent;
    FailureOr<Geometry> geometry = computeGeometry(front, silent);
    if (failed(geometry))
      return;
    checkTosaForm(front, *geometry, report);
    checkTosaTarget(front, *geometry, getOwnTarget(), report);
  });
}

} // namespace mlir::pool
