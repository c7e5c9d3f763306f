// Interprets constants and `memref.get_global`. Frame.h defines *step*, *slot*
// and *frame*.

#include "Reference/Interpreter/Translator.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"

#include <cstring>
#include <dlfcn.h>

namespace mlir::pool::interpreter {

static Scalar readNumber(Attribute attribute) {
  if (auto parts = dyn_cast<ArrayAttr>(attribute))
    return makeComplex(readNumber(parts[0]), readNumber(parts[1]));
  if (auto real = dyn_cast<FloatAttr>(attribute))
    return {real.getValue().bitcastToAPInt()};
  return {cast<IntegerAttr>(attribute).getValue()};
}

/// Copies the constant `elements` into `buffer`. Returns false if they cannot
/// be read, as when the data of a resource is missing.
static bool readElements(ElementsAttr elements, Buffer &buffer) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements)) {
    ArrayRef<char> bytes = resource.getData();
    if (bytes.size() !=
        size_t(buffer.size) * size_t(Buffer::getElementBytes(buffer.element)))
      return false;
    llvm::copy(bytes, buffer.getAddress(0));
    return true;
  }
  int64_t next = 0;
  // Read the elements as `APInt` or `APFloat` where possible. Reading them as
  // attributes would intern each one in the `MLIRContext`, which never frees
  // them.
  if (auto integers = elements.tryGetValues<APInt>())
    for (const APInt &value : *integers)
      buffer.store(next++, {value});
  else if (auto reals = elements.tryGetValues<APFloat>())
    for (const APFloat &value : *reals)
      buffer.store(next++, {value.bitcastToAPInt()});
  else if (auto others = elements.tryGetValues<Attribute>())
    for (Attribute value : *others)
      buffer.store(next++, readNumber(value));
  return next == buffer.size;
}

/// Allocates the array of a constant or a global, and fills it with `elements`,
/// or with zeros if that is null. If it cannot, it reports an error at `op`.
static FailureOr<View> makeConstantArray(Translator &translator, Operation *op,
                                         ShapedType type,
                                         ElementsAttr elements) {
  int64_t count = View::countElements(type.getShape());
  std::shared_ptr<Buffer> buffer =
      count < 0 ? nullptr : Buffer::allocate(type.getElementType(), count);
  if (buffer && (!elements || readElements(elements, *buffer)))
    return View::getRowMajor(buffer, type.getShape());
  translator.refuse(op, buffer ? "its elements are missing" : "out of memory");
  return failure();
}

static Step translateGlobal(Translator &translator, memref::GetGlobalOp op) {
  auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
      op, op.getNameAttr());
  MemRefType type = global.getType();
  void *address = nullptr;
  if (global.isExternal()) {
    address = dlsym(RTLD_DEFAULT, global.getName().str().c_str());
    if (!address)
      return translator.refuse(op, "the global '" + global.getName() +
                                       "' is used, but neither the module nor "
                                       "the process has it");
  } else {
    View &memory = translator.module.globals[global];
    if (!memory.buffer) {
      FailureOr<View> made = makeConstantArray(
          translator, op, type,
          dyn_cast<ElementsAttr>(global.getInitialValueAttr()));
      if (failed(made))
        return nullptr;
      memory = *made;
    }
    address = memory.buffer->getAddress(0);
  }
  // A global's memory lasts from call to call, but the error bounds of its
  // elements belong to one call. So each call wraps the memory in a `Buffer` of
  // its own.
  return [=, result = translator.getSlot(op)](Frame &frame) {
    View &view = frame.globals[address];
    if (!view.buffer)
      view = View::getRowMajor(std::make_shared<Buffer>(type.getElementType(),
                                                        type.getNumElements(),
                                                        address),
                               type.getShape());
    frame[result].view = view;
  };
}

Step translateConstant(Translator &translator, Operation *op) {
  if (auto use = dyn_cast<memref::GetGlobalOp>(op))
    return translateGlobal(translator, use);
  Attribute attribute;
  if (isa<index::SizeOfOp>(op))
    attribute = Builder(op).getIndexAttr(64);
  else if (!matchPattern(op, m_Constant(&attribute)))
    return nullptr;

  Value result = op->getResult(0);
  Slot slot = translator.getSlot(result);
  auto type = dyn_cast<ShapedType>(result.getType());
  Type element = type ? type.getElementType() : result.getType();
  Scalar scalar;
  if (isa<ub::PoisonAttr>(attribute) && isNumber(element) &&
      (!type || type.hasStaticShape())) {
    return [=](Frame &frame) {
      if (type)
        frame.defineUnset(result, type.getShape());
      else
        frame[slot].scalar = frame.getUndefined(element);
    };
  }
  if (auto splat = dyn_cast<SplatElementsAttr>(attribute)) {
    scalar = readNumber(splat.getSplatValue<Attribute>());
  } else if (isa<IntegerAttr, FloatAttr, ArrayAttr>(attribute)) {
    scalar = readNumber(attribute);
  } else if (auto elements = dyn_cast<ElementsAttr>(attribute)) {
    FailureOr<View> array = makeConstantArray(translator, op, type, elements);
    if (failed(array))
      return nullptr;
    return [slot, view = *array](Frame &frame) { frame[slot].view = view; };
  } else {
    return nullptr;
  }

  if (!type)
    return [=](Frame &frame) { frame[slot].scalar = scalar; };
  return [=](Frame &frame) {
    if (auto array = frame.defineNew(result, type.getShape()); succeeded(array))
      array->fill(scalar);
  };
}

} // namespace mlir::pool::interpreter
