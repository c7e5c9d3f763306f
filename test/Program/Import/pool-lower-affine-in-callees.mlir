// RUN: pool-opt %s --pool-lower-affine-in-callees | FileCheck %s

// CHECK-LABEL: func.func private @callee
// CHECK-NOT: affine.apply
// CHECK: arith.addi
func.func private @callee(%x: index) -> index {
  %y = affine.apply affine_map<(x) -> (x + 1)>(%x)
  return %y : index
}

// CHECK-LABEL: func.func @caller
// CHECK: affine.apply
func.func @caller(%x: index) -> index {
  %y = affine.apply affine_map<(x) -> (x + 1)>(%x)
  %z = call @callee(%y) : (index) -> index
  return %z : index
}
