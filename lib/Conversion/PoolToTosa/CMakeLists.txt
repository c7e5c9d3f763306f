# Converts the front ops to TOSA.

add_pool_library(MLIRPoolToTosa
  HEADERS pool/Conversion/Passes.h pool/Conversion/PoolToTosa.h
  LINK MLIRPoolValidation)
