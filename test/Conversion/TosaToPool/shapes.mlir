// RUN: pool-opt %s --tosa-to-pool --split-input-file --verify-diagnostics | FileCheck %s

!s1 = !tosa.shape<1>
!s2 = !tosa.shape<2>
!s4 = !tosa.shape<4>

// Each shape op has its counterpart. A cast to `!pool.shape` gives way to the imported shape.
// CHECK-LABEL: @arithmetic(
// CHECK-NOT: tosa.
// CHECK: %[[DIM:.*]] = tensor.dim %arg0, %c1
// CHECK: %[[N:.*]] = pool.make_shape %[[DIM]] :
// CHECK: %[[THREE:.*]] = pool.const_shape [3] :
// CHECK: %[[A:.*]] = pool.add_shape %[[N]], %[[THREE]] :
// CHECK: %[[B:.*]] = pool.sub_shape %[[A]], %[[N]] :
// CHECK: %[[C:.*]] = pool.mul_shape %[[B]], %[[N]] :
// CHECK: %[[D:.*]] = pool.div_floor_shape %[[C]], %[[THREE]] :
// CHECK: %[[E:.*]] = pool.div_ceil_shape %[[D]], %[[THREE]] :
// CHECK: %[[F:.*]] = pool.mod_shape %[[E]], %[[THREE]] :
// CHECK: %[[G:.*]] = pool.min_shape %[[F]], %[[N]] :
// CHECK: %[[H:.*]] = pool.max_shape %[[G]], %[[THREE]] :
// CHECK: %[[I:.*]] = pool.exp2_shape %[[H]] :
// CHECK: %[[J:.*]] = pool.log2_floor_shape %[[I]] :
// CHECK: %[[K:.*]] = pool.log2_ceil_shape %[[J]] :
// CHECK-NEXT: return %[[K]]
func.func @arithmetic(%x: tensor<2x?xf32>) -> !pool.shape<1> {
  %n = tosa.dim %x {axis = 1 : i32} : (tensor<2x?xf32>) -> !s1
  %three = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !s1
  %a = tosa.add_shape %n, %three : (!s1, !s1) -> !s1
  %b = tosa.sub_shape %a, %n : (!s1, !s1) -> !s1
  %c = tosa.mul_shape %b, %n : (!s1, !s1) -> !s1
  %d = tosa.div_floor_shape %c, %three : (!s1, !s1) -> !s1
  %e = tosa.div_ceil_shape %d, %three : (!s1, !s1) -> !s1
  %f = tosa.mod_shape %e, %three : (!s1, !s1) -> !s1
  %g = tosa.min_shape %f, %n : (!s1, !s1) -> !s1
  %h = tosa.max_shape %g, %three : (!s1, !s1) -> !s1
  %i = tosa.exp2_shape %h : (!s1) -> !s1
  %j = tosa.log2_floor_shape %i : (!s1) -> !s1
  %k = tosa.log2_ceil_shape %j : (!s1) -> !s1
  %shape = builtin.unrealized_conversion_cast %k : !s1 to !pool.shape<1>
  return %shape : !pool.shape<1>
}

// CHECK-LABEL: @constant(
// CHECK-NEXT: %[[SHAPE:.*]] = pool.const_shape [5, 7]
// CHECK-NEXT: return %[[SHAPE]]
func.func @constant() -> !pool.shape<2> {
  %pair = tosa.const_shape {values = dense<[5, 7]> : tensor<2xindex>} : () -> !s2
  %shape = builtin.unrealized_conversion_cast %pair : !s2 to !pool.shape<2>
  return %shape : !pool.shape<2>
}

// Concatenations and slices only rearrange extents. Any other user outside TOSA gets a cast.
// CHECK-LABEL: @rearranged(
// CHECK: %[[DIM:.*]] = tensor.dim %arg0, %c1
// CHECK: %[[SHAPE:.*]] = pool.make_shape %c7, %[[DIM]] :
// CHECK-NEXT: %[[CAST:.*]] = builtin.unrealized_conversion_cast %[[SHAPE]]
// CHECK-NEXT: return %[[CAST]]
func.func @rearranged(%x: tensor<2x?xf32>) -> !s2 {
  %static = tosa.dim %x {axis = 0 : i32} : (tensor<2x?xf32>) -> !s1
  %dynamic = tosa.dim %x {axis = 1 : i32} : (tensor<2x?xf32>) -> !s1
  %pair = tosa.const_shape {values = dense<[5, 7]> : tensor<2xindex>} : () -> !s2
  %all = tosa.concat_shape %pair, %dynamic, %static : (!s2, !s1, !s1) -> !s4
  %start = "tosa.const"() {values = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %size = "tosa.const"() {values = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %part = tosa.slice_shape %all, %start, %size : (!s4, tensor<1xi32>, tensor<1xi32>) -> !s2
  return %part : !s2
}

// Upstream cannot lower these ops on a shape that is computed.
// CHECK-LABEL: @data_movement(
// CHECK: %[[SLICE:.*]] = tensor.extract_slice %arg0[0, 1] [%{{.*}}, 5] [1, 1]
// CHECK: %[[FLAT:.*]] = tensor.collapse_shape %[[SLICE]]
// CHECK: pool.check {{.*}} its sizes do not agree
// CHECK: tensor.expand_shape
// CHECK-NOT: = tosa.
// CHECK: return
func.func @data_movement(%x: tensor<?x6xf32>) -> tensor<?x?xf32> {
  %n = tosa.dim %x {axis = 0 : i32} : (tensor<?x6xf32>) -> !s1
  %rest = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !s1
  %shape = tosa.concat_shape %n, %rest : (!s1, !s1) -> !s2
  %start = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !s2
  %slice = tosa.slice %x, %start, %shape : (tensor<?x6xf32>, !s2, !s2) -> tensor<?x5xf32>
  %y = tosa.reshape %slice, %shape : (tensor<?x5xf32>, !s2) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// On a constant shape they are left for upstream. So is a shape that only such TOSA ops use.
// CHECK-LABEL: @left_for_upstream(
// CHECK-NOT: pool.
// CHECK: tosa.reshape
// CHECK: tosa.dim
// CHECK: tosa.tile
func.func @left_for_upstream(%x: tensor<?x2xf32>) -> tensor<?xf32> {
  %rest = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !s1
  %flat = tosa.reshape %x, %rest : (tensor<?x2xf32>, !s1) -> tensor<?xf32>
  %n = tosa.dim %x {axis = 0 : i32} : (tensor<?x2xf32>) -> !s1
  %y = tosa.tile %flat, %n : (tensor<?xf32>, !s1) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

!s1 = !tosa.shape<1>

func.func @run_time_start(%x: tensor<?xf32>, %start: tensor<1xi32>) -> tensor<?xf32> {
  %pair = tosa.const_shape {values = dense<[5, 7]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = "tosa.const"() {values = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %one = tosa.slice_shape %pair, %start, %size : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> !s1
  // expected-error @below {{cannot be imported: 'tosa.slice_shape' op does not start at a constant position}}
  %y = tosa.reshape %x, %one : (tensor<?xf32>, !s1) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func @two_open_sizes(%x: tensor<?xf32>) -> tensor<?x?xf32> {
  %rest = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !s1
  %shape = tosa.concat_shape %rest, %rest : (!s1, !s1) -> !tosa.shape<2>
  // expected-error @below {{cannot be imported: [overflow] expected extents from 0 to 2^48, found -1}}
  %y = tosa.reshape %x, %shape : (tensor<?xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

func.func @cycle(%x: tensor<?xf32>) {
  return
^never_reached:
  %a = tosa.add_shape %a, %a : (!s1, !s1) -> !s1
  // expected-error @below {{cannot be imported: 'tosa.add_shape' op depends on its own result}}
  %y = tosa.reshape %x, %a : (tensor<?xf32>, !s1) -> tensor<?xf32>
  return
}
