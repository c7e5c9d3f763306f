// Copies the schedules that a user has put on an op to the op that replaces it.

#ifndef POOL_LIB_DIALECT_IR_SCHEDULES_H
#define POOL_LIB_DIALECT_IR_SCHEDULES_H

#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

inline void copySchedules(Operation *from, Operation *to) {
  for (StringRef name : {kScheduleAttrName, kGpuScheduleAttrName})
    if (Attribute schedule = from->getDiscardableAttr(name))
      to->setDiscardableAttr(name, schedule);
}

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_IR_SCHEDULES_H
