// The verifiers of the `pool_onnx` ops check all that their lowerings rely on.

// RUN: pool-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{expected an input of rank 3 or more, found rank 2}}
  %0 = pool_onnx.global_max_pool %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3x4xf32>) {
  // expected-error @+1 {{expected a result that is compatible with 'tensor<2x3x1xf32>', found 'tensor<2x3x2xf32>'}}
  %0 = pool_onnx.global_avg_pool %x : (tensor<2x3x4xf32>) -> tensor<2x3x2xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3x4xf32>) {
  // expected-error @+1 {{expected a result that is compatible with 'tensor<2x3x1xf32>', found 'tensor<2x3x1xf16>'}}
  %0 = pool_onnx.global_lp_pool %x p(2.0) : (tensor<2x3x4xf32>) -> tensor<2x3x1xf16>
  return
}

// -----

func.func @f(%i: tensor<2xi64>, %x: tensor<1x1x4xf32>) {
  // expected-error @+1 {{expected indices of rank 3, found rank 1}}
  %0 = pool_onnx.tensor_indices %i, %x : (tensor<2xi64>, tensor<1x1x4xf32>) -> tensor<2xi64>
  return
}

// -----

func.func @f(%x: tensor<1x1x2xf32>, %i: tensor<1x1x2xi64>) {
  // expected-error @+1 {{expected a kernel size, a stride and two pads for each of 1 spatial axes}}
  %0 = pool_onnx.max_unpool %x, %i kernel [2] strides [2] pads [0]
      : (tensor<1x1x2xf32>, tensor<1x1x2xi64>) -> tensor<?x?x?xf32>
  return
}

// -----

func.func @f(%x: tensor<1x1x2xf32>, %i: tensor<1x1x2xi64>) {
  // expected-error @+1 {{expected result sizes of at least 0, found -5}}
  %0 = pool_onnx.max_unpool %x, %i kernel [2] strides [2] pads [4, 5]
      : (tensor<1x1x2xf32>, tensor<1x1x2xi64>) -> tensor<?x?x?xf32>
  return
}

// -----

func.func @f(%x: tensor<1x1x2xf32>, %i: tensor<1x1x3xi64>) {
  // expected-error @+1 {{expected indices of the input's shape}}
  %0 = pool_onnx.max_unpool %x, %i kernel [2] strides [2] pads [0, 0]
      : (tensor<1x1x2xf32>, tensor<1x1x3xi64>) -> tensor<?x?x?xf32>
  return
}

// -----

func.func @f(%x: tensor<1x1x2xf32>, %i: tensor<1x1x2xi64>, %s: tensor<2xi64>) {
  // expected-error @+1 {{expected an output_shape of 3 sizes}}
  %0 = pool_onnx.max_unpool %x, %i output_shape %s kernel [2] strides [2] pads [0, 0]
      : (tensor<1x1x2xf32>, tensor<1x1x2xi64>, tensor<2xi64>) -> tensor<?x?x?xf32>
  return
}

// -----

func.func @f(%x: tensor<1x1x4294967296x4294967296xf32>) {
  // expected-error @+1 {{expected a tensor of fewer than 2^63 elements}}
  %0 = pool_onnx.global_max_pool %x : (tensor<1x1x4294967296x4294967296xf32>) -> tensor<1x1x1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<1x1xf32>) {
  // expected-error @+1 {{expected increasing axes from 0 to 1}}
  %0 = pool_onnx.squeeze %x axes [1, 1] : (tensor<1x1xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<1x4xf32>) {
  // expected-error @+1 {{expected size 1 on axis 1, found 4}}
  %0 = pool_onnx.squeeze %x axes [1] : (tensor<1x4xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected increasing axes from 0 to 1}}
  %0 = pool_onnx.unsqueeze %x axes [2] : (tensor<4xf32>) -> tensor<4x1xf32>
  return
}
