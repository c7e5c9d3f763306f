# `--pool-validate`, and TOSA's rules for poolings and transforms.

add_pool_library(MLIRPoolValidation
  HEADERS pool/Dialect/Transforms/Passes.h
  LINK MLIRPoolTransforms MLIRTosaToPool)
