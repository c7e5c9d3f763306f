// The ops that make, read and combine `!pool.shape` values.

#ifndef POOL_SHAPE_OPS
#define POOL_SHAPE_OPS

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "pool/Dialect/IR/PoolBase.td"
include "pool/Dialect/IR/PoolInterfaces.td"

class Pool_ShapeOp<string mnemonic, list<Trait> traits = []>
    : Pool_Op<mnemonic, traits> {
  let results = (outs Pool_Shape:$result);
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Pool_ConstShapeOp : Pool_ShapeOp<"const_shape", [ConstantLike, Pure]> {
  let summary = "A constant shape";
  let description = [{
    ```mlir
    %kernel = pool.const_shape [3, 3] : !pool.shape<2>
    ```
  }];
  let arguments = (ins DenseI64ArrayAttr:$values);
  let assemblyFormat = "$values attr-dict `:` qualified(type($result))";
  let builders = [OpBuilder<(ins "::llvm::ArrayRef<int64_t>":$values), [{
    build($_builder, $_state,
          ShapeType::get($_builder.getContext(), values.size()), values);
  }]>];
}

def Pool_MakeShapeOp : Pool_ShapeOp<"make_shape", [Pure]> {
  let summary = "A shape from `index` values";
  let description = [{
    ```mlir
    %kernel = pool.make_shape %height, %width : !pool.shape<2>
    ```
  }];
  let arguments = (ins Variadic<Index>:$extents);
  let assemblyFormat = "$extents attr-dict `:` qualified(type($result))";
}

def Pool_ExtentOp : Pool_Op<"extent", [Pure]> {
  let summary = "One extent of a shape";
  let description = [{
    ```mlir
    %width = pool.extent %kernel[1] : !pool.shape<2>
    ```
  }];
  let arguments = (ins Pool_Shape:$shape, I64Attr:$position);
  let results = (outs Index:$result);
  let assemblyFormat = [{
    $shape `[` $position `]` attr-dict `:` qualified(type($shape))
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

// These can fail at run time, so they are not speculatable.
class Pool_ShapeArithmeticOp<string mnemonic, list<Trait> traits = []>
    : Pool_ShapeOp<mnemonic, traits # [NoMemoryEffect,
        Pool_ShapeArithmeticInterface]>;

class Pool_ElementwiseShapeOp<string name>
    : Pool_ShapeArithmeticOp<name # "_shape", [SameOperandsAndResultType]> {
  let extraClassDefinition = [{
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor adaptor) {
      return detail::foldShapeArithmetic(*this, adaptor.getOperands());
    }
    ::llvm::LogicalResult $cppClass::verify() {
      return detail::verifyShapeArithmetic(*this);
    }
  }];
}

class Pool_UnaryShapeOp<string name, string formula>
    : Pool_ElementwiseShapeOp<name> {
  let summary = "`" # formula # "` for each extent";
  let description = "```mlir\n%b = pool." # name #
                    "_shape %a : !pool.shape<2>\n```";
  let arguments = (ins Pool_Shape:$input);
  let assemblyFormat = "$input attr-dict `:` qualified(type($result))";
}

class Pool_BinaryShapeOp<string name, string formula>
    : Pool_ElementwiseShapeOp<name> {
  let summary = "`" # formula # "` for each pair of extents";
  let description = "```mlir\n%c = pool." # name #
                    "_shape %a, %b : !pool.shape<2>\n```";
  let arguments = (ins Pool_Shape:$lhs, Pool_Shape:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` qualified(type($result))";
}

def Pool_AddShapeOp : Pool_BinaryShapeOp<"add", "lhs + rhs">;
def Pool_SubShapeOp : Pool_BinaryShapeOp<"sub", "lhs - rhs">;
def Pool_MulShapeOp : Pool_BinaryShapeOp<"mul", "lhs * rhs">;
def Pool_DivFloorShapeOp : Pool_BinaryShapeOp<"div_floor", "floor(lhs / rhs)">;
def Pool_DivCeilShapeOp : Pool_BinaryShapeOp<"div_ceil", "ceil(lhs / rhs)">;
def Pool_ModShapeOp : Pool_BinaryShapeOp<"mod", "lhs mod rhs">;
def Pool_MinShapeOp : Pool_BinaryShapeOp<"min", "min(lhs, rhs)">;
def Pool_MaxShapeOp : Pool_BinaryShapeOp<"max", "max(lhs, rhs)">;
def Pool_Exp2ShapeOp : Pool_UnaryShapeOp<"exp2", "2^input">;
def Pool_Log2FloorShapeOp : Pool_UnaryShapeOp<"log2_floor", "floor(log2(input))">;
def Pool_Log2CeilShapeOp : Pool_UnaryShapeOp<"log2_ceil", "ceil(log2(input))">;

def Pool_SamePadOp : Pool_ShapeArithmeticOp<"same_pad"> {
  let summary = "The pads that give an output of `ceil(size / stride)`";
  let description = [{
    `size` holds the input's spatial sizes. Where an axis needs an odd number of
    pad elements, the extra one goes last, or first with `lower`.

    ```mlir
    %pad = pool.same_pad %size, %kernel, %stride
        : (!pool.shape<2>, !pool.shape<2>, !pool.shape<2>) -> !pool.shape<4>
    ```
  }];
  let arguments = (ins
    Pool_Shape:$size, Pool_Shape:$kernel, Pool_Shape:$stride,
    Optional<Pool_Shape>:$dilation, UnitAttr:$lower
  );
  let assemblyFormat = [{
    $size `,` $kernel `,` $stride (`dilation` $dilation^)? (`lower` $lower^)?
    attr-dict `:` functional-type(operands, results)
  }];
}

#endif // POOL_SHAPE_OPS
