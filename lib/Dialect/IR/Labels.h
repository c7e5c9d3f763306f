// The label of a violated constraint, as metadata on its diagnostic.
//
// docs/spec.md gives each constraint a label, which its message shows as
// "[label]". With the metadata, a diagnostic handler can tell which constraint
// failed without reading the message.

#ifndef POOL_LIB_DIALECT_IR_LABELS_H
#define POOL_LIB_DIALECT_IR_LABELS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"

namespace mlir::pool {

/// Records `label` on `diagnostic`, whose message must also show it.
inline void attachLabel(Diagnostic &diagnostic, StringRef label) {
  diagnostic.getMetadata().emplace_back(
      StringAttr::get(diagnostic.getLocation().getContext(), label));
}
inline InFlightDiagnostic attachLabel(InFlightDiagnostic &&diagnostic,
                                      StringRef label) {
  attachLabel(*diagnostic.getUnderlyingDiagnostic(), label);
  return std::move(diagnostic);
}

/// The label that `attachLabel` recorded, or an empty string.
inline StringRef getLabel(Diagnostic &diagnostic) {
  for (const DiagnosticArgument &entry : diagnostic.getMetadata())
    if (entry.getKind() ==
        DiagnosticArgument::DiagnosticArgumentKind::Attribute)
      if (auto label = dyn_cast<StringAttr>(entry.getAsAttribute()))
        return label;
  return "";
}

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_IR_LABELS_H
