// RUN: pool-opt %s | pool-opt | FileCheck %s
// RUN: pool-opt %s --mlir-print-op-generic | pool-opt | FileCheck %s
// RUN: pool-opt %s --emit-bytecode | pool-opt | FileCheck %s

!s1 = !pool.shape<1>
!s2 = !pool.shape<2>

// CHECK-LABEL: @shapes
func.func @shapes(%n: index, %s: !s1) -> (index, !s2) {
  // CHECK: pool.const_shape [3] : !pool.shape<1>
  %k = pool.const_shape [3] : !s1
  // CHECK: pool.make_shape %arg0 : !pool.shape<1>
  %size = pool.make_shape %n : !s1
  // CHECK: pool.div_ceil_shape %{{.*}}, %arg1 : !pool.shape<1>
  %half = pool.div_ceil_shape %size, %s : !s1
  // CHECK: pool.extent %{{.*}}[0] : !pool.shape<1>
  %e = pool.extent %half[0] : !s1
  // CHECK: pool.same_pad %{{.*}}, %{{.*}}, %arg1 dilation %arg1 lower :
  %pad = pool.same_pad %size, %k, %s dilation %s lower : (!s1, !s1, !s1, !s1) -> !s2
  return %e, %pad : index, !s2
}

// CHECK-LABEL: @front
func.func @front(%x: tensor<*xf32>, %q: tensor<*xui8>, %k: !s1, %p: !s2, %zp: i32) {
  // CHECK: pool.max_pool %arg0, %arg2, %arg2, %arg3 dilation %arg2 channels_first ceil_mode allow_empty_windows ignore_nan :
  %y, %i = pool.max_pool %x, %k, %k, %p dilation %k ignore_nan ceil_mode channels_first allow_empty_windows
      : (tensor<*xf32>, !s1, !s1, !s2, !s1) -> (tensor<*xf32>, tensor<*xi64>)
  // CHECK: pool.avg_pool %arg1, %arg2, %arg2, %arg3 output_zp %arg4 acc_type i32 count_include_pad divisor 3 :
  %a = pool.avg_pool %q, %k, %k, %p output_zp %zp count_include_pad divisor 3 acc_type i32
      : (tensor<*xui8>, !s1, !s1, !s2, i32) -> tensor<*xui8>
  // CHECK: pool.lp_pool %arg0, %arg2, %arg2, %arg3 p(2.500000e+00) :
  %l = pool.lp_pool %x, %k, %k, %p p(2.5) : (tensor<*xf32>, !s1, !s1, !s2) -> tensor<*xf32>
  // CHECK: pool.max_pool_to_size %arg0, %arg2 ignore_nan :
  %m = pool.max_pool_to_size %x, %k ignore_nan : (tensor<*xf32>, !s1) -> tensor<*xf32>
  // CHECK: pool.avg_pool_to_size %arg1, %arg2 input_zp %arg4 channels_first :
  %b = pool.avg_pool_to_size %q, %k input_zp %zp channels_first : (tensor<*xui8>, !s1, i32) -> tensor<*xui8>
  // CHECK: pool.max_unpool %{{.*}}, %{{.*}}, %arg2 channels_first :
  %u = pool.max_unpool %y, %i, %k channels_first : (tensor<*xf32>, tensor<*xi64>, !s1) -> tensor<*xf32>
  return
}

// CHECK-LABEL: @core
func.func @core(%x: memref<8xi8>, %y: memref<4xi32>, %t: tensor<9xf32>, %o: tensor<2xf32>,
                %i: tensor<2xi64>, %k: index, %pad: i32) {
  // CHECK: pool.reduce_window <addi> ins(%arg0 : memref<8xi8>) outs(%arg1 : memref<4xi32>) dims [0]
  // CHECK-SAME: window [%arg5] strides [2] dilations [1] pads [1, 0] pad_value(%arg6 : i32) overhang accumulate prologue {
  // CHECK: arith.extui
  // CHECK-NOT: epilogue
  pool.reduce_window <addi> ins(%x : memref<8xi8>) outs(%y : memref<4xi32>) dims [0]
      window [%k] strides [2] dilations [1] pads [1, 0] pad_value(%pad : i32) accumulate overhang
      prologue {
      ^bb0(%tap: i8):
        %wide = arith.extui %tap : i8 to i32
        pool.yield %wide : i32
      }
  // CHECK: dims [0] bins nsz {pool.schedule = #pool.cpu_schedule<strategy = reduce, along = columns, lanes = 4, tile = [1, 0, 0]>} ->
  %r:2 = pool.reduce_window <maxnumf> ins(%t : tensor<9xf32>) outs(%o, %i : tensor<2xf32>, tensor<2xi64>)
      dims [0] bins nsz
      {pool.schedule = #pool.cpu_schedule<strategy = reduce, along = columns, lanes = 4, tile = [1, 0, 0]>}
      -> tensor<2xf32>, tensor<2xi64>
  // CHECK: pool.scatter ins(%{{.*}} : tensor<2xf32>, tensor<2xi64>) outs(%arg2 : tensor<9xf32>) dims [0] -> tensor<9xf32>
  %s = pool.scatter ins(%r#0, %r#1 : tensor<2xf32>, tensor<2xi64>) outs(%t : tensor<9xf32>) dims [0] -> tensor<9xf32>
  return
}
