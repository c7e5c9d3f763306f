// Each instruction set gets its own whole vectors, and no scalar arithmetic.

// DEFINE: %{target} = -mtriple=aarch64-linux-gnu
// DEFINE: %{compile} = mlir-translate --mlir-to-llvmir | opt -O2 %{target} | llc %{target}
// RUN: pool-opt %s --pool-lower-to-cpu=isa=neon | %{compile} \
// RUN:   | FileCheck %s --check-prefixes=ALL,NEON --implicit-check-not='{{(fmax|fadd|fcmp) s[0-9]}}' --implicit-check-not='umax w'
// REDEFINE: %{target} = -mtriple=x86_64-linux-gnu -mcpu=x86-64-v2
// RUN: pool-opt %s --pool-lower-to-cpu=isa=sse4.2 | %{compile} \
// RUN:   | FileCheck %s --check-prefixes=ALL,SSE --implicit-check-not='{{maxss|addss}}'
// REDEFINE: %{target} = -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3
// RUN: pool-opt %s --pool-lower-to-cpu=isa=avx2 | %{compile} \
// RUN:   | FileCheck %s --check-prefixes=ALL,AVX2 --implicit-check-not='{{maxss|addss}}'
// REDEFINE: %{target} = -mtriple=x86_64-linux-gnu -mcpu=x86-64-v4
// RUN: pool-opt %s --pool-lower-to-cpu=isa=avx512 | %{compile} \
// RUN:   | FileCheck %s --check-prefixes=ALL,AVX512 --implicit-check-not='{{maxss|addss}}'

// ALL-LABEL: strided_planes:
// NEON-DAG: fmax v{{[0-9]+}}.4s
// NEON-DAG: {{uzp1|ld2}}
// SSE-DAG: maxps
// SSE-DAG: shufps
// AVX2: vmaxps {{.*}}%ymm
// AVX512: vmaxps {{.*}}%zmm
func.func @strided_planes(%x: memref<8x64x64xf32>, %y: memref<8x32x32xf32>) {
  pool.reduce_window <maximumf> ins(%x : memref<8x64x64xf32>) outs(%y : memref<8x32x32xf32>)
      dims [1, 2] window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 1, 1, 1]
  return
}

// ALL-LABEL: overlapping_bytes:
// NEON-DAG: umax v{{[0-9]+}}.16b
// NEON-DAG: ext v{{[0-9]+}}.16b
// SSE: pmaxub
// AVX2: vpmaxub {{.*}}%ymm
// AVX512: vpmaxub {{.*}}%zmm
func.func @overlapping_bytes(%x: memref<8x64x128xi8>, %y: memref<8x64x128xi8>) {
  pool.reduce_window <maxui> ins(%x : memref<8x64x128xi8>) outs(%y : memref<8x64x128xi8>)
      dims [1, 2] window [5, 5] strides [1, 1] dilations [1, 1] pads [2, 2, 2, 2]
  return
}

// ALL-LABEL: large_window:
// NEON: fadd v{{[0-9]+}}.4s
// SSE: addps
// AVX2: vaddps {{.*}}%ymm
// AVX512: vaddps {{.*}}%zmm
func.func @large_window(%x: memref<99x99x32xf32>, %y: memref<69x69x32xf32>) {
  pool.reduce_window <addf> ins(%x : memref<99x99x32xf32>) outs(%y : memref<69x69x32xf32>)
      dims [0, 1] window [31, 31] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// ALL-LABEL: global:
// NEON: {{faddp?}} v{{[0-9]+}}.4s
// SSE: addps
// AVX2: vaddps {{.*}}%ymm
// AVX512: vaddps {{.*}}%zmm
func.func @global(%x: memref<256x49xf32>, %y: memref<256x1xf32>) {
  pool.reduce_window <addf> ins(%x : memref<256x49xf32>) outs(%y : memref<256x1xf32>)
      dims [1] window [49] strides [1] dilations [1] pads [0, 0]
  return
}
