// RUN: pool-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

#input = affine_map<(w, k) -> (3 * k + w * 2)>
#window = affine_map<(w, k) -> (k)>
#output = affine_map<(w, k) -> (w)>
#pooling = {indexing_maps = [#input, #window, #output], iterator_types = ["parallel", "reduction"]}

// The script matches a generic, names it, converts it, and tiles the core op with upstream's op.
// CHECK-LABEL: @both
// CHECK: scf.for
// CHECK: pool.reduce_window <maxsi> {{.*}} outs(%{{.*}} : tensor<1x2x1xi32>)
func.func @both(%x: tensor<10xi32>, %w: tensor<2xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.generic #pooling ins(%x, %w : tensor<10xi32>, tensor<2xi32>) outs(%y : tensor<4xi32>) {
  ^bb0(%tap: i32, %unused: i32, %best: i32):
    %less = arith.cmpi slt, %tap, %best : i32
    %next = arith.select %less, %best, %tap : i32
    linalg.yield %next : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %generic = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %dims, %strides, %dilations = transform.pool.match %generic
        : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
    // expected-remark @below {{0 : i64}}
    transform.debug.emit_param_as_remark %dims : !transform.param<i64>
    // expected-remark @below {{2 : i64}}
    transform.debug.emit_param_as_remark %strides : !transform.param<i64>
    // expected-remark @below {{3 : i64}}
    transform.debug.emit_param_as_remark %dilations : !transform.param<i64>
    %named = transform.pool.specialize %generic : (!transform.any_op) -> !transform.op<"linalg.pooling_nwc_max">
    %core = transform.pool.convert %named : (!transform.op<"linalg.pooling_nwc_max">) -> !transform.any_op
    %tile, %loop = transform.structured.tile_using_for %core tile_sizes [0, 2]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A match that fails gives the reason.
func.func @product(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.matmul ins(%x, %x : tensor<4x4xf32>, tensor<4x4xf32>) outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{not a pooling: each step multiplies two inputs, as a convolution does}}
    %r:3 = transform.pool.match %op : (!transform.any_op) -> (!transform.any_param, !transform.any_param, !transform.any_param)
    transform.yield
  }
}

// -----

// A rewrite that does not apply leaves the op alone, and fails with the matcher's reason.
func.func @elementwise(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{cannot rewrite this op: its body does not combine the output with an input}}
  %r = linalg.exp ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %r = transform.pool.convert %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// `transform.pool.match` takes a handle to any op.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{not a pooling: it is not a linalg op}}
    %r:3 = transform.pool.match %root : (!transform.any_op) -> (!transform.any_param, !transform.any_param, !transform.any_param)
    transform.yield
  }
}
