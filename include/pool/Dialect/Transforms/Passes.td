// Passes that keep the IR in the pool dialect.

#ifndef POOL_TRANSFORMS_PASSES
#define POOL_TRANSFORMS_PASSES

include "mlir/Pass/PassBase.td"

def InferShapesPass : Pass<"pool-infer-shapes"> {
  let summary = "Refines the result types of pooling ops";
  let description = [{
    Gives each front op the most static type that its operands allow, seeing
    through foldable shape arithmetic, and carries that type through elementwise
    ops and casts. The result types of a function that nothing in the module
    refers to are refined too. Other users keep their types through a
    `tensor.cast`.
  }];
  let options = [
    Option<"refineFunctions", "refine-functions", "bool", "true",
           "Whether the result types of functions may change">
  ];
  let dependentDialects = ["::mlir::pool::PoolDialect"];
}

def ValidatePass : Pass<"pool-validate"> {
  let summary = "Checks that the pooling ops conform to TOSA";
  let description = [{
    Checks the ops of the pool dialect, and TOSA's own poolings and Fourier
    transforms. It reports every violation of the target's version, level, profiles
    and extensions, and every op or option that TOSA lacks. It sees through foldable
    shape arithmetic, and changes nothing. For TOSA's other ops, run `--tosa-validate`.

    The options are those of `--tosa-attach-target`. One that is left out comes
    from the module's `tosa.target_env`. Without that attribute, the target is version
    1.1.draft at level 8k, with both profiles and no extension. `extensions=none`
    takes away those of the module.
  }];
  let options = [
    Option<"specificationVersion", "specification_version", "std::string", "",
           "1.0 or 1.1.draft">,
    Option<"level", "level", "std::string", "", "8k or none">,
    ListOption<"profiles", "profiles", "std::string", "Any of pro_int and pro_fp">,
    ListOption<"extensions", "extensions", "std::string",
               "Such as int16, bf16, fp8e4m3, fp8e5m2 and dynamic">
  ];
  let dependentDialects = ["::mlir::pool::PoolDialect", "::mlir::tosa::TosaDialect"];
}

#endif // POOL_TRANSFORMS_PASSES
