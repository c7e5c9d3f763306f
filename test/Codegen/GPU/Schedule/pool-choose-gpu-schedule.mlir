// RUN: pool-opt %s --split-input-file --verify-diagnostics --pool-choose-gpu-schedule=remarks | FileCheck %s

// The pass stores a complete schedule on each op, and marks it as its own choice. A small window goes
// to one thread, which takes a vector of channels.
// CHECK-LABEL: func.func @small_window(
// CHECK:       pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, block = [1, 1, 4], threads = 128>
// CHECK-SAME:  pool.gpu_schedule_chosen
func.func @small_window(%x: memref<8x8x8xf32>, %y: memref<4x4x8xf32>) {
  // expected-remark @below {{strategy = direct, block = [1, 1, 4], threads = 128>: a window has few enough taps for one thread}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x8xf32>)
      outs(%y : memref<4x4x8xf32>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// -----

// Where windows overlap and there are threads to spare, a block grows to share their loads.
func.func @overlapping_windows(%x: memref<8x114x114x64xf32>, %y: memref<8x112x112x64xf32>) {
  // expected-remark @below {{strategy = direct, block = [4, 2, 4], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<8x114x114x64xf32>)
      outs(%y : memref<8x112x112x64xf32>) dims [1, 2]
      window [3, 3] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// -----

// It stops growing before there would be too few threads to fill the GPU.
func.func @few_threads(%x: memref<66x66x128xf32>, %y: memref<64x64x128xf32>) {
  // expected-remark @below {{strategy = direct, block = [1, 2, 4], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<66x66x128xf32>)
      outs(%y : memref<64x64x128xf32>) dims [0, 1]
      window [3, 3] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// -----

// It also stops before its inputs would no longer fit in registers. With 4 rows, it would read 288.
func.func @many_inputs(%x: memref<18x58x58x64xf32>, %y: memref<16x56x56x64xf32>) {
  // expected-remark @below {{strategy = direct, block = [2, 2, 4], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<18x58x58x64xf32>)
      outs(%y : memref<16x56x56x64xf32>) dims [0, 1, 2]
      window [3, 3, 3] strides [1, 1, 1] dilations [1, 1, 1] pads [0, 0, 0, 0, 0, 0]
  return
}

// -----

// And it stops at 32 outputs, which is soon where a vector has 16 channels.
func.func @many_outputs_in_a_block(%x: memref<32x113x113x64xi8>, %y: memref<32x112x112x64xi8>) {
  // expected-remark @below {{strategy = direct, block = [1, 2, 16], threads = 128>}}
  pool.reduce_window <maxsi> ins(%x : memref<32x113x113x64xi8>)
      outs(%y : memref<32x112x112x64xi8>) dims [1, 2]
      window [2, 2] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// -----

// Without channels, a thread takes a vector of columns.
func.func @no_channels(%x: memref<3x16x16xf16>, %y: memref<3x8x8xf16>) {
  // expected-remark @below {{strategy = direct, block = [1, 8, 1], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<3x16x16xf16>)
      outs(%y : memref<3x8x8xf16>) dims [1, 2]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// -----

// A power expands to so much code that a kernel should hold only one.
func.func @costly_taps(%x: memref<8x8x8xf32>, %y: memref<4x4x8xf32>, %p: f32) {
  // expected-remark @below {{strategy = direct, block = [1, 1, 1], threads = 128>}}
  pool.reduce_window <addf> ins(%x : memref<8x8x8xf32>)
      outs(%y : memref<4x4x8xf32>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      prologue {
      ^bb0(%tap: f32):
        %power = math.powf %tap, %p : f32
        pool.yield %power : f32
      }
  return
}

// -----

// A longer window still goes to one thread, if that makes 65536 threads whose loads coalesce.
func.func @many_outputs(%x: memref<1024x49x64xf32>, %y: memref<1024x1x64xf32>) {
  // expected-remark @below {{strategy = direct, block = [1, 1, 4], threads = 128>: there are enough outputs to fill the GPU}}
  pool.reduce_window <maximumf> ins(%x : memref<1024x49x64xf32>)
      outs(%y : memref<1024x1x64xf32>) dims [1]
      window [49] strides [1] dilations [1] pads [0, 0]
  return
}

// -----

// Large windows that overlap are tiled, with about four outputs for each thread.
func.func @large_overlap(%x: memref<70x70xf32>, %y: memref<64x64xf32>) {
  // expected-remark @below {{strategy = tiled, block = [8, 64, 1], threads = 128>: the windows are large and overlap}}
  pool.reduce_window <maximumf> ins(%x : memref<70x70xf32>)
      outs(%y : memref<64x64xf32>) dims [0, 1]
      window [7, 7] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// -----

// A tile is halved until it fits in workgroup memory.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    #spirv.resource_limits<max_compute_shared_memory_size = 4096>>} {
func.func @tile_shrinks(%x: memref<70x70x64xf32>, %y: memref<64x64x64xf32>) {
  // expected-remark @below {{strategy = tiled, block = [1, 32, 16], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<70x70x64xf32>)
      outs(%y : memref<64x64x64xf32>) dims [0, 1]
      window [7, 7] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}
}

// -----

// Once it is no wider than a window, it gives up channels and not columns.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    #spirv.resource_limits<max_compute_shared_memory_size = 256>>} {
func.func @tile_keeps_columns(%x: memref<70x70x64xf32>, %y: memref<64x64x64xf32>) {
  // expected-remark @below {{strategy = tiled, block = [1, 4, 4], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<70x70x64xf32>)
      outs(%y : memref<64x64x64xf32>) dims [0, 1]
      window [7, 7] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}
}

// -----

// A window of 32 taps is the longest that always goes to one thread.
func.func @longest_for_a_thread(%x: memref<5x32xf32>, %y: memref<5x1xf32>) {
  // expected-remark @below {{strategy = direct, block = [1, 1, 1], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<5x32xf32>)
      outs(%y : memref<5x1xf32>) dims [1]
      window [32] strides [1] dilations [1] pads [0, 0]
  return
}

// -----

// A longer one without channels goes to a subgroup. A workgroup has four of the typical size.
func.func @long_rows(%x: memref<5x33xf32>, %y: memref<5x1xf32>) {
  // expected-remark @below {{strategy = subgroup, block = [4, 1, 1], threads = 128>: the windows are long and their rows are contiguous}}
  pool.reduce_window <maximumf> ins(%x : memref<5x33xf32>)
      outs(%y : memref<5x1xf32>) dims [1]
      window [33] strides [1] dilations [1] pads [0, 0]
  return
}

// -----

// It does so however many outputs there are, since the loads of single threads would not coalesce.
func.func @uncoalesced(%x: memref<65536x49xf32>, %y: memref<65536x1xf32>) {
  // expected-remark @below {{strategy = subgroup, block = [4, 1, 1], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<65536x49xf32>)
      outs(%y : memref<65536x1xf32>) dims [1]
      window [49] strides [1] dilations [1] pads [0, 0]
  return
}

// -----

// A strategy that prefers an op but cannot run it is passed over. A subgroup finds no indices.
func.func @indices(%x: memref<5x33xf32>, %y: memref<5x1xf32>, %indices: memref<5x1xi64>) {
  // expected-remark @below {{strategy = workgroup, block = [4, 1, 1], threads = 128>: the windows are long}}
  pool.reduce_window <maximumf> ins(%x : memref<5x33xf32>)
      outs(%y, %indices : memref<5x1xf32>, memref<5x1xi64>) dims [1]
      window [33] strides [1] dilations [1] pads [0, 0]
  return
}

// -----

// With channels and too few outputs, the threads of a workgroup share the windows of 32 channels.
func.func @long_with_channels(%x: memref<49x2048xf32>, %y: memref<1x2048xf32>) {
  // expected-remark @below {{strategy = workgroup, block = [1, 1, 32], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<49x2048xf32>)
      outs(%y : memref<1x2048xf32>) dims [0]
      window [49] strides [1] dilations [1] pads [0, 0]
  return
}

// -----

// With under 1024 outputs it takes fewer channels, which makes more workgroups.
func.func @very_few_outputs(%x: memref<49x512xf32>, %y: memref<1x512xf32>) {
  // expected-remark @below {{strategy = workgroup, block = [1, 1, 8], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<49x512xf32>)
      outs(%y : memref<1x512xf32>) dims [0]
      window [49] strides [1] dilations [1] pads [0, 0]
  return
}

// -----

// A window of over 4096 taps gets as many threads as the target allows, and few channels.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    #spirv.resource_limits<max_compute_workgroup_invocations = 1024,
                           max_compute_workgroup_size = [1024, 1, 1]>>} {
func.func @longest_windows(%x: memref<4097x512xf32>, %y: memref<1x512xf32>) {
  // expected-remark @below {{strategy = workgroup, block = [1, 1, 4], threads = 1024>}}
  pool.reduce_window <maximumf> ins(%x : memref<4097x512xf32>)
      outs(%y : memref<1x512xf32>) dims [0]
      window [4097] strides [1] dilations [1] pads [0, 0]
  return
}
}

// -----

// Without channels, such a window has a workgroup to itself.
func.func @longest_rows(%x: memref<5x4097xf32>, %y: memref<5x1xf32>) {
  // expected-remark @below {{strategy = workgroup, block = [1, 1, 1], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<5x4097xf32>)
      outs(%y : memref<5x1xf32>) dims [1]
      window [4097] strides [1] dilations [1] pads [0, 0]
  return
}

// -----

// Dynamic sizes count as typical ones, but a block may not rely on them.
func.func @dynamic(%x: memref<?x?x?xf32>, %y: memref<?x?x?xf32>, %window: index) {
  // expected-remark @below {{strategy = direct, block = [1, 1, 1], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<?x?x?xf32>)
      outs(%y : memref<?x?x?xf32>) dims [1]
      window [%window] strides [1] dilations [1] pads [0, 0]
  return
}

// -----

// A schedule that is already on the op is kept, and what it leaves out is filled in.
// CHECK-LABEL: func.func @strategy_given(
// CHECK-NOT:   pool.gpu_schedule_chosen
// CHECK:       return
func.func @strategy_given(%x: memref<8x8x8xf32>, %y: memref<4x4x8xf32>) {
  // expected-remark @below {{strategy = tiled, block = [4, 4, 8], threads = 128>: it was asked for}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x8xf32>)
      outs(%y : memref<4x4x8xf32>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = tiled>}
  return
}

// -----

// The block is chosen to suit a given number of threads.
func.func @threads_given(%x: memref<5x33xf32>, %y: memref<5x1xf32>) {
  // expected-remark @below {{strategy = workgroup, block = [2, 1, 1], threads = 64>}}
  pool.reduce_window <maximumf> ins(%x : memref<5x33xf32>)
      outs(%y : memref<5x1xf32>) dims [1]
      window [33] strides [1] dilations [1] pads [0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = workgroup, threads = 64>}
  return
}

// -----

// The threads are a power of two within the target's limit.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []>,
    #spirv.resource_limits<max_compute_workgroup_size = [96, 1, 1]>>} {
func.func @block_given(%x: memref<5x33xf32>, %y: memref<5x1xf32>) {
  // expected-remark @below {{strategy = subgroup, block = [3, 2, 1], threads = 64>}}
  pool.reduce_window <maximumf> ins(%x : memref<5x33xf32>)
      outs(%y : memref<5x1xf32>) dims [1]
      window [33] strides [1] dilations [1] pads [0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = subgroup, block = [3, 2, 1]>}
  return
}
}

// -----

// An earlier choice of the pass that no longer runs is made again, and is not an error.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    #spirv.resource_limits<>>} {
func.func @stale_choice(%x: memref<5x33xf32>, %y: memref<5x1xf32>) {
  // expected-remark @below {{strategy = workgroup, block = [4, 1, 1], threads = 128>}}
  pool.reduce_window <maximumf> ins(%x : memref<5x33xf32>)
      outs(%y : memref<5x1xf32>) dims [1]
      window [33] strides [1] dilations [1] pads [0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = subgroup>, pool.gpu_schedule_chosen}
  return
}
}

// -----

// The remaining cases give schedules that cannot run. Each is an error that says why.
func.func @too_many_threads(%x: memref<8x8x32xf32>, %y: memref<4x4x32xf32>) {
  // expected-error @below {{cannot run with #pool.gpu_schedule<strategy = direct, block = [1, 1, 4], threads = 256>: the target allows at most 128 threads in a workgroup}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf32>)
      outs(%y : memref<4x4x32xf32>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, threads = 256>}
  return
}

// -----

func.func @direct_uneven_channels(%x: memref<8x8x32xf32>, %y: memref<4x4x32xf32>) {
  // expected-error @below {{its number of channels is not a constant multiple of the block's}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf32>)
      outs(%y : memref<4x4x32xf32>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, block = [1, 1, 3]>}
  return
}

// -----

func.func @direct_many_channels(%x: memref<8x8x32xf32>, %y: memref<4x4x32xf32>) {
  // expected-error @below {{a block has more than 16 channels}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf32>)
      outs(%y : memref<4x4x32xf32>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, block = [1, 1, 32]>}
  return
}

// -----

func.func @direct_run_time_window(%x: memref<8x8x32xf32>, %y: memref<4x4x32xf32>, %k: index) {
  // expected-error @below {{a block of several rows or columns needs a constant window}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf32>)
      outs(%y : memref<4x4x32xf32>) dims [0, 1]
      window [2, %k] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, block = [2, 1, 1]>}
  return
}

// -----

func.func @direct_many_inputs(%x: memref<8x8x32xf32>, %y: memref<4x4x32xf32>) {
  // expected-error @below {{a block reads more than 2048 inputs}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf32>)
      outs(%y : memref<4x4x32xf32>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, block = [3, 11, 16]>}
  return
}

// -----

func.func @tiled_run_time_window(%x: memref<8x8x32xf32>, %y: memref<4x4x32xf32>, %k: index) {
  // expected-error @below {{its window on the columns is not a constant}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf32>)
      outs(%y : memref<4x4x32xf32>) dims [0, 1]
      window [2, %k] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = tiled>}
  return
}

// -----

func.func @tiled_memory(%x: memref<8x8x32xf32>, %y: memref<4x4x32xf32>) {
  // expected-error @below {{its partial results do not fit in the target's 16384 bytes of workgroup memory}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf32>)
      outs(%y : memref<4x4x32xf32>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = tiled, block = [4, 17, 32]>}
  return
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    #spirv.resource_limits<>>} {
func.func @subgroup_missing(%x: memref<8x8x32xf32>, %y: memref<4x4x32xf32>) {
  // expected-error @below {{the target has no subgroup arithmetic}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf32>)
      outs(%y : memref<4x4x32xf32>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = subgroup>}
  return
}
}

// -----

func.func @subgroup_indices(%x: memref<8x8x32xf32>,
                            %y: memref<4x4x32xf32>, %indices: memref<4x4x32xi64>) {
  // expected-error @below {{it has indices or a rule for ties}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf32>)
      outs(%y, %indices : memref<4x4x32xf32>, memref<4x4x32xi64>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = subgroup>}
  return
}

// -----

func.func @subgroup_wide(%x: memref<8x8x32xf64>, %y: memref<4x4x32xf64>) {
  // expected-error @below {{it accumulates in 64 bits}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf64>)
      outs(%y : memref<4x4x32xf64>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = subgroup>}
  return
}

// -----

func.func @workgroup_odd_threads(%x: memref<8x8x32xf32>, %y: memref<4x4x32xf32>) {
  // expected-error @below {{the number of threads is not a power of two}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf32>)
      outs(%y : memref<4x4x32xf32>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = workgroup, block = [1, 1, 1], threads = 96>}
  return
}

// -----

func.func @workgroup_odd_block(%x: memref<8x8x32xf32>, %y: memref<4x4x32xf32>) {
  // expected-error @below {{the threads cannot be split evenly among the outputs of a block}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf32>)
      outs(%y : memref<4x4x32xf32>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = workgroup, block = [1, 3, 1]>}
  return
}

// -----

// 128 values would fit, but each also has an index.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    #spirv.resource_limits<max_compute_shared_memory_size = 1023>>} {
func.func @workgroup_memory(%x: memref<8x8x32xf32>,
                            %y: memref<4x4x32xf32>, %indices: memref<4x4x32xi64>) {
  // expected-error @below {{its partial results do not fit in the target's 1023 bytes of workgroup memory}}
  pool.reduce_window <maximumf> ins(%x : memref<8x8x32xf32>)
      outs(%y, %indices : memref<4x4x32xf32>, memref<4x4x32xi64>) dims [0, 1]
      window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = workgroup>}
  return
}
}
