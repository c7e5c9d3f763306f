// pool-opt names the cause where upstream's parser would not, or would crash.

// RUN: printf '\357\273\277func.func private @marked()' | pool-opt | FileCheck %s --check-prefix=MARK
// MARK: func.func private @marked()

// RUN: printf '\377\376m\000' | not pool-opt 2>&1 | FileCheck %s --check-prefix=WIDE
// WIDE: error: <stdin> is text in UTF-16

// RUN: printf 'PK\003\004' | not pool-opt 2>&1 | FileCheck %s --check-prefix=ZIP
// ZIP: error: <stdin> is a ZIP archive

// RUN: printf '\010\012' | not pool-opt 2>&1 | FileCheck %s --check-prefix=ONNX
// ONNX: error: <stdin> is a protocol buffer, such as an ONNX model

// RUN: seq 50000 | sed 's/.*/module {/' > %t.mlir
// RUN: not pool-opt %t.mlir 2>&1 | FileCheck %s --check-prefix=DEEP
// DEEP: error: {{.*}} nests its brackets more than 256 deep

// RUN: not pool-opt %s --split-input-file 2>&1 | FileCheck %s
// RUN: pool-opt %s --mlir-very-unsafe-disable-verifier-on-parsing --verify-each=0 --emit-bytecode \
// RUN:   | not pool-opt 2>&1 | FileCheck %s

// Outside TOSA's ops, the type is allowed.
// CHECK-NOT: error
func.func private @g(tensor<4x!quant.calibrated<f32<-1.0:1.0>>>)

// -----

!calibrated = tensor<4x!quant.calibrated<f32<-1.0:1.0>>>
func.func @f(%x: !calibrated) {
  // CHECK: screening.mlir:[[@LINE+1]]:8: error: 'tosa.abs' op has a quantized type without a storage type
  %y = tosa.abs %x : (!calibrated) -> !calibrated
  return
}
