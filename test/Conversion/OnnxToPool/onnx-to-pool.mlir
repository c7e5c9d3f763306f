// RUN: pool-opt %s --onnx-to-pool --split-input-file --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=pool_onnx.

// ONNX's indices count through the whole tensor, so each one gets the start of its plane added:
// (batch * 3 + channel) * 20. The -1 of an empty window stays.

// CHECK-LABEL: func @row_major_indices
// CHECK-DAG:     linalg.generic {{.*}} outs(%arg0 : tensor<2x3x2x2xi64>)
// CHECK-DAG:       %[[OWN:.*]] = arith.index_cast %out : i64 to index
// CHECK-DAG:       %[[BATCH:.*]] = linalg.index 0
// CHECK-DAG:       %[[CHANNEL:.*]] = linalg.index 1
// CHECK-DAG:       %[[FIRST:.*]] = arith.muli %[[BATCH]], %c3
// CHECK-DAG:       %[[PLANE:.*]] = arith.addi %[[FIRST]], %[[CHANNEL]]
// CHECK-DAG:       %[[START:.*]] = arith.muli %[[PLANE]], %c20
// CHECK-DAG:       %[[INDEX:.*]] = arith.addi %[[START]], %[[OWN]]
// CHECK-DAG:       %[[EMPTY:.*]] = arith.cmpi slt, %[[OWN]], %c0
// CHECK-DAG:       %[[CHOSEN:.*]] = arith.select %[[EMPTY]], %[[OWN]], %[[INDEX]]
// CHECK-DAG:       %[[WIDE:.*]] = arith.index_cast %[[CHOSEN]]
// CHECK:           linalg.yield %[[WIDE]]
func.func @row_major_indices(%i: tensor<2x3x2x2xi64>, %x: tensor<2x3x4x5xf32>) -> tensor<2x3x2x2xi64> {
  %0 = pool_onnx.tensor_indices %i, %x : (tensor<2x3x2x2xi64>, tensor<2x3x4x5xf32>) -> tensor<2x3x2x2xi64>
  return %0 : tensor<2x3x2x2xi64>
}

// -----

// In column-major order, the index becomes (plane * 5 + column) * 4 + row.

// CHECK-LABEL: func @column_major_indices
// CHECK-DAG:     %[[OWN:.*]] = arith.index_cast %out
// CHECK-DAG:     %[[CHANNEL:.*]] = linalg.index 1
// CHECK-DAG:     %[[PLANE:.*]] = arith.addi %{{.*}}, %[[CHANNEL]]
// CHECK-DAG:     %[[COLUMN:.*]] = arith.remui %[[OWN]], %c5
// CHECK-DAG:     %[[REST:.*]] = arith.divui %[[OWN]], %c5
// CHECK-DAG:     %[[ROW:.*]] = arith.remui %[[REST]], %c4
// CHECK-DAG:     %[[A:.*]] = arith.muli %[[PLANE]], %c5
// CHECK-DAG:     %[[B:.*]] = arith.addi %[[A]], %[[COLUMN]]
// CHECK-DAG:     %[[C:.*]] = arith.muli %[[B]], %c4
// CHECK-DAG:     %[[INDEX:.*]] = arith.addi %[[C]], %[[ROW]]
// CHECK:         arith.select %{{.*}}, %[[OWN]], %[[INDEX]]
func.func @column_major_indices(%i: tensor<2x3x2x2xi64>, %x: tensor<2x3x4x5xf32>) -> tensor<2x3x2x2xi64> {
  %0 = pool_onnx.tensor_indices %i, %x column_major
      : (tensor<2x3x2x2xi64>, tensor<2x3x4x5xf32>) -> tensor<2x3x2x2xi64>
  return %0 : tensor<2x3x2x2xi64>
}

// -----

// With empty planes every index is -1, and nothing may divide by their size.

// CHECK-LABEL: func @indices_of_empty_planes
// CHECK-NEXT:    return %arg0
func.func @indices_of_empty_planes(%i: tensor<1x1x2xi64>, %x: tensor<1x1x0xf32>) -> tensor<1x1x2xi64> {
  %0 = pool_onnx.tensor_indices %i, %x column_major : (tensor<1x1x2xi64>, tensor<1x1x0xf32>) -> tensor<1x1x2xi64>
  return %0 : tensor<1x1x2xi64>
}

// -----

// The whole tensor is unpooled as one plane. The result has (2 - 1) * 2 + 3 - 0 - 1 = 4 rows and
// (3 - 1) * 3 + 2 - 1 - 0 = 7 columns, since `pads` lists the low pads first.

// CHECK-LABEL: func @unpool
// CHECK-NOT:     cf.assert
// CHECK:         %[[X:.*]] = tensor.expand_shape {{.*}} tensor<12xf32> into tensor<1x12xf32>
// CHECK:         %[[I:.*]] = tensor.expand_shape {{.*}} tensor<12xi64> into tensor<1x12xi64>
// CHECK:         %[[SIZE:.*]] = pool.const_shape [56]
// CHECK:         pool.max_unpool %[[X]], %[[I]], %[[SIZE]] channels_first
// CHECK:         tensor.expand_shape {{.*}} tensor<56xf32> into tensor<1x2x4x7xf32>
func.func @unpool(%x: tensor<1x2x2x3xf32>, %i: tensor<1x2x2x3xi64>) -> tensor<1x2x4x7xf32> {
  %0 = pool_onnx.max_unpool %x, %i kernel [3, 2] strides [2, 3] pads [0, 1, 1, 0]
      : (tensor<1x2x2x3xf32>, tensor<1x2x2x3xi64>) -> tensor<1x2x4x7xf32>
  return %0 : tensor<1x2x4x7xf32>
}

// -----

// A front op takes no empty plane, so an empty input becomes zero planes of one element. The
// sizes 0 and `?` are never merged, since upstream cannot bufferize that.

// CHECK-LABEL: func @unpool_nothing
// CHECK-NOT:     tensor.collapse_shape
// CHECK:         pool.max_unpool {{.*}} (tensor<0x1xf32>, tensor<0x1xi64>, !pool.shape<1>) -> tensor<0x1xf32>
func.func @unpool_nothing(%x: tensor<0x?x2xf32>, %i: tensor<0x?x2xi64>) -> tensor<0x?x4xf32> {
  %0 = pool_onnx.max_unpool %x, %i kernel [2] strides [2] pads [0, 0]
      : (tensor<0x?x2xf32>, tensor<0x?x2xi64>) -> tensor<0x?x4xf32>
  return %0 : tensor<0x?x4xf32>
}

// -----

// Dynamic sizes of the indices are checked, and the sizes of the result are read at run time.

// CHECK-LABEL: func @unpool_to_shape
// CHECK-DAG:     %[[N:.*]] = tensor.dim %arg0
// CHECK-DAG:     %[[M:.*]] = tensor.dim %arg1
// CHECK:         %[[SAME:.*]] = arith.cmpi eq, %[[N]], %[[M]]
// CHECK:         cf.assert %[[SAME]], "[indices-shape] expected indices of the input's shape"
// CHECK-DAG:     %[[E0:.*]] = tensor.extract %arg2[%c0
// CHECK-DAG:     %[[E1:.*]] = tensor.extract %arg2[%c1
// CHECK-DAG:     %[[E2:.*]] = tensor.extract %arg2[%c2
// CHECK-DAG:     %[[PLANES:.*]] = arith.minsi %[[N]], %c1
// CHECK:         tensor.expand_shape {{.*}} output_shape [%[[PLANES]], %{{.*}}] : tensor<?xf32>
// CHECK-DAG:     %[[S0:.*]] = arith.index_cast %[[E0]]
// CHECK-DAG:     %[[S1:.*]] = arith.index_cast %[[E1]]
// CHECK-DAG:     %[[S2:.*]] = arith.index_cast %[[E2]]
// CHECK:         pool.max_unpool
// CHECK:         tensor.expand_shape {{.*}} output_shape [%[[S0]], %[[S1]], %[[S2]]]
func.func @unpool_to_shape(%x: tensor<1x1x?xf32>, %i: tensor<1x1x?xi64>, %s: tensor<3xi64>) -> tensor<?x?x?xf32> {
  %0 = pool_onnx.max_unpool %x, %i output_shape %s kernel [2] strides [2] pads [0, 0]
      : (tensor<1x1x?xf32>, tensor<1x1x?xi64>, tensor<3xi64>) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}

// -----

// Global pooling merges the spatial axes, pools the one that is left, and splits it again.

// CHECK-LABEL: func @global_max
// CHECK:         %[[FLAT:.*]] = tensor.collapse_shape %arg0 {{\[}}[0], [1], [2, 3, 4, 5]]
// CHECK:         %[[ONE:.*]] = pool.const_shape [1]
// CHECK:         %[[Y:.*]] = pool.max_pool_to_size %[[FLAT]], %[[ONE]] channels_first
// CHECK:         tensor.expand_shape %[[Y]] {{.*}} into tensor<?x3x1x1x1x1xf32>
func.func @global_max(%x: tensor<?x3x2x2x2x2xf32>) -> tensor<?x3x1x1x1x1xf32> {
  %0 = pool_onnx.global_max_pool %x : (tensor<?x3x2x2x2x2xf32>) -> tensor<?x3x1x1x1x1xf32>
  return %0 : tensor<?x3x1x1x1x1xf32>
}

// One spatial axis needs no reshape.

// CHECK-LABEL: func @global_average
// CHECK-NEXT:    %[[ONE:.*]] = pool.const_shape [1]
// CHECK-NEXT:    %[[Y:.*]] = pool.avg_pool_to_size %arg0, %[[ONE]] channels_first
// CHECK-NEXT:    return %[[Y]]
func.func @global_average(%x: tensor<2x3x7xf32>) -> tensor<2x3x1xf32> {
  %0 = pool_onnx.global_avg_pool %x : (tensor<2x3x7xf32>) -> tensor<2x3x1xf32>
  return %0 : tensor<2x3x1xf32>
}

// The Lp norm takes one window as long as the merged axis.

// CHECK-LABEL: func @global_norm
// CHECK:         %[[FLAT:.*]] = tensor.collapse_shape
// CHECK:         %[[LENGTH:.*]] = tensor.dim %[[FLAT]], %c2
// CHECK:         %[[KERNEL:.*]] = pool.make_shape %[[LENGTH]]
// CHECK-DAG:     %[[STRIDE:.*]] = pool.const_shape [1]
// CHECK-DAG:     %[[PAD:.*]] = pool.const_shape [0, 0]
// CHECK:         pool.lp_pool %[[FLAT]], %[[KERNEL]], %[[STRIDE]], %[[PAD]] p(3.0{{.*}}) channels_first :
func.func @global_norm(%x: tensor<2x3x?x5xf32>) -> tensor<2x3x1x1xf32> {
  %0 = pool_onnx.global_lp_pool %x p(3.0) : (tensor<2x3x?x5xf32>) -> tensor<2x3x1x1xf32>
  return %0 : tensor<2x3x1x1xf32>
}

// -----

// A dynamic size is cast to 1, which a later pass checks. Each unit axis joins its neighbour.

// CHECK-LABEL: func @squeeze
// CHECK:         %[[X:.*]] = tensor.cast %arg0 : tensor<1x4x?x5xf32> to tensor<1x4x1x5xf32>
// CHECK:         tensor.collapse_shape %[[X]] {{\[}}[0, 1, 2], [3]]
func.func @squeeze(%x: tensor<1x4x?x5xf32>) -> tensor<4x5xf32> {
  %0 = pool_onnx.squeeze %x axes [0, 2] : (tensor<1x4x?x5xf32>) -> tensor<4x5xf32>
  return %0 : tensor<4x5xf32>
}

// CHECK-LABEL: func @unsqueeze
// CHECK:         %[[N:.*]] = tensor.dim %arg0, %c0
// CHECK:         tensor.expand_shape %arg0 {{\[}}[0, 1], [2, 3]] output_shape [1, %[[N]], 5, 1]
func.func @unsqueeze(%x: tensor<?x5xf32>) -> tensor<1x?x5x1xf32> {
  %0 = pool_onnx.unsqueeze %x axes [0, 3] : (tensor<?x5xf32>) -> tensor<1x?x5x1xf32>
  return %0 : tensor<1x?x5x1xf32>
}

// CHECK-LABEL: func @through_rank_0
// CHECK:         tensor.collapse_shape %arg0 [] : tensor<1x1xf32> into tensor<f32>
// CHECK:         tensor.expand_shape %{{.*}} [] output_shape [1] : tensor<f32> into tensor<1xf32>
func.func @through_rank_0(%x: tensor<1x1xf32>) -> tensor<1xf32> {
  %0 = pool_onnx.squeeze %x axes [0, 1] : (tensor<1x1xf32>) -> tensor<f32>
  %1 = pool_onnx.unsqueeze %0 axes [0] : (tensor<f32>) -> tensor<1xf32>
  return %1 : tensor<1xf32>
}

// -----

// Only the dynamic sizes are read from the operand.

// CHECK-LABEL: func @reshape
// CHECK:         %[[SIZE:.*]] = tensor.extract %arg1[%c1{{.*}}]
// CHECK-NOT:     tensor.extract
// CHECK:         cf.assert %{{.*}}, "[result-shape] expected a shape with as many elements
// CHECK:         tensor.collapse_shape
// CHECK:         tensor.expand_shape {{.*}} into tensor<2x?xf32>
func.func @reshape(%x: tensor<?x6xf32>, %sizes: tensor<2xi64>) -> tensor<2x?xf32> {
  %0 = pool_onnx.reshape %x, %sizes : (tensor<?x6xf32>, tensor<2xi64>) -> tensor<2x?xf32>
  return %0 : tensor<2x?xf32>
}

// Sizes that cannot fit fail at run time, and leave no reshape that would not verify.

// CHECK-LABEL: func @reshape_to_fewer
// CHECK:         cf.assert %false
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty() : tensor<5xf32>
// CHECK-NEXT:    return %[[EMPTY]]
func.func @reshape_to_fewer(%x: tensor<2x3xf32>, %sizes: tensor<1xi64>) -> tensor<5xf32> {
  %0 = pool_onnx.reshape %x, %sizes : (tensor<2x3xf32>, tensor<1xi64>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}
