// RUN: pool-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<2x8xf32>, %y: memref<2x4xf32>) {
  // expected-error @below {{[core-operands] expected only tensors or only memrefs}}
  pool.reduce_window <addf> ins(%x : tensor<2x8xf32>) outs(%y : memref<2x4xf32>)
      dims [1] window [2] strides [2] dilations [1] pads [0, 0]
  return
}

// -----

func.func @f(%x: memref<2x8xf32>, %y: memref<2x4xf32>) {
  // expected-error @below {{[core-dims] expected 1 to 8 increasing dimensions below 2, found [2]}}
  pool.reduce_window <addf> ins(%x : memref<2x8xf32>) outs(%y : memref<2x4xf32>)
      dims [2] bins
  return
}

// -----

func.func @f(%x: memref<2x8xf32>, %y: memref<2x4xf32>) {
  // expected-error @below {{[core-dims] expected bins, or a window, a stride, a dilation and two pads}}
  pool.reduce_window <addf> ins(%x : memref<2x8xf32>) outs(%y : memref<2x4xf32>)
      dims [1] window [2] strides [2] dilations [1] pads [0]
  return
}

// -----

func.func @f(%x: memref<2x8xf32>, %y: memref<2x5xf32>) {
  // expected-error @below {{[core-windows] expected at most 4 windows on spatial axis 0, found an output size of 5}}
  pool.reduce_window <addf> ins(%x : memref<2x8xf32>) outs(%y : memref<2x5xf32>)
      dims [1] window [2] strides [2] dilations [1] pads [0, 0]
  return
}

// -----

func.func @f(%x: memref<2x8xf32>, %y: memref<3x4xf32>) {
  // expected-error @below {{[core-shapes] expected the output's size 3 on dimension 0 of the other operands, found 2}}
  pool.reduce_window <addf> ins(%x : memref<2x8xf32>) outs(%y : memref<3x4xf32>)
      dims [1] window [2] strides [2] dilations [1] pads [0, 0]
  return
}

// -----

func.func @f(%x: memref<2x8xf32>, %y: memref<2x4xf32>, %i: memref<2x4xi64>) {
  // expected-error @below {{[core-indices] expected indices of type i64 or i32, on a minimum or maximum}}
  pool.reduce_window <addf> ins(%x : memref<2x8xf32>) outs(%y, %i : memref<2x4xf32>, memref<2x4xi64>)
      dims [1] window [2] strides [2] dilations [1] pads [0, 0]
  return
}

// -----

func.func @f(%x: memref<2x8xf32>, %y: memref<2x4xf32>) {
  // expected-error @below {{[core-types] expected a combiner for 'f32', found addi}}
  pool.reduce_window <addi> ins(%x : memref<2x8xf32>) outs(%y : memref<2x4xf32>)
      dims [1] window [2] strides [2] dilations [1] pads [0, 0]
  return
}

// -----

func.func @f(%x: memref<2x8xf32>, %y: memref<2x4xf64>) {
  // expected-error @below {{[core-types] expected output elements of type 'f32', found 'f64'}}
  pool.reduce_window <addf> ins(%x : memref<2x8xf32>) outs(%y : memref<2x4xf64>)
      dims [1] window [2] strides [2] dilations [1] pads [0, 0]
  return
}

// -----

func.func @f(%x: memref<2x8xf32>, %y: memref<2x4xf32>) {
  // expected-error @below {{[core-region] expected only elementwise ops on scalars in the epilogue, found 'memref.alloca'}}
  pool.reduce_window <addf> ins(%x : memref<2x8xf32>) outs(%y : memref<2x4xf32>)
      dims [1] bins epilogue {
      ^bb0(%sum: f32, %taps: index):
        %m = memref.alloca() : memref<f32>
        pool.yield %sum : f32
      }
  return
}

// -----

func.func @f(%x: memref<2x2x2xi64>) {
  // expected-error @below {{[core-dims] expected neighbouring dimensions below 3, found [0, 2]}}
  pool.scatter ins(%x, %x : memref<2x2x2xi64>, memref<2x2x2xi64>)
      outs(%x : memref<2x2x2xi64>) dims [0, 2]
  return
}

// -----

func.func @side_input_size(%x: memref<4x8xf32>, %scale: memref<2x1xf32>, %y: memref<4x2xf32>) {
  // expected-error @below {{[core-shapes] expected the input's size 4 or a static size of 1 on dimension 0 of a side input, found 2}}
  pool.reduce_window <addf> ins(%x, %scale : memref<4x8xf32>, memref<2x1xf32>) outs(%y : memref<4x2xf32>) dims [1] bins
  return
}

// -----

func.func @side_input_rank(%x: memref<4x8xf32>, %scale: memref<4xf32>, %y: memref<4x2xf32>) {
  // expected-error @below {{[core-shapes] expected side inputs of rank 2, found 'memref<4xf32>'}}
  pool.reduce_window <addf> ins(%x, %scale : memref<4x8xf32>, memref<4xf32>) outs(%y : memref<4x2xf32>) dims [1] bins
  return
}

// -----

func.func @no_input(%y: memref<4x2xf32>) {
  // expected-error @below {{[core-operands] expected an input in ins}}
  "pool.reduce_window"(%y) <{combiner = #pool.combiner<addf>, dims = array<i64: 1>, bins,
      operandSegmentSizes = array<i32: 0, 1, 0, 0, 0, 0, 0, 0>}> ({
    pool.yield %y : memref<4x2xf32>
  }, {
    pool.yield %y : memref<4x2xf32>
  }) : (memref<4x2xf32>) -> ()
  return
}

// -----

func.func @spread_windows_lists(%dy: memref<4xf32>, %dx: memref<8xf32>) {
  // expected-error @below {{[core-dims] expected a window, a stride, a dilation and two pads for each of 'dims'}}
  pool.spread_windows ins(%dy : memref<4xf32>) outs(%dx : memref<8xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0]
  return
}

// -----

func.func @gradient_window_shapes(%dy: tensor<4x1xf32>, %indices: tensor<4x1xi64>, %s: !pool.shape<1>) {
  // expected-error @below {{[shape-size] expected a kernel, a stride, a pad and perhaps a dilation for 1 axes in 'window'}}
  %dx = pool.max_pool_grad %dy, %indices, %s window(%s, %s, %s)
      : (tensor<4x1xf32>, tensor<4x1xi64>, !pool.shape<1>, !pool.shape<1>, !pool.shape<1>, !pool.shape<1>)
      -> tensor<?x1xf32>
  return
}
