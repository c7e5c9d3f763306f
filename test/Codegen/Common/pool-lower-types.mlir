// RUN: pool-opt %s --pool-lower-types | FileCheck %s --check-prefixes=CHECK,SIGNLESS
// RUN: pool-opt %s --pool-lower-types=signless=false | FileCheck %s --check-prefixes=CHECK,SIGNED

// CHECK-LABEL: @shapes(%arg0: vector<2xindex>) -> (vector<2xindex>, vector<1xindex>)
// CHECK: %[[CONSTANT:.*]] = arith.constant dense<[3, 5]> : vector<2xindex>
// CHECK: %[[EXTENT:.*]] = vector.extract %arg0[1]
// CHECK: %[[MADE:.*]] = vector.from_elements %[[EXTENT]] : vector<1xindex>
// CHECK: return %[[CONSTANT]], %[[MADE]]
func.func @shapes(%shape: !pool.shape<2>) -> (!pool.shape<2>, !pool.shape<1>) {
  %constant = pool.const_shape [3, 5] : !pool.shape<2>
  %extent = pool.extent %shape[1] : !pool.shape<2>
  %made = pool.make_shape %extent : !pool.shape<1>
  return %constant, %made : !pool.shape<2>, !pool.shape<1>
}

// A global keeps its bits.
// SIGNLESS: memref.global constant @table : memref<2xi8> = dense<[1, -1]>
// SIGNED: memref.global constant @table : memref<2xui8> = dense<[1, 255]>
memref.global constant @table : memref<2xui8> = dense<[1, 255]>

// A cast that only changed the signedness is gone.
// SIGNLESS: @cast(%arg0: tensor<4xi8>)
// SIGNLESS-NEXT: return %arg0
// SIGNED: tensor.bitcast %arg0 : tensor<4xui8> to tensor<4xi8>
func.func @cast(%x: tensor<4xui8>) -> tensor<4xi8> {
  %y = tensor.bitcast %x : tensor<4xui8> to tensor<4xi8>
  return %y : tensor<4xi8>
}
