// The pool dialect and its type.

#ifndef POOL_BASE
#define POOL_BASE

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Pool_Dialect : Dialect {
  let name = "pool";
  let cppNamespace = "::mlir::pool";
  let summary = "Pooling with shape operands";
  let description = [{
    The front ops (`max_pool`, `avg_pool` and their kin) speak the language of
    the frameworks and take their windows as `!pool.shape` operands, constant or
    not. They all lower to the core op, `reduce_window`, which is what the back
    ends compile.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
    "::mlir::tensor::TensorDialect"
  ];
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

class Pool_Op<string mnemonic, list<Trait> traits = []>
    : Op<Pool_Dialect, mnemonic, traits>;

def Pool_Shape : TypeDef<Pool_Dialect, "Shape"> {
  let mnemonic = "shape";
  let summary = "a list of 1 to 64 signed 64-bit extents";
  let parameters = (ins "int64_t":$size);
  let assemblyFormat = "`<` $size `>`";
  let genVerifyDecl = 1;
}

#endif // POOL_BASE
