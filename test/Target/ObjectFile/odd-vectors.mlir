// A vector of 16 columns with 7 channels crosses the loops and branches of the border in whole
// registers, and not byte by byte.

// RUN: rm -rf %t && pool-compile %s --target cpu --triple x86_64-linux-gnu --cpu icelake-server -o %t
// RUN: llvm-objdump -d --no-show-raw-insn %t/odd-vectors.o \
// RUN:   | FileCheck %s --implicit-check-not=vpextrb --implicit-check-not=vpinsrb

// CHECK: vpmaxub {{.*}}%zmm
func.func @f(%x: memref<29x29x7xi8>, %y: memref<13x13x7xi8>) {
  pool.reduce_window <maxui> ins(%x : memref<29x29x7xi8>) outs(%y : memref<13x13x7xi8>) dims [0, 1]
      window [4, 4] strides [2, 2] dilations [2, 2] pads [1, 1, 1, 1] {pool.schedule =
      #pool.cpu_schedule<strategy = separable, along = columns, lanes = 112, tile = [0, 0, 0]>}
  return
}
