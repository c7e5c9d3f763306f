// RUN: pool-opt %s --pool-to-core | FileCheck %s

// The pass replaces each front op with a core op that writes to an empty tensor. The files beside
// this one have averages of integers, gradients, spectral ops and errors.

!s1 = !pool.shape<1>
!s2 = !pool.shape<2>
!s4 = !pool.shape<4>

// The layout becomes `dims`, and ceil mode becomes `overhang`. Constants need no checks.
// CHECK-LABEL: @maximum(
// CHECK-NOT: pool.check
// CHECK: pool.reduce_window <maximumf> ins(%arg0 {{.*}} dims [2, 3] window [3, 2] strides [2, 1] dilations [1, 3] pads [1, 0, 2, 3] overhang nsz ->
func.func @maximum(%x: tensor<?x4x9x7xf32>) -> tensor<?x4x5x9xf32> {
  %kernel = pool.const_shape [3, 2] : !s2
  %stride = pool.const_shape [2, 1] : !s2
  %pad = pool.const_shape [1, 0, 2, 3] : !s4
  %dilation = pool.const_shape [1, 3] : !s2
  %y = pool.max_pool %x, %kernel, %stride, %pad dilation %dilation channels_first ceil_mode
      : (tensor<?x4x9x7xf32>, !s2, !s2, !s4, !s2) -> tensor<?x4x5x9xf32>
  return %y : tensor<?x4x5x9xf32>
}

// The indices go to a second destination. A signless integer counts as signed.
// CHECK-LABEL: @indices(
// CHECK: pool.reduce_window <maxsi> {{.*}} outs(%{{.*}}, %{{.*}} : tensor<1x4x4xi8>, tensor<1x4x4xi64>) dims [1]
func.func @indices(%x: tensor<1x9x4xi8>) -> (tensor<1x4x4xi8>, tensor<1x4x4xi64>) {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y, %indices = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x9x4xi8>, !s1, !s1, !s2) -> (tensor<1x4x4xi8>, tensor<1x4x4xi64>)
  return %y, %indices : tensor<1x4x4xi8>, tensor<1x4x4xi64>
}

// The core op takes signless integers, so the signedness moves into the combiner.
// CHECK-LABEL: @unsigned(
// CHECK: %[[X:.*]] = tensor.bitcast %arg0 : tensor<1x9x4xui8> to tensor<1x9x4xi8>
// CHECK: %[[Y:.*]] = pool.reduce_window <maxui> ins(%[[X]]
// CHECK: tensor.bitcast %[[Y]] : tensor<1x4x4xi8> to tensor<1x4x4xui8>
func.func @unsigned(%x: tensor<1x9x4xui8>) -> tensor<1x4x4xui8> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x9x4xui8>, !s1, !s1, !s2) -> tensor<1x4x4xui8>
  return %y : tensor<1x4x4xui8>
}

// `ignore_nan` selects `maxnumf`.
// CHECK-LABEL: @ignoring_nan(
// CHECK: pool.reduce_window <maxnumf> {{.*}} nsz ->
func.func @ignoring_nan(%x: tensor<1x9x4xf32>) -> tensor<1x4x4xf32> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.max_pool %x, %kernel, %stride, %pad ignore_nan
      : (tensor<1x9x4xf32>, !s1, !s1, !s2) -> tensor<1x4x4xf32>
  return %y : tensor<1x4x4xf32>
}

// The identity of `maxnumf` is NaN, so a window without taps is set to -inf afterwards.
// CHECK-LABEL: @empty_windows(
// CHECK: pool.reduce_window <maxnumf> {{.*}} epilogue {
// CHECK-NEXT: ^bb0(%[[MAXIMUM:.*]]: f32, %[[TAPS:.*]]: index)
// CHECK-DAG: %[[LEAST:.*]] = arith.constant 0xFF800000
// CHECK-DAG: %[[EMPTY:.*]] = arith.cmpi eq, %[[TAPS]], %c0
// CHECK: arith.select %[[EMPTY]], %[[LEAST]], %[[MAXIMUM]]
func.func @empty_windows(%x: tensor<1x9x4xf32>) -> tensor<1x5x4xf32> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [3, 0] : !s2
  %y = pool.max_pool %x, %kernel, %stride, %pad allow_empty_windows ignore_nan
      : (tensor<1x9x4xf32>, !s1, !s1, !s2) -> tensor<1x5x4xf32>
  return %y : tensor<1x5x4xf32>
}

// An average widens narrow floats in the prologue, and divides by the number of taps in the
// epilogue.
// CHECK-LABEL: @average(
// CHECK: pool.reduce_window <addf> {{.*}} pads [1, 1] nsz prologue {
// CHECK: arith.extf %{{.*}} : f16 to f32
// CHECK: ^bb0(%[[SUM:.*]]: f32, %[[TAPS:.*]]: index)
// CHECK: %[[COUNT:.*]] = arith.index_cast %[[TAPS]] : index to i32
// CHECK: %[[DIVISOR:.*]] = arith.sitofp %[[COUNT]]
// CHECK: %[[MEAN:.*]] = arith.divf %[[SUM]], %[[DIVISOR]]
// CHECK: arith.truncf %[[MEAN]]
func.func @average(%x: tensor<1x9x4xf16>) -> tensor<1x5x4xf16> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [1, 1] : !s2
  %y = pool.avg_pool %x, %kernel, %stride, %pad
      : (tensor<1x9x4xf16>, !s1, !s1, !s2) -> tensor<1x5x4xf16>
  return %y : tensor<1x5x4xf16>
}

// With a pad value, the number of taps includes the padding.
// CHECK-LABEL: @counted_padding(
// CHECK: %[[ZERO:.*]] = arith.constant 0.0{{.*}} : f64
// CHECK: pads [1, 1] pad_value(%[[ZERO]] : f64)
// CHECK: arith.extf %{{.*}} : f32 to f64
func.func @counted_padding(%x: tensor<1x9x4xf32>) -> tensor<1x5x4xf32> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [1, 1] : !s2
  %y = pool.avg_pool %x, %kernel, %stride, %pad acc_type f64 count_include_pad
      : (tensor<1x9x4xf32>, !s1, !s1, !s2) -> tensor<1x5x4xf32>
  return %y : tensor<1x5x4xf32>
}

// A window without taps is divided by 1.
// CHECK-LABEL: @empty_average(
// CHECK: ^bb0(%{{.*}}: f32, %[[TAPS:.*]]: index)
// CHECK: arith.maxsi %[[TAPS]], %c1
func.func @empty_average(%x: tensor<1x9x4xf32>) -> tensor<1x5x4xf32> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [3, 0] : !s2
  %y = pool.avg_pool %x, %kernel, %stride, %pad allow_empty_windows
      : (tensor<1x9x4xf32>, !s1, !s1, !s2) -> tensor<1x5x4xf32>
  return %y : tensor<1x5x4xf32>
}

// A fixed divisor replaces the number of taps.
// CHECK-LABEL: @divisor(
// CHECK: %[[FIVE:.*]] = arith.constant 5 : i32
// CHECK: arith.sitofp %[[FIVE]]
func.func @divisor(%x: tensor<1x9x4xf32>) -> tensor<1x4x4xf32> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.avg_pool %x, %kernel, %stride, %pad divisor 5
      : (tensor<1x9x4xf32>, !s1, !s1, !s2) -> tensor<1x4x4xf32>
  return %y : tensor<1x4x4xf32>
}

// A divisor of 1 gives a plain sum.
// CHECK-LABEL: @sum(
// CHECK: pool.reduce_window <addf> {{.*}} nsz ->
func.func @sum(%x: tensor<1x9x4xf32>) -> tensor<1x4x4xf32> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.avg_pool %x, %kernel, %stride, %pad divisor 1
      : (tensor<1x9x4xf32>, !s1, !s1, !s2) -> tensor<1x4x4xf32>
  return %y : tensor<1x4x4xf32>
}

// An L2 norm squares in the prologue, and takes the root in the epilogue.
// CHECK-LABEL: @l2_norm(
// CHECK: %[[ABS:.*]] = math.absf %{{.*}} : f32
// CHECK: arith.mulf %[[ABS]], %[[ABS]]
// CHECK: epilogue {
// CHECK: math.sqrt
func.func @l2_norm(%x: tensor<1x9x4xf32>) -> tensor<1x4x4xf32> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.lp_pool %x, %kernel, %stride, %pad p(2.0)
      : (tensor<1x9x4xf32>, !s1, !s1, !s2) -> tensor<1x4x4xf32>
  return %y : tensor<1x4x4xf32>
}

// Higher powers are summed in f64. A whole exponent needs only multiplications.
// CHECK-LABEL: @l3_norm(
// CHECK: %[[ABS:.*]] = math.absf %{{.*}} : f64
// CHECK: %[[SQUARE:.*]] = arith.mulf %[[ABS]], %[[ABS]]
// CHECK: arith.mulf %[[SQUARE]], %[[ABS]]
// CHECK: %[[THIRD:.*]] = arith.constant 0.3333
// CHECK: math.powf %{{.*}}, %[[THIRD]]
func.func @l3_norm(%x: tensor<1x9x4xf32>) -> tensor<1x4x4xf32> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.lp_pool %x, %kernel, %stride, %pad p(3.0)
      : (tensor<1x9x4xf32>, !s1, !s1, !s2) -> tensor<1x4x4xf32>
  return %y : tensor<1x4x4xf32>
}

// An output size becomes `bins`.
// CHECK-LABEL: @maximum_to_size(
// CHECK: pool.reduce_window <maximumf> {{.*}} : tensor<1x4x4xf32>) dims [1] bins nsz ->
func.func @maximum_to_size(%x: tensor<1x9x4xf32>) -> tensor<1x4x4xf32> {
  %size = pool.const_shape [4] : !s1
  %y = pool.max_pool_to_size %x, %size
      : (tensor<1x9x4xf32>, !s1) -> tensor<1x4x4xf32>
  return %y : tensor<1x4x4xf32>
}

// Each bin is divided by its own size.
// CHECK-LABEL: @average_to_size(
// CHECK: pool.reduce_window <addf> {{.*}} dims [1] bins nsz epilogue {
// CHECK: arith.divf
func.func @average_to_size(%x: tensor<1x9x4xf32>) -> tensor<1x4x4xf32> {
  %size = pool.const_shape [4] : !s1
  %y = pool.avg_pool_to_size %x, %size
      : (tensor<1x9x4xf32>, !s1) -> tensor<1x4x4xf32>
  return %y : tensor<1x4x4xf32>
}

// An unpooling becomes a scatter. Before it, a pooling over all indices finds the worst one, to
// check it.
// CHECK-LABEL: @unpool(
// CHECK: pool.reduce_window <maxui> ins(%arg1 {{.*}} dims [0, 1, 2] window [1, 4, 4]
// CHECK: arith.addi %{{.*}}, %c1_i64
// CHECK: pool.check {{.*}} [index-range] expected indices from -1 to 8, found {}"({{.*}}) {on_elements}
// CHECK: pool.scatter ins(%arg0, %arg1 {{.*}} : tensor<1x9x4xf32>) dims [1]
func.func @unpool(%x: tensor<1x4x4xf32>, %indices: tensor<1x4x4xi64>) -> tensor<1x9x4xf32> {
  %size = pool.const_shape [9] : !s1
  %y = pool.max_unpool %x, %indices, %size
      : (tensor<1x4x4xf32>, tensor<1x4x4xi64>, !s1) -> tensor<1x9x4xf32>
  return %y : tensor<1x9x4xf32>
}

// A window that is known only at run time is checked there. The stride is checked before anything
// is divided by it.
// CHECK-LABEL: @run_time(
// CHECK: %[[STRIDE:.*]] = pool.extent %arg1[0]
// CHECK-NOT: arith.divui {{.*}}, %[[STRIDE]]
// CHECK: pool.check %{{.*}} [stride] expected a stride of at least 1 on spatial axis 0, found {}"
// CHECK: arith.divui {{.*}}, %[[STRIDE]]
// CHECK: pool.reduce_window <maximumf> {{.*}} strides [%[[STRIDE]]]
func.func @run_time(%x: tensor<9x4xf32>, %stride: !s1) -> tensor<?x4xf32> {
  %kernel = pool.const_shape [3] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<9x4xf32>, !s1, !s1, !s2) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// Shape arithmetic becomes `arith` on the extents.
// CHECK-LABEL: @shape_arithmetic(
// CHECK-DAG: %[[A:.*]] = pool.extent %arg0[0]
// CHECK-DAG: %[[B:.*]] = pool.extent %arg1[0]
// CHECK: pool.check {{.*}} [shape-division]
// CHECK: %[[QUOTIENT:.*]] = arith.divui %[[A]], %[[B]]
// CHECK: pool.make_shape %[[QUOTIENT]]
func.func @shape_arithmetic(%a: !s1, %b: !s1) -> !s1 {
  %quotient = pool.div_floor_shape %a, %b : !s1
  return %quotient : !s1
}

// The user's attributes move to the core op.
// CHECK-LABEL: @schedule(
// CHECK: pool.reduce_window {{.*}} {pool.schedule = #pool.cpu_schedule<strategy = direct>}
func.func @schedule(%x: tensor<1x9x4xf32>) -> tensor<1x4x4xf32> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.max_pool %x, %kernel, %stride, %pad {pool.schedule = #pool.cpu_schedule<strategy = direct>}
      : (tensor<1x9x4xf32>, !s1, !s1, !s2) -> tensor<1x4x4xf32>
  return %y : tensor<1x4x4xf32>
}
