# The front ops to TOSA.

add_pool_library(MLIRPoolToTosa
  HEADERS pool/Conversion/Passes.h
  LINK MLIRPoolTransforms)
