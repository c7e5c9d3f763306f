// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s
// RUN: pool-opt %s --pool-to-vector=isa=avx512 --canonicalize --cse | FileCheck %s --check-prefix=AVX512

// What happens where a vector does not fit in what is left of a buffer, and where a buffer has
// gaps.

// 12 channels take two vectors of 8. The second backs up to channel 4, and needs no mask.
// CHECK-LABEL: func.func @overlapping_last_vector(
// CHECK:      scf.for %[[I:.*]] = %c0 to %c12 step %c8 {
// CHECK:        %[[FIRST:.*]] = arith.minsi %[[I]], %c4 :
// CHECK-NOT:    masked
// CHECK:        vector.store %{{.*}}, %{{.*}}[%[[FIRST]]]
func.func @overlapping_last_vector(%x: memref<2x12xi32>, %y: memref<1x12xi32>) {
  pool.reduce_window <addi> ins(%x : memref<2x12xi32>) outs(%y : memref<1x12xi32>)
      dims [0] window [2] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}

// With `accumulate`, an output must not be computed twice, so the last 4 channels are masked.
// Masked stores count as slow on AVX2, which stores a shorter vector instead.
// CHECK-LABEL: func.func @masked_last_vector(
// CHECK:      %[[FOUR_LANES:.*]] = arith.constant dense<[true, true, true, true, false, false, false, false]>
// CHECK:      vector.store %{{.*}}, %[[OUT:.*]][%c0]
// CHECK:      vector.maskedload %[[OUT]][%c8], %[[FOUR_LANES]]
// CHECK:      vector.store %{{.*}}, %[[OUT]][%c8] : {{.*}} vector<4xi32>
// AVX512-LABEL: func.func @masked_last_vector(
// AVX512:      vector.maskedstore %{{.*}}[%c8]
func.func @masked_last_vector(%x: memref<2x12xi32>, %y: memref<1x12xi32>) {
  pool.reduce_window <addi> ins(%x : memref<2x12xi32>) outs(%y : memref<1x12xi32>)
      dims [0] window [2] strides [1] dilations [1] pads [0, 0] accumulate
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}

// AVX2 has no masked load of bytes. It loads a whole vector where that stays in the buffer, and
// only the 3 channels otherwise.
// CHECK-LABEL: func.func @without_masks(
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg1
// CHECK:      vector.load %[[IN]][%c0] : {{.*}} vector<4xi8>
// CHECK-NEXT: vector.load %[[IN]][%c3] : {{.*}} vector<3xi8>
// CHECK:      vector.load %[[OUT]][%c0] : {{.*}} vector<3xi8>
// CHECK:      vector.store %{{.*}}, %[[OUT]][%c0] : {{.*}} vector<3xi8>
func.func @without_masks(%x: memref<2x3xi8>, %y: memref<1x3xi8>) {
  pool.reduce_window <maxui> ins(%x : memref<2x3xi8>) outs(%y : memref<1x3xi8>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0] accumulate
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 4, tile = [0, 0, 0]>}
  return
}

// On AVX-512, LLVM 22 stores too many bytes if a truncating masked store has one active lane in a
// register. So of 9 lanes, the last is stored by itself.
// CHECK-LABEL: func.func @lone_last_lane(
// AVX512-LABEL: func.func @lone_last_lane(
// AVX512:      vector.maskedstore %[[OUT:.*]][%c0], %{{.*}}, %[[SUM:.*]] :
// AVX512-NEXT: %[[LAST:.*]] = vector.extract %[[SUM]][8]
// AVX512-NEXT: %[[LONE:.*]] = vector.broadcast %[[LAST]]
// AVX512-NEXT: vector.store %[[LONE]], %[[OUT]][%c8]
func.func @lone_last_lane(%x: memref<2x9xi16>, %y: memref<1x9xi16>) {
  pool.reduce_window <addi> ins(%x : memref<2x9xi16>) outs(%y : memref<1x9xi16>)
      dims [0] window [2] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 32, tile = [0, 0, 0]>}
  return
}

// A strided view is read in place. Its flat view keeps the offset, and ends at its last element.
// CHECK-LABEL: func.func @strided_view(
// CHECK:      %[[IN:.*]] = memref.reinterpret_cast %arg0 to offset: [5], sizes: [28], strides: [1]
// CHECK:      vector.load %[[IN]][%c0]
// CHECK-NEXT: vector.load %[[IN]][%c20]
func.func @strided_view(%x: memref<2x8xi32, strided<[20, 1], offset: 5>>, %y: memref<1x8xi32>) {
  pool.reduce_window <addi> ins(%x : memref<2x8xi32, strided<[20, 1], offset: 5>>) outs(%y : memref<1x8xi32>)
      dims [0] window [2] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}

// LLVM takes a vector whose size is no power of two through a loop or a branch as scalars. So these
// 24 lanes are three registers while they are summed, and when they are stored.
// CHECK-LABEL: func.func @three_registers(
// CHECK:       arith.addi {{.*}} : vector<3x8xi32>
// CHECK:       %[[SUM:.*]] = vector.shape_cast
// CHECK-COUNT-3: vector.extract_strided_slice %[[SUM]] {{.*}} to vector<8xi32>
// CHECK-COUNT-3: vector.store {{.*}} vector<8xi32>
// AVX512-LABEL: func.func @three_registers(
func.func @three_registers(%x: memref<2x24xi32>, %y: memref<1x24xi32>) {
  pool.reduce_window <addi> ins(%x : memref<2x24xi32>) outs(%y : memref<1x24xi32>) dims [0]
      window [2] strides [1] dilations [1] pads [0, 0] {pool.schedule = #pool.cpu_schedule<
      strategy = direct, along = channels, lanes = 24, tile = [0, 0, 0]>}
  return
}
