#include "Reference/Interpreter/Program.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/IR/SpectralShapes.h"
#include "Dialect/Utils/Arrays.h"
#include "Program/EntryPoints/EntryPoints.h"
#include "Reference/Interpreter/Import.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::interpreter {

/// If `op` is a pool op, inserts before it the `pool.check`s for its
/// constraints in docs/spec.md. Front ops and spectral ops have no destination
/// operand to give the sizes of their results, so those sizes are recorded in
/// `state`.
static LogicalResult emitGeometryChecks(Operation *op, ModuleState &state) {
  IRBuilder b(op->getLoc(), op);
  Evaluator evaluator(op, &b);
  if (auto core = dyn_cast<CoreOpInterface>(op))
    return core.checkGeometry(evaluator);
  if (auto arithmetic = dyn_cast<ShapeArithmeticInterface>(op))
    return computeExtents(arithmetic, evaluator);

  FailureOr<Extents> sizes = failure();
  if (auto spectral = dyn_cast<SpectralOpInterface>(op))
    sizes = computeShape(spectral, evaluator);
  else if (!isa<FrontOpInterface>(op))
    return success();
  else if (auto geometry = emitGeometry(b, cast<FrontOpInterface>(op));
           succeeded(geometry))
    sizes = geometry->outputShape;
  if (succeeded(sizes))
    state.resultSizes[op] = getFoldResults(b, *sizes);
  return sizes;
}

FailureOr<std::unique_ptr<Program>>
Program::load(OwningOpRef<ModuleOp> module) {
  if (failed(importOps(*module)) || failed(verifyCallable(*module)))
    return failure();
  auto program = std::make_unique<Program>();
  program->functions = getPublicFunctions(*module);
  program->module = std::move(module);
  for (func::FuncOp function : program->functions) {
    WalkResult checked = function.walk([&](Operation *op) -> WalkResult {
      return emitGeometryChecks(op, program->state);
    });
    if (checked.wasInterrupted())
      return failure();
    FailureOr<FunctionCode> code =
        Translator::translate(function, program->state);
    if (failed(code))
      return failure();
    program->codes.push_back(std::move(*code));
  }
  return program;
}

View viewArray(const PoolArray &array, Type element) {
  ArrayRef<int64_t> sizes(array.sizes, array.rank);
  return View::getRowMajor(
      std::make_shared<Buffer>(element, View::countElements(sizes), array.data),
      sizes);
}

static Datum readArgument(const PoolArray &array, Type type) {
  if (isa<ShapeType>(type))
    return {{}, viewArray(array, IndexType::get(type.getContext()))};
  View view = viewArray(array, getElementTypeOrSelf(type));
  return isa<ShapedType>(type) ? Datum{{}, view} : Datum{view.load({}), {}};
}

llvm::Expected<Outcome> Program::run(size_t position,
                                     ArrayRef<PoolArray> arguments,
                                     const Options &options) const {
  func::FuncOp function = functions[position];
  Frame frame(codes[position]);
  frame.boundsFor = options.boundsFor;
  frame.skipsElements =
      options.onlySizes && !codes[position].sizesMayDependOnElements;

  Outcome outcome;
  Data inputs;
  for (auto [array, type] :
       llvm::zip_equal(arguments, function.getArgumentTypes())) {
    inputs.push_back(readArgument(array, type));
    outcome.arguments.push_back(inputs.back().view);
  }
  FailureOr<Data> results = frame.call(function.getBody(), inputs);
  if (failed(results))
    return llvm::createStringError(*frame.getError());

  for (auto [result, type] :
       llvm::zip_equal(*results, function.getResultTypes())) {
    if (!result.view.buffer) {
      FailureOr<View> box = frame.allocate(function, type, {});
      if (failed(box))
        return llvm::createStringError(*frame.getError());
      box->fill(result.scalar);
      result.view = *box;
    }
    outcome.results.push_back(result.view);
  }
  outcome.hasLostBounds = frame.hasLostBounds;
  return outcome;
}

} // namespace mlir::pool::interpreter
