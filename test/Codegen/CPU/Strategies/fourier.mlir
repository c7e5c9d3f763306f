// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s
// RUN: not pool-opt %s --pass-pipeline='builtin.module(func.func(pool-to-vector{isa=avx2}))' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NESTED

// `pool.fourier` reads a group of lines into scratch memory, transforms it there, and writes it
// out.

// NESTED: 'pool.fourier' op needs this pass to run on the module

// Eight lines lie side by side, one in each lane. Their real and imaginary parts are separated on
// the way in. A transform of length 2 is a sum and a difference.
// CHECK-LABEL: func.func @lines_side_by_side(
// CHECK:      %[[SCALE:.*]] = arith.constant dense<5.000000e-01>
// CHECK:      %[[SCRATCH:.*]] = memref.alloc()
// CHECK:      scf.for %[[I:.*]] = %c0 to %c2 step %c1 {
// CHECK-DAG:    %[[AT:.*]] = arith.muli %[[I]], %c16 :
// CHECK-DAG:    %[[AT_IM:.*]] = arith.addi %[[AT]], %c8 :
// CHECK-DAG:    %[[BOTH:.*]] = vector.load %{{.*}}[%[[AT]]] : {{.*}} vector<16xf32>
// CHECK-DAG:    %[[RE:.*]], %[[IM:.*]] = vector.deinterleave %[[BOTH]]
// CHECK-DAG:    vector.store %[[RE]], %[[SCRATCH]][%[[AT]]]
// CHECK-DAG:    vector.store %[[IM]], %[[SCRATCH]][%[[AT_IM]]]
// CHECK:      }
// CHECK-DAG:  %[[RE0:.*]] = vector.load %[[SCRATCH]][%c0]
// CHECK-DAG:  %[[IM0:.*]] = vector.load %[[SCRATCH]][%c8]
// CHECK-DAG:  %[[RE1:.*]] = vector.load %[[SCRATCH]][%c16]
// CHECK-DAG:  %[[IM1:.*]] = vector.load %[[SCRATCH]][%c24]
// CHECK-DAG:  %[[RE_SUM:.*]] = arith.addf %[[RE0]], %[[RE1]]
// CHECK-DAG:  %[[IM_SUM:.*]] = arith.addf %[[IM0]], %[[IM1]]
// CHECK-DAG:  %[[RE_DIFFERENCE:.*]] = arith.subf %[[RE0]], %[[RE1]]
// CHECK-DAG:  %[[IM_DIFFERENCE:.*]] = arith.subf %[[IM0]], %[[IM1]]
// CHECK-DAG:  vector.store %[[RE_SUM]], %[[SCRATCH]][%c0]
// CHECK-DAG:  vector.store %[[IM_SUM]], %[[SCRATCH]][%c8]
// CHECK-DAG:  vector.store %[[RE_DIFFERENCE]], %[[SCRATCH]][%c16]
// CHECK-DAG:  vector.store %[[IM_DIFFERENCE]], %[[SCRATCH]][%c24]
// CHECK:      scf.for
// CHECK:        %[[RE:.*]] = vector.load %[[SCRATCH]]
// CHECK:        %[[IM:.*]] = vector.load %[[SCRATCH]]
// CHECK-DAG:    %[[RE_SCALED:.*]] = arith.mulf %[[RE]], %[[SCALE]]
// CHECK-DAG:    %[[IM_SCALED:.*]] = arith.mulf %[[IM]], %[[SCALE]]
// CHECK:        vector.interleave %[[RE_SCALED]], %[[IM_SCALED]]
func.func @lines_side_by_side(%x: memref<2x8x2xf32>, %y: memref<2x8x2xf32>) {
  pool.fourier forward ins(%x : memref<2x8x2xf32>) outs(%y : memref<2x8x2xf32>) dim 0 scale 0.5
  return
}

// Contiguous lines also get a lane each, by transposing squares of floats on the way in and out.
// CHECK-LABEL: func.func @contiguous_lines(
// CHECK:      %[[SCRATCH:.*]] = memref.alloc()
// CHECK:      scf.for
// CHECK:        %[[LINE0:.*]] = vector.load
// CHECK:        %[[LINE1:.*]] = vector.load
// CHECK:        %[[RE:.*]] = vector.shuffle %[[LINE0]], %[[LINE1]] [0, 2]
// CHECK:        %[[IM:.*]] = vector.shuffle %[[LINE0]], %[[LINE1]] [1, 3]
// CHECK:        vector.store %[[RE]], %[[SCRATCH]]
// CHECK:        vector.store %[[IM]], %[[SCRATCH]]
// CHECK:      scf.for
// CHECK:        %[[RE:.*]] = vector.load %[[SCRATCH]]
// CHECK:        %[[IM:.*]] = vector.load %[[SCRATCH]]
// CHECK:        %[[LINE0:.*]] = vector.shuffle %[[RE]], %[[IM]] [0, 2]
// CHECK:        %[[LINE1:.*]] = vector.shuffle %[[RE]], %[[IM]] [1, 3]
// CHECK:        vector.store %[[LINE0]]
// CHECK:        vector.store %[[LINE1]]
func.func @contiguous_lines(%x: memref<2x2x2xf64>, %y: memref<2x2x2xf64>) {
  pool.fourier forward ins(%x : memref<2x2x2xf64>) outs(%y : memref<2x2x2xf64>) dim 1 scale 1.0
  return
}

// A single line of 4 is a 2 by 2 matrix with vectors along its rows: transform the columns,
// multiply by the twiddle factors, transpose, and transform the columns again.
// CHECK-LABEL: func.func @one_line(
// CHECK:      vector.deinterleave {{.*}} -> vector<2xf64>
// CHECK:      %[[TWIDDLES:.*]] = memref.get_global
// CHECK-COUNT-2: arith.addf
// CHECK-COUNT-2: arith.subf
// CHECK-COUNT-2: vector.load %[[TWIDDLES]]
// CHECK:      arith.mulf
// CHECK-COUNT-2: vector.load %[[TWIDDLES]]
// CHECK:      arith.mulf
// CHECK-COUNT-4: vector.shuffle
// CHECK-COUNT-2: arith.addf
// CHECK-COUNT-2: arith.subf
// CHECK:      vector.interleave
func.func @one_line(%x: memref<4x2xf64>, %y: memref<4x2xf64>) {
  pool.fourier forward ins(%x : memref<4x2xf64>) outs(%y : memref<4x2xf64>) dim 0 scale 1.0
  return
}
