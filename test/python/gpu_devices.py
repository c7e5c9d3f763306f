"""Runs the GPU tests on two software Vulkan drivers, Lavapipe and SwiftShader."""

import os
import platform
import subprocess

from pool_opt import BUILD, TOOLS

LAVAPIPE, SWIFTSHADER = DEVICES = ("vulkan:llvmpipe", "vulkan:SwiftShader")
LIBRARY = BUILD / "lib/libpool_vulkan.so"
_DRIVERS = (
    f"/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json",
    "/usr/lib/chromium/vk_swiftshader_icd.json",
)


def use_software_drivers():
    """Makes Vulkan see only the software drivers, and turns on its validation layers.

    A call then fails if the layers report a problem, or if they are not installed.
    """
    os.environ |= {"VK_ICD_FILENAMES": ":".join(_DRIVERS), "POOL_VULKAN_VALIDATE": "1"}


def pool_compile(source, folder, target="spirv", *flags, check=True):
    command = [TOOLS / "pool-compile", "-", "--target", target, "-o", folder, *flags]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=check)
