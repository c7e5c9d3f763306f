/* How the C interfaces describe an argument or a result. */

#ifndef POOL_C_ARRAY_H
#define POOL_C_ARRAY_H

#include <stdint.h>

/* A row-major array without gaps, aligned to the size of its elements. */
typedef struct PoolArray {
  void *data;
  /* As MLIR spells it: "f32", "bf16", "i8", "ui8". `index` is "i64", `si8` is
   * "i8", and an "i1" takes a byte. */
  const char *elementType;
  int64_t rank;
  const int64_t *sizes;
} PoolArray;

/* What an array stands for in a function's signature. */
typedef enum PoolKind {
  /* A tensor. A function never writes to a tensor argument. */
  PoolKindTensor,
  /* A memref. A function may write to a memref argument. */
  PoolKindMemRef,
  /* A scalar, which is passed as an array of rank 0. */
  PoolKindScalar,
  /* A `!pool.shape<N>`, which is an array of N "i64". */
  PoolKindShape
} PoolKind;

#endif // POOL_C_ARRAY_H
