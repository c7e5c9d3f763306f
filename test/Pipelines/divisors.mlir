// RUN: pool-opt %s --split-input-file --verify-diagnostics --pool-lower-to-cpu=isa=avx2

// A divisor that is not positive is refused at whichever stage of the pipeline it shows.

func.func @indexing_map(%x: memref<?xf32>, %y: memref<?xf32>) {
  // expected-error @below {{non-positive divisor}}
  linalg.generic {iterator_types = ["parallel"], indexing_maps = [
      affine_map<(i) -> (i ceildiv -1 ceildiv 2)>, affine_map<(i) -> (i)>]}
      ins(%x : memref<?xf32>) outs(%y : memref<?xf32>) {
  ^bb0(%element: f32, %old: f32):
    linalg.yield %element : f32
  }
  return
}

// -----

func.func @folded_symbol(%i: index) -> index {
  %divisor = arith.constant -1 : index
  // expected-error @below {{non-positive divisor}}
  %y = affine.apply affine_map<(i)[d] -> (i ceildiv d ceildiv 2)>(%i)[%divisor]
  return %y : index
}

// -----

func.func @condition(%i: index, %y: memref<index>) {
  // expected-error @below {{non-positive divisor}}
  affine.if affine_set<(i) : (i mod -3 ceildiv 2 == 0)>(%i) {
    affine.store %i, %y[] : memref<index>
  }
  return
}

// -----

!y = tensor<1x2x1xi32>
func.func @after_a_pooling(%x: tensor<1x3x1xi32>, %window: tensor<2xi32>) -> !y {
  %zeros = arith.constant dense<0> : !y
  %sums = linalg.pooling_nwc_sum ins(%x, %window : tensor<1x3x1xi32>, tensor<2xi32>)
      outs(%zeros : !y) -> !y
  %y = linalg.map ins(%sums : !y) outs(%zeros : !y) (%sum: i32, %old: i32) {
    %i = linalg.index 1 : index
    // expected-error @below {{non-positive divisor}}
    %quotient = affine.apply affine_map<(i) -> (i ceildiv -1 ceildiv 2)>(%i)
    %narrow = arith.index_cast %quotient : index to i32
    %new = arith.addi %sum, %narrow : i32
    linalg.yield %new : i32
  }
  return %y : !y
}
