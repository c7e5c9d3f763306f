// A 3x3 average and a ReLU, as a front end writes them in linalg.
!input = tensor<1x35x35x32xf32>
!padded = tensor<1x37x37x32xf32>

func.func @average(%x: !input) -> !input {
  %zero = arith.constant 0.0 : f32
  %nine = arith.constant 9.0 : f32
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : f32
  } : !input to !padded
  %window = tensor.empty() : tensor<3x3xf32>
  %empty = tensor.empty() : !input
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !input) -> !input
  %sums = linalg.generic {
      indexing_maps = [affine_map<(n, c, h, w, i, j) -> (n, i + h, j + w, c)>,
                       affine_map<(n, c, h, w, i, j) -> (i, j)>,
                       affine_map<(n, c, h, w, i, j) -> (n, h, w, c)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%padded, %window : !padded, tensor<3x3xf32>) outs(%zeros : !input) {
  ^bb0(%tap: f32, %unused: f32, %sum: f32):
    %next = arith.addf %tap, %sum : f32
    linalg.yield %next : f32
  } -> !input
  %y = linalg.map ins(%sums : !input) outs(%empty : !input) (%sum: f32, %old: f32) {
    %mean = arith.divf %sum, %nine : f32
    %relu = arith.maximumf %mean, %zero : f32
    linalg.yield %relu : f32
  }
  return %y : !input
}
