// The symbols and the data of an object file from `pool-compile --target cpu`.

// RUN: rm -rf %t && pool-compile %s --target cpu --triple x86_64-linux-gnu -o %t

// It exports only its C functions. All that it imports is from the C library: it has its own
// copies of the runtime and of the f16 conversions.

// RUN: llvm-nm --extern-only %t/symbols.o | FileCheck %s --check-prefix=EXTERN --implicit-check-not='{{[A-Z] }}'
// EXTERN: U free
// EXTERN: T pool_letter{{$}}
// EXTERN: T pool_widen{{$}}
// EXTERN: T pool_widen_sizes{{$}}
// EXTERN: U snprintf

// By default, each entry point has a variant for each of three levels of x86-64.

// RUN: llvm-nm %t/symbols.o | FileCheck %s --check-prefix=LOCAL
// LOCAL: t __extendhfsf2
// LOCAL: t pool.run.0.x86-64{{$}}
// LOCAL: t pool.run.0.x86-64-v3
// LOCAL: t pool.run.0.x86-64-v4

// RUN: FileCheck %s --check-prefix=HEADER --input-file %t/symbols.h
// HEADER: for x86-64-v4, x86-64-v3, x86-64 (x86_64)

// The variants share one copy of a constant. The messages of the exported functions' own checks
// are formats for `snprintf`.

// RUN: llvm-strings %t/symbols.o | FileCheck %s --check-prefix=ONCE
// ONCE: THE ONE TABLE
// ONCE-NOT: THE ONE TABLE
// RUN: llvm-strings %t/symbols.o | FileCheck %s --check-prefix=MESSAGES
// MESSAGES-DAG: arg0 is null
// MESSAGES-DAG: arg0 has a negative size, %lld
// MESSAGES-DAG: result0_size0 must be %lld, but is %lld

func.func @widen(%x: tensor<?xf16>) -> tensor<?xf32> {
  %y = arith.extf %x : tensor<?xf16> to tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func @letter(%i: index) -> i8 {
  %table = arith.constant dense<"0x544845204F4E45205441424C45"> : tensor<13xi8>
  %letter = tensor.extract %table[%i] : tensor<13xi8>
  return %letter : i8
}
