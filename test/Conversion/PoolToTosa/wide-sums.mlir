// RUN: not pool-opt %s --pool-to-tosa 2>&1 | FileCheck %s --check-prefix=EXPORT
// RUN: not pool-opt %s --pool-validate 2>&1 | FileCheck %s --check-prefix=VALIDATE

// The sum of 90,000 values of i16 needs 64 bits, and TOSA has no accumulator that wide.
// EXPORT: may not fit in i32
// VALIDATE: wider than i32
func.func @wide_sum(%x: tensor<1x300x300x1xi16>) -> tensor<1x1x1x1xi16> {
  %kernel = pool.const_shape [300, 300] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  %y = pool.avg_pool %x, %kernel, %kernel, %pad
      : (tensor<1x300x300x1xi16>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>)
      -> tensor<1x1x1x1xi16>
  return %y : tensor<1x1x1x1xi16>
}
