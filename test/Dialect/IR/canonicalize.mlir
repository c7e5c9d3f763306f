// RUN: pool-opt %s --canonicalize --allow-unregistered-dialect | FileCheck %s

!s1 = !pool.shape<1>
!s2 = !pool.shape<2>
!s4 = !pool.shape<4>
!x = tensor<1x12x3xf32>

//===----------------------------------------------------------------------===//
// A window of one element is its input
//===----------------------------------------------------------------------===//

// CHECK-LABEL: @unit_window
// CHECK-NEXT: return %arg0, %arg0, %arg0, %arg1, %arg2 :
func.func @unit_window(%x: !x, %any: tensor<?x?x?xf32>, %i: tensor<1x12x3xi16>)
    -> (!x, !x, !x, tensor<?x?x?xf32>, tensor<1x12x3xi16>) {
  %one = pool.const_shape [1] : !s1
  %three = pool.const_shape [3] : !s1
  %all = pool.const_shape [12] : !s1
  %none = pool.const_shape [0, 0] : !s2
  %five = arith.constant 5 : i32
  %a = pool.max_pool %x, %one, %one, %none dilation %three : (!x, !s1, !s1, !s2, !s1) -> !x
  %b = pool.avg_pool %x, %one, %one, %none : (!x, !s1, !s1, !s2) -> !x
  %c = pool.avg_pool_to_size %x, %all : (!x, !s1) -> !x
  %d = pool.max_pool %any, %one, %one, %none
      : (tensor<?x?x?xf32>, !s1, !s1, !s2) -> tensor<?x?x?xf32>
  %e = pool.avg_pool %i, %one, %one, %none input_zp %five output_zp %five
      : (tensor<1x12x3xi16>, !s1, !s1, !s2, i32, i32) -> tensor<1x12x3xi16>
  return %a, %b, %c, %d, %e : !x, !x, !x, tensor<?x?x?xf32>, tensor<1x12x3xi16>
}

// Each of these has a kernel of 1, and still is no copy of its input.
// CHECK-LABEL: @unit_window_that_stays
func.func @unit_window_that_stays(%x: !x, %any: tensor<?x?x?xf32>, %i: tensor<1x12x3xi8>, %stride: !s1) {
  %one = pool.const_shape [1] : !s1
  %two = pool.const_shape [2] : !s1
  %none = pool.const_shape [0, 0] : !s2
  %low = pool.const_shape [1, 0] : !s2
  %high = pool.const_shape [0, 1] : !s2
  %five = arith.constant 5 : i32
  // CHECK: pool.max_pool {{.*}} -> tensor<1x6x3xf32>
  %strided = pool.max_pool %x, %one, %two, %none : (!x, !s1, !s1, !s2) -> tensor<1x6x3xf32>
  // CHECK-COUNT-2: pool.max_pool {{.*}} -> tensor<1x13x3xf32>
  %padded_low = pool.max_pool %x, %one, %one, %low allow_empty_windows : (!x, !s1, !s1, !s2) -> tensor<1x13x3xf32>
  %padded_high = pool.max_pool %x, %one, %one, %high allow_empty_windows : (!x, !s1, !s1, !s2) -> tensor<1x13x3xf32>
  // CHECK: pool.max_pool {{.*}}xi64>)
  %values, %indices = pool.max_pool %x, %one, %one, %none : (!x, !s1, !s1, !s2) -> (!x, tensor<1x12x3xi64>)
  // CHECK: pool.max_pool %arg0, %{{.*}}, %arg3,
  %unknown_stride = pool.max_pool %x, %one, %stride, %none : (!x, !s1, !s1, !s2) -> !x
  // The op checks at run time that its input has the sizes of its result.
  // CHECK: pool.max_pool %arg1
  %checked = pool.max_pool %any, %one, %one, %none : (tensor<?x?x?xf32>, !s1, !s1, !s2) -> !x
  // CHECK: pool.avg_pool {{.*}} divisor 2
  %halved = pool.avg_pool %x, %one, %one, %none divisor 2 : (!x, !s1, !s1, !s2) -> !x
  // CHECK: pool.avg_pool {{.*}} input_zp
  %shifted = pool.avg_pool %i, %one, %one, %none input_zp %five
      : (tensor<1x12x3xi8>, !s1, !s1, !s2, i32) -> tensor<1x12x3xi8>
  // CHECK: pool.lp_pool
  %absolute = pool.lp_pool %x, %one, %one, %none p(2.0) : (!x, !s1, !s1, !s2) -> !x
  "test.keep"(%strided, %padded_low, %padded_high, %indices, %unknown_stride, %checked, %halved, %shifted, %absolute)
      : (tensor<1x6x3xf32>, tensor<1x13x3xf32>, tensor<1x13x3xf32>, tensor<1x12x3xi64>, !x, !x, !x, tensor<1x12x3xi8>, !x) -> ()
  return
}

//===----------------------------------------------------------------------===//
// One window over the whole input is global pooling
//===----------------------------------------------------------------------===//

!y = tensor<1x1x3xf32>

// The options carry over, and so does a schedule.
// CHECK-LABEL: @global
// CHECK-DAG: %[[ONE:.*]] = pool.const_shape [1]
// CHECK-DAG: %[[NINE:.*]] = arith.constant 9 : i32
func.func @global(%x: !x, %first: tensor<1x3x12xf32>, %i: tensor<1x12x3xi8>) {
  %one = pool.const_shape [1] : !s1
  %five = pool.const_shape [5] : !s1
  %twelve = pool.const_shape [12] : !s1
  %fourteen = pool.const_shape [14] : !s1
  %none = pool.const_shape [0, 0] : !s2
  %both = pool.const_shape [1, 1] : !s2
  %nine = arith.constant 9 : i32
  // CHECK: pool.max_pool_to_size %arg1, %[[ONE]] channels_first ignore_nan {pool.schedule = {{.*}}xi64>)
  %a, %indices = pool.max_pool %first, %twelve, %one, %none channels_first ignore_nan
      {pool.schedule = #pool.cpu_schedule<strategy = direct>}
      : (tensor<1x3x12xf32>, !s1, !s1, !s2) -> (tensor<1x3x1xf32>, tensor<1x3x1xi64>)
  // CHECK: pool.avg_pool_to_size %arg2, %[[ONE]] output_zp %[[NINE]] :
  %b = pool.avg_pool %i, %twelve, %one, %none output_zp %nine
      : (tensor<1x12x3xi8>, !s1, !s1, !s2, i32) -> tensor<1x1x3xi8>
  // The padding is not counted.
  // CHECK: pool.avg_pool_to_size %arg0, %[[ONE]] acc_type f64
  %c = pool.avg_pool %x, %fourteen, %one, %both acc_type f64 : (!x, !s1, !s1, !s2) -> !y
  // What ceil mode adds is never counted.
  // CHECK: pool.avg_pool_to_size %arg0, %[[ONE]] :
  %d = pool.avg_pool %x, %fourteen, %five, %none ceil_mode count_include_pad : (!x, !s1, !s1, !s2) -> !y
  "test.keep"(%indices, %b, %c, %d) : (tensor<1x3x1xi64>, tensor<1x1x3xi8>, !y, !y) -> ()
  return
}

// Each of these has one output, and is no global pooling.
// CHECK-LABEL: @not_global
// CHECK-NOT: to_size
// CHECK: test.keep
func.func @not_global(%x: !x) {
  %two = pool.const_shape [2] : !s1
  %seven = pool.const_shape [7] : !s1
  %nine = pool.const_shape [9] : !s1
  %twelve = pool.const_shape [12] : !s1
  %fourteen = pool.const_shape [14] : !s1
  %none = pool.const_shape [0, 0] : !s2
  %low = pool.const_shape [1, 0] : !s2
  %high = pool.const_shape [0, 1] : !s2
  %both = pool.const_shape [1, 1] : !s2
  %misses_the_last = pool.max_pool %x, %twelve, %nine, %low : (!x, !s1, !s1, !s2) -> !y
  %misses_the_odd = pool.max_pool %x, %seven, %nine, %high dilation %two : (!x, !s1, !s1, !s2, !s1) -> !y
  %counts_padding = pool.avg_pool %x, %fourteen, %nine, %both count_include_pad : (!x, !s1, !s1, !s2) -> !y
  %has_a_divisor = pool.avg_pool %x, %twelve, %nine, %none divisor 5 : (!x, !s1, !s1, !s2) -> !y
  "test.keep"(%misses_the_last, %misses_the_odd, %counts_padding, %has_a_divisor) : (!y, !y, !y, !y) -> ()
  return
}

//===----------------------------------------------------------------------===//
// Bins of one size are a window
//===----------------------------------------------------------------------===//

// CHECK-LABEL: @even_bins
// CHECK-DAG: %[[SIZE:.*]] = pool.const_shape [3, 5]
// CHECK-DAG: %[[NONE:.*]] = pool.const_shape [0, 0, 0, 0]
// CHECK-DAG: %[[SEVEN:.*]] = arith.constant 7 : i32
// CHECK: pool.max_pool %arg0, %[[SIZE]], %[[SIZE]], %[[NONE]] : {{.*}}xi64>)
// CHECK: pool.avg_pool %arg0, %[[SIZE]], %[[SIZE]], %[[NONE]] input_zp %[[SEVEN]] :
func.func @even_bins(%x: tensor<1x12x5x3xui8>) -> (tensor<1x4x1x3xi64>, tensor<1x4x1x3xui8>) {
  %size = pool.const_shape [4, 1] : !s2
  %seven = arith.constant 7 : i32
  %a, %indices = pool.max_pool_to_size %x, %size
      : (tensor<1x12x5x3xui8>, !s2) -> (tensor<1x4x1x3xui8>, tensor<1x4x1x3xi64>)
  %b = pool.avg_pool_to_size %x, %size input_zp %seven
      : (tensor<1x12x5x3xui8>, !s2, i32) -> tensor<1x4x1x3xui8>
  return %indices, %b : tensor<1x4x1x3xi64>, tensor<1x4x1x3xui8>
}

// CHECK-LABEL: @bins_that_stay
// CHECK-COUNT-4: pool.avg_pool_to_size
func.func @bins_that_stay(%x: !x, %any: tensor<1x?x3xf32>, %wide: tensor<1x12x?x3xf32>) {
  %one = pool.const_shape [1] : !s1
  %four = pool.const_shape [4] : !s1
  %five = pool.const_shape [5] : !s1
  %four_by_one = pool.const_shape [4, 1] : !s2
  %uneven = pool.avg_pool_to_size %x, %five : (!x, !s1) -> tensor<1x5x3xf32>
  %unknown = pool.avg_pool_to_size %any, %four : (tensor<1x?x3xf32>, !s1) -> tensor<1x4x3xf32>
  %half_known = pool.avg_pool_to_size %wide, %four_by_one : (tensor<1x12x?x3xf32>, !s2) -> tensor<1x4x1x3xf32>
  %global = pool.avg_pool_to_size %x, %one : (!x, !s1) -> !y
  "test.keep"(%uneven, %unknown, %half_known, %global)
      : (tensor<1x5x3xf32>, tensor<1x4x3xf32>, tensor<1x4x1x3xf32>, !y) -> ()
  return
}

//===----------------------------------------------------------------------===//
// What nothing needs
//===----------------------------------------------------------------------===//

// CHECK-LABEL: @unused_indices
// CHECK: pool.max_pool %arg0, %arg1, %arg1, %arg2 ignore_nan : {{.*}} -> tensor<1x?x3xf32>
// CHECK: pool.max_pool_to_size %arg0, %arg1 : {{.*}} -> tensor<1x?x3xf32>
func.func @unused_indices(%x: !x, %size: !s1, %pad: !s2) -> (tensor<1x?x3xf32>, tensor<1x?x3xf32>) {
  %a, %i = pool.max_pool %x, %size, %size, %pad ignore_nan
      : (!x, !s1, !s1, !s2) -> (tensor<1x?x3xf32>, tensor<1x?x3xi64>)
  %b, %j = pool.max_pool_to_size %x, %size : (!x, !s1) -> (tensor<1x?x3xf32>, tensor<1x?x3xi64>)
  return %a, %b : tensor<1x?x3xf32>, tensor<1x?x3xf32>
}

// CHECK-LABEL: @checks
// CHECK-NOT: "holds"
// CHECK: pool.check %false, "fails"
// CHECK-NEXT: pool.check %arg0, "unknown"
func.func @checks(%unknown: i1) {
  %true = arith.constant true
  %false = arith.constant false
  pool.check %true, "holds"
  pool.check %false, "fails"
  pool.check %unknown, "unknown"
  return
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

// CHECK-LABEL: @shape_arithmetic
// CHECK-DAG: %[[ADD:.*]] = pool.const_shape [9, 12]
// CHECK-DAG: %[[SUB:.*]] = pool.const_shape [5, -4]
// CHECK-DAG: %[[MUL:.*]] = pool.const_shape [14, 32]
// CHECK-DAG: %[[FLOOR:.*]] = pool.const_shape [3, 0]
// CHECK-DAG: %[[CEIL:.*]] = pool.const_shape [4, 1]
// CHECK-DAG: %[[MOD:.*]] = pool.const_shape [1, 4]
// CHECK-DAG: %[[MIN:.*]] = pool.const_shape [2, 4]
// CHECK-DAG: %[[MAX:.*]] = pool.const_shape [7, 8]
// CHECK: return %[[ADD]], %[[SUB]], %[[MUL]], %[[FLOOR]], %[[CEIL]], %[[MOD]], %[[MIN]], %[[MAX]]
func.func @shape_arithmetic() -> (!s2, !s2, !s2, !s2, !s2, !s2, !s2, !s2) {
  %a = pool.const_shape [7, 4] : !s2
  %two = arith.constant 2 : index
  %eight = arith.constant 8 : index
  %b = pool.make_shape %two, %eight : !s2
  %0 = pool.add_shape %a, %b : !s2
  %1 = pool.sub_shape %a, %b : !s2
  %2 = pool.mul_shape %a, %b : !s2
  %3 = pool.div_floor_shape %a, %b : !s2
  %4 = pool.div_ceil_shape %a, %b : !s2
  %5 = pool.mod_shape %a, %b : !s2
  %6 = pool.min_shape %a, %b : !s2
  %7 = pool.max_shape %a, %b : !s2
  return %0, %1, %2, %3, %4, %5, %6, %7 : !s2, !s2, !s2, !s2, !s2, !s2, !s2, !s2
}

// CHECK-LABEL: @powers_and_logarithms
// CHECK-DAG: %[[POWER:.*]] = pool.const_shape [2, 8589934592]
// CHECK-DAG: %[[FLOOR:.*]] = pool.const_shape [0, 5]
// CHECK-DAG: %[[CEIL:.*]] = pool.const_shape [0, 6]
// CHECK: return %[[POWER]], %[[FLOOR]], %[[CEIL]]
func.func @powers_and_logarithms() -> (!s2, !s2, !s2) {
  %a = pool.const_shape [1, 33] : !s2
  %0 = pool.exp2_shape %a : !s2
  %1 = pool.log2_floor_shape %a : !s2
  %2 = pool.log2_ceil_shape %a : !s2
  return %0, %1, %2 : !s2, !s2, !s2
}

// CHECK-LABEL: @same_pad
// CHECK-DAG: %[[UPPER:.*]] = pool.const_shape [0, 1, 2, 2]
// CHECK-DAG: %[[LOWER:.*]] = pool.const_shape [1, 0, 2, 2]
// CHECK: return %[[UPPER]], %[[LOWER]]
func.func @same_pad() -> (!s4, !s4) {
  %size = pool.const_shape [112, 7] : !s2
  %kernel = pool.const_shape [3, 5] : !s2
  %stride = pool.const_shape [2, 1] : !s2
  %upper = pool.same_pad %size, %kernel, %stride : (!s2, !s2, !s2) -> !s4
  %lower = pool.same_pad %size, %kernel, %stride lower : (!s2, !s2, !s2) -> !s4
  return %upper, %lower : !s4, !s4
}

// CHECK-LABEL: @extent
// CHECK: return %arg1, %c4
func.func @extent(%rows: index, %columns: index) -> (index, index) {
  %made = pool.make_shape %rows, %columns : !s2
  %constant = pool.const_shape [7, 4] : !s2
  %a = pool.extent %made[1] : !s2
  %b = pool.extent %constant[1] : !s2
  return %a, %b : index, index
}
