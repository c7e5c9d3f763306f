// DEFINE: %{validate} = pool-opt %s -o /dev/null --split-input-file

// An option replaces its own part of the target, and leaves the rest as it was.
// RUN: %{validate} --pool-validate=extensions=bf16
// RUN: %{validate} --pool-validate=level=none
// RUN: %{validate} --pool-validate=profiles=pro_fp
// RUN: not %{validate} --pool-validate=profiles=pro_int 2>&1 | FileCheck %s --check-prefix=PROFILE
// PROFILE: [tosa-profile] requires the profile pro_fp for f32
// RUN: not %{validate} --pool-validate=extensions=none 2>&1 | FileCheck %s --check-prefix=EXTENSION
// EXTENSION: [tosa-extension] requires the extension bf16

// Valid TOSA 1.0 is still that after the import, but dynamic sizes need 1.1.
// DEFINE: %{old} = --pool-validate=specification_version=1.0
// RUN: not %{validate} %{old} 2>&1 | FileCheck %s --check-prefix=VERSION --implicit-check-not=error:
// RUN: not %{validate} --tosa-to-pool %{old} 2>&1 | FileCheck %s --check-prefix=VERSION --implicit-check-not=error:

func.func @without_a_target(%x: tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32>
  return %y : tensor<1x2x2x1xf32>
}

// -----

module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.1.draft",
    level = "8k", profiles = [pro_fp], extensions = [bf16]>} {
  func.func @with_a_target(%x: tensor<?x4x4x1xbf16>) -> tensor<?x2x2x1xbf16> {
    // VERSION: error: {{.*}} [tosa-version] requires specification version 1.1.draft for its dynamic sizes
    %y = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>}
        : (tensor<?x4x4x1xbf16>) -> tensor<?x2x2x1xbf16>
    return %y : tensor<?x2x2x1xbf16>
  }
}
