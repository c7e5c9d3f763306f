// What TOSA demands of a pooling, beyond the verifier.

#ifndef POOL_LIB_VALIDATION_TOSARULES_H
#define POOL_LIB_VALIDATION_TOSARULES_H

#include "mlir/Dialect/Tosa/IR/TargetEnv.h"
#include "pool/Dialect/IR/Int.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// A row of TOSA's table of supported types.
struct TypeSupport {
  tosa::Profile profile;
  std::optional<tosa::Extension> extension;
  SmallVector<Type, 2> accumulators;
};

std::optional<TypeSupport> getTypeSupport(Type type);

/// Whether the sum of a window of `op`, an average, is known to need more room
/// than TOSA's i32 has.
bool mayOverflowI32(FrontOpInterface op, const Geometry &geometry,
                    Int zeroPoint);

/// Gets the text of one violation.
using ReportViolation = function_ref<void(const Twine &)>;

/// Reports each feature of `op` that no version of TOSA has, and each rule on
/// sizes and zero points that it breaks. Only constants are checked.
void checkTosaForm(FrontOpInterface op, const Geometry &geometry,
                   ReportViolation report);

/// Reports what `op` needs and `target` lacks: a version, a profile, an
/// extension or a higher level. `written` is the TOSA op that `op` was imported
/// from, or else `op` itself.
void checkTosaTarget(FrontOpInterface op, Operation *written,
                     const Geometry &geometry, tosa::TargetEnvAttr target,
                     ReportViolation report);

/// Reports each way in which `op`, a spectral op of ours or of TOSA's, goes
/// beyond TOSA, or beyond `target`.
void checkTosaTransform(Operation *op, tosa::TargetEnvAttr target,
                        ReportViolation report);

/// Reports a target of version 1.0, for an op that needs a later one for
/// `feature`.
void requireVersion11(StringRef feature, tosa::TargetEnvAttr target,
                      ReportViolation report);

/// Reports what `support` needs for `element`, and `target` lacks.
void checkIsEnabled(const TypeSupport &support, Type element,
                    tosa::TargetEnvAttr target, ReportViolation report);

tosa::TosaLevel getLevel(tosa::TargetEnvAttr target);
/// Reports a tensor, which `role` names, that is unranked or too large.
void checkTensorLevel(Type type, StringRef role, const tosa::TosaLevel &level,
                      ReportViolation report);

} // namespace mlir::pool

#endif // POOL_LIB_VALIDATION_TOSARULES_H
