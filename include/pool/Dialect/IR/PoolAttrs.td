// The attributes of the pool dialect.

#ifndef POOL_ATTRS
#define POOL_ATTRS

include "mlir/IR/EnumAttr.td"
include "pool/Dialect/IR/PoolBase.td"

class Pool_Enum<string name, string summary, list<EnumCase> cases>
    : I32Enum<name, summary, cases> {
  let cppNamespace = "::mlir::pool";
}

// Each case is spelled, and behaves, like the `arith` op of that name.
def Pool_Combiner : Pool_Enum<"Combiner", "how two taps combine", [
  I32EnumCase<"AddF", 0, "addf">,
  I32EnumCase<"MaximumF", 1, "maximumf">,
  I32EnumCase<"MinimumF", 2, "minimumf">,
  I32EnumCase<"MaxNumF", 3, "maxnumf">,
  I32EnumCase<"MinNumF", 4, "minnumf">,
  I32EnumCase<"AddI", 5, "addi">,
  I32EnumCase<"MaxSI", 6, "maxsi">,
  I32EnumCase<"MinSI", 7, "minsi">,
  I32EnumCase<"MaxUI", 8, "maxui">,
  I32EnumCase<"MinUI", 9, "minui">
]>;

def Pool_CombinerAttr : EnumAttr<Pool_Dialect, Pool_Combiner, "combiner"> {
  let assemblyFormat = "`<` $value `>`";
}

def Pool_Ties : I32EnumAttr<"Ties", "which of two equal taps wins", [
  I32EnumAttrCase<"First", 0, "first">,
  I32EnumAttrCase<"Last", 1, "last">
]> {
  let cppNamespace = "::mlir::pool";
}

def Pool_Scaling : I32EnumAttr<"Scaling", "what a transform is divided by", [
  I32EnumAttrCase<"None", 0, "none">,
  I32EnumAttrCase<"Length", 1, "length">,
  I32EnumAttrCase<"Root", 2, "root">
]> {
  let cppNamespace = "::mlir::pool";
}

def Pool_FourierKind : I32EnumAttr<"FourierKind", "what `pool.fourier` does", [
  I32EnumAttrCase<"Forward", 0, "forward">,
  I32EnumAttrCase<"Inverse", 1, "inverse">,
  I32EnumAttrCase<"FromReal", 2, "from_real">,
  I32EnumAttrCase<"ToReal", 3, "to_real">,
  I32EnumAttrCase<"Resample", 4, "resample">,
  I32EnumAttrCase<"ResampleTransposed", 5, "resample_transposed">
]> {
  let cppNamespace = "::mlir::pool";
}

def Pool_CpuStrategy : Pool_Enum<"CpuStrategy", "a CPU loop nest", [
  I32EnumCase<"Direct", 0, "direct">,
  I32EnumCase<"Separable", 1, "separable">,
  I32EnumCase<"Reduce", 2, "reduce">,
  I32EnumCase<"Rolling", 3, "rolling">,
  I32EnumCase<"Blocked", 4, "blocked">
]>;

def Pool_LaneAxis : Pool_Enum<"LaneAxis", "the axis that vectors lie along", [
  I32EnumCase<"Channels", 0, "channels">,
  I32EnumCase<"Columns", 1, "columns">
]>;

def Pool_CpuScheduleAttr : AttrDef<Pool_Dialect, "CpuSchedule"> {
  let mnemonic = "cpu_schedule";
  let summary = "How a pooling runs on a CPU";
  let description = [{
    The value of `pool.schedule` on a front op, a linalg pooling op or the core
    op. `--pool-choose-cpu-schedule` fills in whatever is left out.

    `lanes` is the number of elements in a vector. `tile` is the number of output
    rows, columns and channels in a unit of work, where 0 means all. `unroll` is
    what a strategy works on side by side: rows for `direct`, vectors of a row for
    `rolling`, and outputs for `reduce`.

    ```mlir
    #pool.cpu_schedule<strategy = direct>
    #pool.cpu_schedule<strategy = separable, along = columns, lanes = 16, tile = [8, 256, 0]>
    ```
  }];
  let parameters = (ins
    EnumParameter<Pool_CpuStrategy>:$strategy,
    OptionalParameter<"std::optional<LaneAxis>">:$along,
    OptionalParameter<"std::optional<int64_t>">:$lanes,
    OptionalParameter<"::mlir::DenseI64ArrayAttr">:$tile,
    OptionalParameter<"std::optional<int64_t>">:$unroll
  );
  let builders = [
    AttrBuilder<(ins "CpuStrategy":$strategy, "std::optional<LaneAxis>":$along,
                     "std::optional<int64_t>":$lanes,
                     "::mlir::DenseI64ArrayAttr":$tile), [{
      return $_get($_ctxt, strategy, along, lanes, tile, std::nullopt);
    }]>
  ];
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Pool_GpuStrategy : Pool_Enum<"GpuStrategy", "a way to share windows among GPU threads", [
  I32EnumCase<"Direct", 0, "direct">,
  I32EnumCase<"Tiled", 1, "tiled">,
  I32EnumCase<"Subgroup", 2, "subgroup">,
  I32EnumCase<"Workgroup", 3, "workgroup">,
  I32EnumCase<"Staged", 4, "staged">
]>;

def Pool_GpuScheduleAttr : AttrDef<Pool_Dialect, "GpuSchedule"> {
  let mnemonic = "gpu_schedule";
  let summary = "How a pooling runs on a GPU";
  let description = [{
    The value of `pool.gpu_schedule` on a front op, a linalg pooling op or the
    core op. `--pool-choose-gpu-schedule` fills in whatever is left out.

    `block` is the number of output rows, columns and channels of a thread for
    `direct` and `staged`, and of a workgroup for the others. A 3-D pooling may
    have a depth before those three. `threads` is a workgroup's size.

    ```mlir
    #pool.gpu_schedule<strategy = tiled, block = [2, 128, 1], threads = 128>
    ```
  }];
  let parameters = (ins
    EnumParameter<Pool_GpuStrategy>:$strategy,
    OptionalParameter<"::mlir::DenseI64ArrayAttr">:$block,
    OptionalParameter<"std::optional<int64_t>">:$threads
  );
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

#endif // POOL_ATTRS
