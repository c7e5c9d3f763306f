// A function in the form that the interpreter runs, and the state of one call.
//
// Before any call, each op is translated to a closure (a `Step`), and each SSA
// value is given a number (a `Slot`). A call runs the steps in order on a
// `Frame`, which holds the current value in each slot. A *doubt* is the error
// bound of a number, which Scalar.h defines.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_FRAME_H
#define POOL_LIB_REFERENCE_INTERPRETER_FRAME_H

#include "Reference/Interpreter/View.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/Operation.h"

#include <functional>

namespace mlir::pool::interpreter {

class Frame;

/// The kind of device whose results are being checked. A GPU gets wider error
/// bounds, because Vulkan promises less accuracy than a CPU does.
enum class Device { Cpu, Gpu };

/// The run-time value of an SSA value. A number uses only `scalar`. A tensor, a
/// memref, a vector or a shape uses only `view`.
struct Datum {
  Scalar scalar;
  View view;
};
using Data = SmallVector<Datum, 2>;

/// The number of an SSA value within its function. It indexes the values that a
/// `Frame` holds, which is faster than looking the `Value` up in a map.
using Slot = unsigned;
/// A closure that runs one op: it reads the operands from the frame, and writes
/// the results to it. It is built once, when the function is loaded, so that
/// running an op needs no dispatch on its kind.
using Step = std::function<void(Frame &)>;

/// One block of a function, translated for the interpreter.
struct BlockCode {
  SmallVector<Slot> arguments;
  /// One step for each op of the block in order, except for the terminator.
  std::vector<Step> steps;
  /// The slots of the terminator's operands, such as the values that a region
  /// yields.
  SmallVector<Slot> yielded;
};

/// A whole function, translated for the interpreter. All calls of the function
/// share it.
struct FunctionCode {
  DenseMap<Value, Slot> slots;
  DenseMap<Block *, BlockCode> blocks;
  /// Whether the size of a result may depend on the elements of an array. If it
  /// cannot, a call that wants only those sizes need not compute the elements.
  bool sizesMayDependOnElements = false;
};

/// The state of one call of a function: the current value of each SSA value,
/// and the error if there is one.
///
/// A step reports an error by calling `fail` and returning. The step of an op
/// with regions must then return too, as soon as its region has failed.
class Frame {
public:
  explicit Frame(const FunctionCode &code)
      : code(code), data(code.slots.size()) {}

  Datum &operator[](Slot slot) { return data[slot]; }
  Datum &operator[](Value value) { return data[code.slots.at(value)]; }
  Data get(ValueRange values);
  void set(ValueRange values, ArrayRef<Datum> contents);
  const View &getView(Value value) { return (*this)[value].view; }

  /// Reads `scalar` as a signed integer that will decide a size, an address or
  /// a branch. The interpreter follows only that one value, so this sets
  /// `hasLostBounds` if a correct compiler could compute another.
  int64_t getIndex(const Scalar &scalar);
  int64_t getIndex(OpFoldResult value);
  template <typename Values>
  Indices getIndices(const Values &values) {
    return llvm::map_to_vector<4>(
        values, [&](OpFoldResult value) { return getIndex(value); });
  }
  /// Reads the elements of a shape or of a 1-D integer array, each as
  /// `getIndex` does.
  Indices getList(Value array);
  /// Returns the shape of `type`, with the run-time values of `dynamicSizes` in
  /// place of its dynamic dimensions.
  Indices getSizes(ShapedType type, ValueRange dynamicSizes);

  /// Allocates a row-major array of zeros. If the sizes are invalid or the
  /// memory runs out, it fails the call with an error that points at `op`.
  FailureOr<View> allocate(Operation *op, Type element,
                           ArrayRef<int64_t> sizes);
  FailureOr<View> copy(Operation *op, const View &source);
  /// Sets the SSA value `result` to the array `view`. A memref aliases the
  /// elements of `view`, and a tensor or a vector gets a copy of them. Fails
  /// the call if the sizes do not fit the type of `result`.
  void define(Value result, const View &view);
  /// Sets the SSA value `result` to a new array of `sizes`, and returns that
  /// array for the caller to fill.
  FailureOr<View> defineNew(Value result, ArrayRef<int64_t> sizes);
  /// Sets the SSA value `result` to an uninitialized array, as `tensor.empty`
  /// makes. It holds zeros, but its error bounds accept any value.
  void defineUnset(Value result, ArrayRef<int64_t> sizes);
  /// A number that MLIR leaves undefined, such as poison. It is zero here, and
  /// a compiler may give any other value.
  Scalar getUndefined(Type type) const;
  /// Returns the array that a destination-style op writes for its operand
  /// `init`. A memref is written in place. A tensor is copied, and the copy
  /// becomes the op's result.
  FailureOr<View> defineOutput(OpOperand &init);
  /// Fails the call unless `sizes` equals `expected`, in which a dynamic size
  /// matches any size.
  LogicalResult checkSizes(Operation *op, ArrayRef<int64_t> sizes,
                           ArrayRef<int64_t> expected);

  const BlockCode &getCode(Block &block) const {
    return code.blocks.at(&block);
  }
  /// Runs the ops of `block` up to its terminator, and stops at the first that
  /// fails.
  LogicalResult run(const BlockCode &block);
  /// Runs `region` on `arguments`, following the branches between its blocks.
  /// Returns the operands of the terminator that leaves the region.
  FailureOr<Data> call(Region &region, ArrayRef<Datum> arguments = {});

  /// Records an error that ends the call: `message`, after the name and the
  /// source location of `op`. Only the first error of a call is kept.
  void fail(Operation *op, const Twine &message);
  void fail(const Twine &message);
  const std::optional<std::string> &getError() const { return error; }

  /// The device to compute error bounds for, or nothing if none are wanted. If
  /// it is set, each op gives its results a doubt, which holds every value that
  /// a correct compiler for that device may produce.
  std::optional<Device> boundsFor;
  /// Whether the error bounds have become unreliable. That happens when a
  /// number with several correct values decides something that the interpreter
  /// follows only one way, such as a size, a branch or the address of a store.
  /// A result outside its bound then does not count as wrong.
  bool hasLostBounds = false;
  /// Whether the costly ops, such as poolings and linalg ops, skip computing
  /// the elements of their results. It is set when the caller wants only the
  /// sizes of the results, and those depend on no element.
  bool skipsElements = false;
  /// A view of each `memref.global` that this call has used, by its address.
  /// All uses in a call share one view, and so share the doubts of its
  /// elements.
  DenseMap<void *, View> globals;

private:
  const FunctionCode &code;
  std::vector<Datum> data;
  std::optional<std::string> error;
};

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_FRAME_H
