// Stand-ins for the TOSA ops that MLIR 22 lacks. See StandInOps.h.

#ifndef POOL_TOSA_STAND_IN_OPS
#define POOL_TOSA_STAND_IN_OPS

include "mlir/Dialect/Tosa/IR/TosaOpBase.td"

class StandInOp<string mnemonic> : Op<Tosa_Dialect, mnemonic> {
  let cppNamespace = "::mlir::pool::stand_in";
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let extraClassDefinition = [{
    ::mlir::ParseResult $cppClass::parse(::mlir::OpAsmParser &parser,
                                         ::mlir::OperationState &) {
      return parser.emitError(parser.getNameLoc(), kNeedsMlir23);
    }
    void $cppClass::print(::mlir::OpAsmPrinter &printer) {
      printer.printGenericOp(*this, /*printOpName=*/false);
    }
    ::llvm::LogicalResult $cppClass::verify() { return emitOpError(kNeedsMlir23); }
  }];
}

def StandIn_MaxPool2dAdaptiveOp : StandInOp<"max_pool2d_adaptive"> {
  let arguments = (ins
    AnyTensor:$input, AnyType:$kernel, AnyType:$stride, AnyType:$pad,
    DefaultValuedAttr<Tosa_NanPropagationModeAttr,
                      "::mlir::tosa::NanPropagationMode::PROPAGATE">:$nan_mode
  );
  let results = (outs AnyTensor:$output);
}

def StandIn_AvgPool2dAdaptiveOp : StandInOp<"avg_pool2d_adaptive"> {
  let arguments = (ins
    AnyTensor:$input, AnyTensor:$input_zp, AnyTensor:$output_zp,
    AnyType:$kernel, AnyType:$stride, AnyType:$pad, TypeAttr:$acc_type
  );
  let results = (outs AnyTensor:$output);
}

def StandIn_AssertEqualShapeOp : StandInOp<"assert_equal_shape"> {
  let arguments = (ins AnyType:$input1, AnyType:$input2, BoolAttr:$allow_broadcast);
}

#endif // POOL_TOSA_STAND_IN_OPS
