// A function as the interpreter runs it, and the state of one call.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_FRAME_H
#define POOL_LIB_REFERENCE_INTERPRETER_FRAME_H

#include "Reference/Interpreter/View.h"
#include "mlir/IR/Operation.h"

#include <functional>

namespace mlir::pool::interpreter {

class Frame;

/// The target whose results get bounds. GPUs promise less accuracy.
enum class Device { Cpu, Gpu };

/// What an SSA value holds: by its type, a scalar or a view.
struct Datum {
  Scalar scalar;
  View view;
};
using Data = SmallVector<Datum, 2>;

/// The place of an SSA value in a frame.
using Slot = unsigned;
/// Runs one op. Which op it is was decided once, when the step was made.
using Step = std::function<void(Frame &)>;

struct BlockCode {
  SmallVector<Slot> arguments;
  /// For all ops but the terminator.
  std::vector<Step> steps;
  /// The terminator's operands.
  SmallVector<Slot> yielded;
};

struct FunctionCode {
  DenseMap<Value, Slot> slots;
  DenseMap<Block *, BlockCode> blocks;
  /// Whether an element of an array may decide the size of a result.
  bool sizesMayDependOnElements = false;
};

/// One call of a function. An op that fails calls `fail`, and returns. So must
/// every op around it.
class Frame {
public:
  explicit Frame(const FunctionCode &code)
      : code(code), data(code.slots.size()) {}

  Datum &operator[](Slot slot) { return data[slot]; }
  Datum &operator[](Value value) { return data[code.slots.at(value)]; }
  Data get(ValueRange values);
  void set(ValueRange values, ArrayRef<Datum> contents);
  const View &getView(Value value) { return (*this)[value].view; }

  /// An integer that decides a size, a place or a branch, taken as signed.
  int64_t getIndex(const Scalar &scalar);
  int64_t getIndex(OpFoldResult value);
  template <typename Values>
  Indices getIndices(const Values &values) {
    return llvm::map_to_vector<4>(
        values, [&](OpFoldResult value) { return getIndex(value); });
  }
  /// The integers in an array of rank 1.
  Indices getList(Value array);
  /// The sizes of `type`, with `dynamicSizes` for those that it leaves open.
  Indices getSizes(ShapedType type, ValueRange dynamicSizes);

  /// A new row-major array of zeros for `op`.
  FailureOr<View> allocate(Operation *op, Type element,
                           ArrayRef<int64_t> sizes);
  FailureOr<View> copy(Operation *op, const View &source);
  /// Gives `result` the contents of `view`: a memref shares them, and any other
  /// array gets a copy.
  void define(Value result, const View &view);
  /// Gives `result` a new array of `sizes`, which its op is about to fill.
  FailureOr<View> defineNew(Value result, ArrayRef<int64_t> sizes);
  /// Gives `result` a new array whose elements are undefined.
  void defineUnset(Value result, ArrayRef<int64_t> sizes);
  /// The array that an op in destination style writes for its operand `init`:
  /// the memref itself, or else a copy of the tensor, which is the op's result.
  FailureOr<View> defineOutput(OpOperand &init);
  /// Fails unless `sizes` agree with `expected`, in which some may be dynamic.
  LogicalResult checkSizes(Operation *op, ArrayRef<int64_t> sizes,
                           ArrayRef<int64_t> expected);

  const BlockCode &getCode(Block &block) const {
    return code.blocks.at(&block);
  }
  /// Runs all of a block but its terminator.
  LogicalResult run(const BlockCode &block);
  /// Follows the branches in `region`, and returns the operands of the
  /// terminator that leaves it.
  FailureOr<Data> call(Region &region, ArrayRef<Datum> arguments = {});

  /// Ends the call with the name and position of `op`, and `message`.
  void fail(Operation *op, const Twine &message);
  void fail(const Twine &message);
  const std::optional<std::string> &getError() const { return error; }

  /// If set, ops add to each scalar what else a right compiler for this device
  /// may give.
  std::optional<Device> boundsFor;
  /// Set once a value in doubt has decided a size, a place or a branch. From
  /// then on, no bound can be trusted.
  bool hasLostBounds = false;
  /// If only the sizes of the results are wanted, poolings and linalg ops leave
  /// their results unfilled.
  bool skipsElements = false;
  /// The globals that this call has used, by their address.
  DenseMap<void *, View> globals;

private:
  const FunctionCode &code;
  std::vector<Datum> data;
  std::optional<std::string> error;
};

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_FRAME_H
