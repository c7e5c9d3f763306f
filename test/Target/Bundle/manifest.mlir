// The manifest that `pool-compile --target spirv` writes. docs/gpu.md gives its format. The keys
// of each object are sorted, and `tr` joins the lines so that a step can be matched as a whole.

// RUN: rm -rf %t && pool-compile %s --target spirv -o %t
// RUN: ls %t | FileCheck %s --check-prefix=FILES
// RUN: tr -d ' \n"' < %t/manifest.json | FileCheck %s

// FILES:      kernel0.spv
// FILES-NEXT: manifest.json

// Each array argument is a buffer with the argument's number, and allocations follow. The result
// is allocated from a size that the call reads from the argument, and one launch fills it.

// CHECK:     {arguments:[{element:f32,kind:tensor,shape:[-1,4]}],name:double,
// CHECK-SAME: results:[{buffer:1,element:f32,kind:tensor,shape:[-1,4],sizes:[v0,4]}],
// CHECK-SAME: steps:[{let:v0,of:[0,0],op:dim},
// CHECK-SAME: {let:[[COLUMN:v[0-9]+]],of:[4,v0],op:mul},{let:[[BYTES:v[0-9]+]],of:{{\[}}[[COLUMN]],4],op:mul},
// CHECK-SAME: {allocate:1,bytes:[[BYTES]]}
// CHECK-SAME: {buffers:[0,1],launch:0,push_constants:[{{[^]]+}}],workgroups:[
func.func @double(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %y = arith.addf %x, %x : tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// Arithmetic on scalars stays on the host. Values have 64 bits, so a narrower result is wrapped,
// and a comparison that a manifest lacks is made from `lt`: a <= b is not (b < a).

// CHECK-SAME: name:scalars,
// CHECK-SAME: results:[{element:i32,kind:scalar,shape:[],sizes:[],values:[v3]},
// CHECK-SAME: {element:i1,kind:scalar,shape:[],sizes:[],values:[v5]}],
// CHECK-SAME: steps:[{let:v0,of:[0,0],op:element},{let:v1,of:[1,0],op:element},
// CHECK-SAME: {let:v2,of:[v0,v1],op:sub},{let:v3,of:[v2,32],op:wrap},
// CHECK-SAME: {let:v4,of:[v1,v0],op:lt},{let:v5,of:[v4,1],op:xor}]
func.func @scalars(%a: i32, %b: i32) -> (i32, i1) {
  %difference = arith.subi %a, %b : i32
  %ordered = arith.cmpi sle, %a, %b : i32
  return %difference, %ordered : i32, i1
}

// An assertion is a `check` step. A manifest has no branches, so one inside a branch also passes
// when that branch is not taken.

// CHECK-SAME: name:checked,
// CHECK-SAME: {let:[[TAKEN:v[0-9]+]],of:[0,0],op:element},{let:[[OK:v[0-9]+]],of:[1,0],op:element},
// CHECK-SAME: {let:[[SKIPPED:v[0-9]+]],of:{{\[}}[[TAKEN]],1],op:xor},
// CHECK-SAME: {let:[[HOLDS:v[0-9]+]],of:{{\[}}[[OK]],[[SKIPPED]]],op:or},
// CHECK-SAME: {check:[[HOLDS]],message:refused,values:[]}
func.func @checked(%taken: i1, %ok: i1) {
  scf.if %taken {
    cf.assert %ok, "refused"
  }
  return
}

// Each kernel says what it needs of a device.

// CHECK-SAME: kernels:[{bindings:2,bytes:{{[0-9]+}},capabilities:[Shader{{[^]]*}}],crc32:{{[0-9]+}},
// CHECK-SAME: entry_point:kernel0,file:kernel0.spv,push_constants:{{[0-9]+}},workgroup_bytes:0,
// CHECK-SAME: workgroup_size:[{{[0-9]+}},1,1]}],target:spirv,version:1}
