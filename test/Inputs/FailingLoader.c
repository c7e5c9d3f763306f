/* Stands in for the Vulkan loader. The function named by FAILING_FUNCTION
 * returns FAILING_RESULT, and all others are the real loader's. */

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef void *(*Lookup)(void *, const char *);

static int fail(void) {
  return (int)strtol(getenv("FAILING_RESULT"), NULL, 10);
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
  return ((Lookup)dlsym(dlopen(REAL_LOADER, RTLD_NOW), how))(handle, name);
}
