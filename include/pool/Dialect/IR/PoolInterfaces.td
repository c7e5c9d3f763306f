// The interfaces that let passes treat all ops of a family alike.

#ifndef POOL_INTERFACES
#define POOL_INTERFACES

include "mlir/IR/OpBase.td"

class Pool_Interface<string name, list<Interface> bases = []>
    : OpInterface<name, bases> {
  let cppNamespace = "::mlir::pool";
}

def Pool_FrontOpInterface : Pool_Interface<"FrontOpInterface"> {
  let description = "An op that pools or unpools a tensor's spatial axes, or its gradient.";
  let methods = [
    InterfaceMethod<"The pooled tensor.",
      "::mlir::TypedValue<::mlir::TensorType>", "getInput">,
    InterfaceMethod<"Whether the channel axis precedes the spatial axes.",
      "bool", "getChannelsFirst">
  ];
}

def Pool_WindowOpInterface
    : Pool_Interface<"WindowOpInterface", [Pool_FrontOpInterface]> {
  let description = "A front op that slides a window of one size.";
  let methods = [
    InterfaceMethod<"The window's taps per axis.",
      "::mlir::TypedValue<::mlir::pool::ShapeType>", "getKernel">,
    InterfaceMethod<"The distance between windows per axis.",
      "::mlir::TypedValue<::mlir::pool::ShapeType>", "getStride">,
    InterfaceMethod<"The low and high pad of each axis in turn.",
      "::mlir::TypedValue<::mlir::pool::ShapeType>", "getPad">,
    InterfaceMethod<"The distance between taps per axis, or null for 1.",
      "::mlir::TypedValue<::mlir::pool::ShapeType>", "getDilation">,
    InterfaceMethod<"Whether the output size rounds up.",
      "bool", "getCeilMode">,
    InterfaceMethod<"Whether a pad may be as large as the window.",
      "bool", "getAllowEmptyWindows">
  ];
}

def Pool_IndexedOpInterface
    : Pool_Interface<"IndexedOpInterface", [Pool_FrontOpInterface]> {
  let description = "Internal. A front op that follows indices, not windows.";
  let methods = [
    InterfaceMethod<"Row-major positions in a plane.",
      "::mlir::TypedValue<::mlir::TensorType>", "getIndices">
  ];
}

def Pool_SpectralOpInterface : Pool_Interface<"SpectralOpInterface"> {
  let description = "Internal. A Fourier transform, or spectral pooling or its gradient.";
  let methods = [
    InterfaceMethod<"The transformed tensor.",
      "::mlir::TypedValue<::mlir::RankedTensorType>", "getInput">
  ];
}

def Pool_CoreOpInterface : Pool_Interface<"CoreOpInterface"> {
  let description = "Internal. An op that the back ends compile.";
  let methods = [
    InterfaceMethod<"Checks that the operands' sizes and the windows agree.",
      "::llvm::LogicalResult", "checkGeometry",
      (ins "::mlir::pool::Evaluator &":$evaluator)>
  ];
  let verify = "return ::mlir::pool::detail::verifyCoreOp($_op);";
}

def Pool_ScatterOpInterface : Pool_Interface<"ScatterOpInterface"> {
  let description = "Internal. A core op that sends each element to its index.";
  let methods = [
    InterfaceMethod<"The elements.", "::mlir::Value", "getInput">,
    InterfaceMethod<"Their positions in a plane.", "::mlir::Value", "getIndices">,
    InterfaceMethod<"The destination.", "::mlir::Value", "getOutput">,
    InterfaceMethod<"The dimensions of a plane.", "::llvm::ArrayRef<int64_t>", "getDims">
  ];
}

def Pool_ShapeArithmeticInterface : Pool_Interface<"ShapeArithmeticInterface"> {
  let description = "Internal. An op that computes a shape from other shapes.";
}

#endif // POOL_INTERFACES
