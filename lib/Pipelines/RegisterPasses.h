// The two halves of `registerPoolPasses`.

#ifndef POOL_LIB_PIPELINES_REGISTERPASSES_H
#define POOL_LIB_PIPELINES_REGISTERPASSES_H

namespace mlir::pool {

/// The passes and pipelines that users may rely on.
void registerPublicPasses();
/// The steps of the pipelines, which have names so that they can be tested and
/// debugged.
void registerInternalPasses();

} // namespace mlir::pool

#endif // POOL_LIB_PIPELINES_REGISTERPASSES_H
