/* Runs the ResNet stem of stem.mlir on Vulkan, without LLVM:
 *
 *   pool-compile stem.mlir --target spirv -o stem
 *   cc -I$PREFIX/include run_bundle.c -L$PREFIX/lib -lpool_vulkan -o run
 *   LD_LIBRARY_PATH=$PREFIX/lib ./run stem
 */

#include "pool-c/Vulkan.h"

#include <stdio.h>
#include <stdlib.h>

static float image[112][112][64];
static float pooled[56][56][64];

static void check(const char *error) {
  if (!error)
    return;
  fprintf(stderr, "%s\n", error);
  exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
  check(argc == 2 ? NULL : "expected the folder of a bundle");
  PoolVulkanDevice *device;
  PoolVulkanBundle *bundle;
  check(poolVulkanOpenDevice(NULL, &device));
  check(poolVulkanLoadBundle(device, argv[1], &bundle));

  /* The input stays on the device, and the result comes back to the host. */
  PoolVulkanBuffer *buffer;
  image[3][3][5] = 7;
  check(poolVulkanCreateBuffer(device, sizeof image, &buffer));
  check(poolVulkanWriteBuffer(buffer, image, sizeof image));
  const int64_t inputSizes[] = {1, 112, 112, 64};
  const int64_t outputSizes[] = {1, 56, 56, 64};
  PoolVulkanArray input = {{NULL, "f32", 4, inputSizes}, buffer};
  PoolVulkanArray output = {{pooled, "f32", 4, outputSizes}, NULL};
  double seconds;
  check(poolVulkanRun(bundle, "stem", &input, 1, &output, 1, &seconds));
  printf("%g %g %g %g, in %.0f us on %s\n", pooled[0][0][5], pooled[1][1][5],
         pooled[2][2][5], pooled[3][3][5], seconds * 1e6,
         poolVulkanGetDeviceInfo(device)->name);

  poolVulkanDestroyBuffer(buffer);
  poolVulkanDestroyBundle(bundle);
  poolVulkanCloseDevice(device);
  return EXIT_SUCCESS;
}
