// The error message and the temporary buffers of a call of an entry point.

#include "Runtime/Threads/Runtime.h"

#include "Runtime/Conventions/Conventions.h"

#include <algorithm>
#include <cstdlib>

PoolCall::~PoolCall() {
  for (void *memory : allocations)
    std::free(memory);
}

void poolFail(PoolCall *call, const char *format, const int64_t *values,
              int64_t valueCount) {
  call->message = format;
  for (int64_t i = 0; i < valueCount; ++i)
    if (size_t position = call->message.find("{}");
        position != std::string::npos)
      call->message.replace(position, 2, std::to_string(values[i]));
}

void *poolAllocate(PoolCall *call, int64_t bytes) {
  void *memory = std::malloc(std::max<size_t>(bytes, 1));
  if (memory)
    call->allocations.insert(memory);
  else
    poolFail(call, mlir::pool::kOutOfMemoryFormat, &bytes, /*valueCount=*/1);
  return memory;
}

void poolFree(PoolCall *call, void *memory) {
  if (call->allocations.erase(memory) != 0)
    std::free(memory);
}
