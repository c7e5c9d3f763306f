// RUN: pool-opt %s --split-input-file --verify-diagnostics --pool-to-core

func.func @parts(%x: tensor<4x3xf32>) {
  // expected-error @+1 {{[complex] expected an input whose last dimension has the static size 2}}
  %y = pool.fft %x axes [0] : (tensor<4x3xf32>) -> tensor<4x3xf32>
  return
}

// -----

func.func @the_parts_are_no_axis(%x: tensor<4x2xf32>) {
  // expected-error @+1 {{[axes] expected distinct axes of at least 0 and below 1, found 1}}
  %y = pool.fft %x axes [1] : (tensor<4x2xf32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @repeated_axis(%x: tensor<4x4xf32>) {
  // expected-error @+1 {{[axes] expected distinct axes}}
  %y = pool.rfft %x axes [0, 0] : (tensor<4x4xf32>) -> tensor<3x4x2xf32>
  return
}

// -----

func.func @integers(%x: tensor<4xi32>) {
  // expected-error @+1 {{[element-type] expected elements of type f64, f32, f16 or bf16}}
  %y = pool.rfft %x axes [0] : (tensor<4xi32>) -> tensor<3x2xi32>
  return
}

// -----

func.func @one_sided(%x: tensor<8x6xf32>) {
  // expected-error @+1 {{[result-shape] expected size 5 on result dimension 0 (spatial axis 1), found 8}}
  %y = pool.rfft %x axes [1, 0] : (tensor<8x6xf32>) -> tensor<8x4x2xf32>
  return
}

// -----

func.func @empty_axis(%x: tensor<0x2xf32>) {
  // expected-error @+1 {{[input-size] expected an input size of at least 1 on axis 0, found 0}}
  %y = pool.fft %x axes [0] : (tensor<0x2xf32>) -> tensor<0x2xf32>
  return
}

// -----

func.func @long_axis(%x: tensor<281474976710657x2xf32>) {
  // expected-error @+1 {{[overflow] expected an input size of at most 2^48 on axis 0, found 281474976710657}}
  %y = pool.fft %x axes [0] : (tensor<281474976710657x2xf32>) -> tensor<?x2xf32>
  return
}

// -----

func.func @no_size(%x: tensor<4x2xf32>) {
  %size = pool.const_shape [0] : !pool.shape<1>
  // expected-error @+1 {{[output-size] expected an output size from 1 to 2^48, found 0}}
  %y = pool.irfft %x, %size axes [0] : (tensor<4x2xf32>, !pool.shape<1>) -> tensor<?xf32>
  return
}

// -----

func.func @dynamic_length(%x: tensor<4x?xf32>) {
  // expected-error @+1 {{[transform-length] expected lengths that are known at compile time, found a dynamic one on axis 1}}
  %y = pool.rfft %x axes [1] : (tensor<4x?xf32>) -> tensor<4x?x2xf32>
  return
}

// -----

func.func @dynamic_size(%x: tensor<8x3xf32>, %size: !pool.shape<1>) {
  // expected-error @+1 {{[transform-length] expected lengths that are known at compile time}}
  %y = pool.spectral_pool %x, %size : (tensor<8x3xf32>, !pool.shape<1>) -> tensor<?x3xf32>
  return
}

// -----

func.func @core(%x: tensor<8xf32>, %y: tensor<4x2xf32>) {
  // expected-error @+1 {{[core-shapes] expected the frequencies of a length of 8, found 4}}
  %0 = pool.fourier from_real ins(%x : tensor<8xf32>) outs(%y : tensor<4x2xf32>) dim 0 scale 1.0
      -> tensor<4x2xf32>
  return
}
