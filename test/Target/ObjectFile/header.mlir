// The C header that `pool-compile --target cpu` writes, and how it passes each kind of value.

// RUN: rm -rf %t && pool-compile %s --target cpu --triple x86_64-linux-gnu --cpu x86-64-v2 --prefix my_ -o %t
// RUN: FileCheck %s --input-file %t/header.h --match-full-lines

// CHECK: /* Written by pool-compile for x86-64-v2 (x86_64).
// CHECK: typedef struct PoolContext {
// CHECK:   char message[256];

// A tensor is read-only, and a memref is not. Each is followed by its dynamic sizes. C lacks f16,
// so that is passed as its bits.

// CHECK:      int my_arrays(
// CHECK-NEXT:   /* 2x?xf32 */ const float *arg0, int64_t arg0_size1,
// CHECK-NEXT:   /* ?x?xf16 */ uint16_t *arg1, int64_t arg1_size0, int64_t arg1_size1,
// CHECK-NEXT:   /* 3xui8 */ const uint8_t *arg2,
// CHECK-NEXT:   /* 3xui8 */ uint8_t *result0,
// CHECK-NEXT:   PoolContext *context);
// CHECK-EMPTY:
func.func @arrays(%t: tensor<2x?xf32>, %m: memref<?x?xf16>, %u: tensor<3xui8>) -> tensor<3xui8> {
  return %u : tensor<3xui8>
}

// A scalar argument is passed by value, and a scalar result by pointer. A shape is an array. The
// dot in the name becomes an underscore.

// CHECK-NEXT: int my_small_values(
// CHECK-NEXT:   /* f64 */ double arg0,
// CHECK-NEXT:   /* i1 */ uint8_t arg1,
// CHECK-NEXT:   /* i64 */ int64_t arg2,
// CHECK-NEXT:   /* 2xi64 */ const int64_t *arg3,
// CHECK-NEXT:   /* f64 */ double *result0,
// CHECK-NEXT:   PoolContext *context);
// CHECK-EMPTY:
func.func @small.values(%x: f64, %b: i1, %i: index, %s: !pool.shape<2>) -> f64 {
  return %x : f64
}

// Only a function with a dynamic result gets a second one, which gives the sizes of all results.

// CHECK-NEXT: int my_dynamic(
// CHECK-NEXT:   /* ?x4xi32 */ const int32_t *arg0, int64_t arg0_size0,
// CHECK-NEXT:   /* 5xi8 */ const int8_t *arg1,
// CHECK-NEXT:   /* ?x4xi32 */ int32_t *result0, int64_t result0_size0,
// CHECK-NEXT:   /* 5xi8 */ int8_t *result1,
// CHECK-NEXT:   PoolContext *context);
// CHECK:      int my_dynamic_sizes(
// CHECK-NEXT:   /* ?x4xi32 */ const int32_t *arg0, int64_t arg0_size0,
// CHECK-NEXT:   /* 5xi8 */ const int8_t *arg1,
// CHECK-NEXT:   int64_t sizes[3],
// CHECK-NEXT:   PoolContext *context);
func.func @dynamic(%x: tensor<?x4xi32>, %y: tensor<5xi8>) -> (tensor<?x4xi32>, tensor<5xi8>) {
  return %x, %y : tensor<?x4xi32>, tensor<5xi8>
}

// CHECK-NOT: {{.*}}hidden{{.*}}
func.func private @hidden() {
  return
}
