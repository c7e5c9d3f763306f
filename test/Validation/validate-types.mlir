// Each row of TOSA's table of types. With everything enabled there is no error, and without one
// profile or without the extensions there are just those below.

// DEFINE: %{target} = specification_version=1.1.draft extensions=int16,bf16,fp8e4m3,fp8e5m2
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error:
// RUN: pool-opt %s --pool-validate="%{target} profiles=pro_int,pro_fp" -o /dev/null
// RUN: not pool-opt %s --pool-validate="%{target} profiles=pro_fp" 2>&1 | %{check} --check-prefix=NO-INT
// RUN: not pool-opt %s --pool-validate="%{target} profiles=pro_int" 2>&1 | %{check} --check-prefix=NO-FP
// RUN: not pool-opt %s --pool-validate="specification_version=1.1.draft profiles=pro_int,pro_fp" 2>&1 \
// RUN:   | %{check} --check-prefix=NO-EXTENSION

!s2 = !pool.shape<2>
!s4 = !pool.shape<4>

// NO-INT-COUNT-2: error: {{.*}} [tosa-profile] requires the profile pro_int for i8, which the target lacks
func.func @i8(%x: tensor<1x1x1x1xi8>) {
  %ones = pool.const_shape [1, 1] : !s2
  %none = pool.const_shape [0, 0, 0, 0] : !s4
  %max = pool.max_pool %x, %ones, %ones, %none : (tensor<1x1x1x1xi8>, !s2, !s2, !s4) -> tensor<1x1x1x1xi8>
  %in_i32 = pool.avg_pool %x, %ones, %ones, %none acc_type i32 : (tensor<1x1x1x1xi8>, !s2, !s2, !s4) -> tensor<1x1x1x1xi8>
  return
}

// NO-INT-COUNT-2: error: {{.*}} [tosa-profile] requires the profile pro_int for i16, which the target lacks
// NO-EXTENSION-COUNT-2: error: {{.*}} [tosa-extension] requires the extension int16 for i16, which the target lacks
func.func @i16(%x: tensor<1x1x1x1xi16>) {
  %ones = pool.const_shape [1, 1] : !s2
  %none = pool.const_shape [0, 0, 0, 0] : !s4
  %max = pool.max_pool %x, %ones, %ones, %none : (tensor<1x1x1x1xi16>, !s2, !s2, !s4) -> tensor<1x1x1x1xi16>
  %in_i32 = pool.avg_pool %x, %ones, %ones, %none acc_type i32 : (tensor<1x1x1x1xi16>, !s2, !s2, !s4) -> tensor<1x1x1x1xi16>
  return
}

// NO-FP-COUNT-3: error: {{.*}} [tosa-profile] requires the profile pro_fp for f16, which the target lacks
func.func @f16(%x: tensor<1x1x1x1xf16>) {
  %ones = pool.const_shape [1, 1] : !s2
  %none = pool.const_shape [0, 0, 0, 0] : !s4
  %max = pool.max_pool %x, %ones, %ones, %none : (tensor<1x1x1x1xf16>, !s2, !s2, !s4) -> tensor<1x1x1x1xf16>
  %in_f16 = pool.avg_pool %x, %ones, %ones, %none acc_type f16 : (tensor<1x1x1x1xf16>, !s2, !s2, !s4) -> tensor<1x1x1x1xf16>
  %in_f32 = pool.avg_pool %x, %ones, %ones, %none acc_type f32 : (tensor<1x1x1x1xf16>, !s2, !s2, !s4) -> tensor<1x1x1x1xf16>
  return
}

// NO-FP-COUNT-2: error: {{.*}} [tosa-profile] requires the profile pro_fp for f32, which the target lacks
func.func @f32(%x: tensor<1x1x1x1xf32>) {
  %ones = pool.const_shape [1, 1] : !s2
  %none = pool.const_shape [0, 0, 0, 0] : !s4
  %max = pool.max_pool %x, %ones, %ones, %none : (tensor<1x1x1x1xf32>, !s2, !s2, !s4) -> tensor<1x1x1x1xf32>
  %in_f32 = pool.avg_pool %x, %ones, %ones, %none acc_type f32 : (tensor<1x1x1x1xf32>, !s2, !s2, !s4) -> tensor<1x1x1x1xf32>
  return
}

// NO-FP-COUNT-2: error: {{.*}} [tosa-profile] requires the profile pro_fp for bf16, which the target lacks
// NO-EXTENSION-COUNT-2: error: {{.*}} [tosa-extension] requires the extension bf16 for bf16, which the target lacks
func.func @bf16(%x: tensor<1x1x1x1xbf16>) {
  %ones = pool.const_shape [1, 1] : !s2
  %none = pool.const_shape [0, 0, 0, 0] : !s4
  %max = pool.max_pool %x, %ones, %ones, %none : (tensor<1x1x1x1xbf16>, !s2, !s2, !s4) -> tensor<1x1x1x1xbf16>
  %in_f32 = pool.avg_pool %x, %ones, %ones, %none acc_type f32 : (tensor<1x1x1x1xbf16>, !s2, !s2, !s4) -> tensor<1x1x1x1xbf16>
  return
}

// NO-FP-COUNT-2: error: {{.*}} [tosa-profile] requires the profile pro_fp for f8E4M3FN, which the target lacks
// NO-EXTENSION-COUNT-2: error: {{.*}} [tosa-extension] requires the extension fp8e4m3 for f8E4M3FN, which the target lacks
func.func @f8E4M3FN(%x: tensor<1x1x1x1xf8E4M3FN>) {
  %ones = pool.const_shape [1, 1] : !s2
  %none = pool.const_shape [0, 0, 0, 0] : !s4
  %max = pool.max_pool %x, %ones, %ones, %none : (tensor<1x1x1x1xf8E4M3FN>, !s2, !s2, !s4) -> tensor<1x1x1x1xf8E4M3FN>
  %in_f16 = pool.avg_pool %x, %ones, %ones, %none acc_type f16 : (tensor<1x1x1x1xf8E4M3FN>, !s2, !s2, !s4) -> tensor<1x1x1x1xf8E4M3FN>
  return
}

// NO-FP-COUNT-2: error: {{.*}} [tosa-profile] requires the profile pro_fp for f8E5M2, which the target lacks
// NO-EXTENSION-COUNT-2: error: {{.*}} [tosa-extension] requires the extension fp8e5m2 for f8E5M2, which the target lacks
func.func @f8E5M2(%x: tensor<1x1x1x1xf8E5M2>) {
  %ones = pool.const_shape [1, 1] : !s2
  %none = pool.const_shape [0, 0, 0, 0] : !s4
  %max = pool.max_pool %x, %ones, %ones, %none : (tensor<1x1x1x1xf8E5M2>, !s2, !s2, !s4) -> tensor<1x1x1x1xf8E5M2>
  %in_f16 = pool.avg_pool %x, %ones, %ones, %none acc_type f16 : (tensor<1x1x1x1xf8E5M2>, !s2, !s2, !s4) -> tensor<1x1x1x1xf8E5M2>
  return
}
