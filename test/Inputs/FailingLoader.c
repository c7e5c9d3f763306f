/* Stands in for the Vulkan loader. The function named by FAILING_FUNCTION
 * returns FAILING_RESULT, and all others are the real loader's. It also counts
 * the allocations of memory, and can refuse some. */

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef void *(*Lookup)(void *, const char *);

static int fail(void) {
  return (int)strtol(getenv("FAILING_RESULT"), NULL, 10);
}

/* A test reads the first two counts, and sets how many allocations to refuse.
 */
int allocated, freed, toRefuse;

enum { kOutOfDeviceMemory = -2 };

static int (*realAllocate)(void *, void *, void *, void *);
static void (*realFree)(void *, void *, void *);

static int allocateMemory(void *device, void *info, void *hooks, void *memory) {
  if (toRefuse > 0) {
    --toRefuse;
    return kOutOfDeviceMemory;
  }
  ++allocated;
  return realAllocate(device, info, hooks, memory);
}

static void freeMemory(void *device, void *memory, void *hooks) {
  ++freed;
  realFree(device, memory, hooks);
}

static void *lookUp(const char *how, void *handle, const char *name);

static void *getDeviceProcAddr(void *device, const char *name) {
  return lookUp("vkGetDeviceProcAddr", device, name);
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
  return lookUp("vkGetInstanceProcAddr", instance, name);
}

static void *lookUp(const char *how, void *handle, const char *name) {
  const char *failing = getenv("FAILING_FUNCTION");
  if (failing && strcmp(name, failing) == 0)
    return (void *)fail;
  if (strcmp(name, "vkGetDeviceProcAddr") == 0)
    return (void *)getDeviceProcAddr;
  if (strcmp(name, "vkGetInstanceProcAddr") == 0)
    return (void *)vkGetInstanceProcAddr;
  void *real =
      ((Lookup)dlsym(dlopen(REAL_LOADER, RTLD_NOW), how))(handle, name);
  if (strcmp(name, "vkAllocateMemory") == 0) {
    realAllocate = real;
    return (void *)allocateMemory;
  }
  if (strcmp(name, "vkFreeMemory") == 0) {
    realFree = real;
    return (void *)freeMemory;
  }
  return real;
}
