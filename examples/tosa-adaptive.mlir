// Needs MLIR 23. The window is a quarter of the input's height and width, which are known only
// at run time.
func.func @quarters(%x: tensor<1x?x?x8xf32>) -> tensor<1x4x4x8xf32> {
  %height = tosa.dim %x {axis = 1 : i32} : (tensor<1x?x?x8xf32>) -> !tosa.shape<1>
  %width = tosa.dim %x {axis = 2 : i32} : (tensor<1x?x?x8xf32>) -> !tosa.shape<1>
  %size = tosa.concat_shape %height, %width : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %four = tosa.const_shape {values = dense<4> : tensor<2xindex>} : () -> !tosa.shape<2>
  %window = tosa.div_floor_shape %size, %four : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %pad = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %y = tosa.max_pool2d_adaptive %x, %window, %window, %pad
      : (tensor<1x?x?x8xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x4x4x8xf32>
  return %y : tensor<1x4x4x8xf32>
}
