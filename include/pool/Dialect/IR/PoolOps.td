// Every op of the pool dialect.

#ifndef POOL_OPS
#define POOL_OPS

include "pool/Dialect/IR/PoolCoreOps.td"
include "pool/Dialect/IR/PoolFrontOps.td"
include "pool/Dialect/IR/PoolGradientOps.td"
include "pool/Dialect/IR/PoolShapeOps.td"
include "pool/Dialect/IR/PoolSpectralOps.td"

#endif // POOL_OPS
