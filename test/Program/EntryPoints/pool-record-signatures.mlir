// RUN: pool-opt %s --pool-record-signatures --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: @public({{.*}} attributes {pool.signature = (tensor<?xui8>, !pool.shape<2>) -> tensor<?xui8>}
func.func @public(%x: tensor<?xui8>, %size: !pool.shape<2>) -> tensor<?xui8> {
  return %x : tensor<?xui8>
}

// CHECK: @helper() {
func.func private @helper() {
  return
}

// -----

// expected-error @below {{'unranked' cannot be called with a 'tensor<*xf32>'}}
func.func @unranked(%x: tensor<*xf32>) {
  return
}
