"""The GPU strategies, and the software Vulkan drivers that the tests run them on."""

import os
import re
import subprocess
from glob import glob

from pool_opt import ROOT, TOOLS

LAVAPIPE, SWIFTSHADER = DEVICES = ("vulkan:llvmpipe", "vulkan:SwiftShader")
LIBRARY = TOOLS / "libpool_vulkan.so"
_DRIVERS = (
    *glob("/usr/share/vulkan/icd.d/lvp_icd*.json"),
    "/usr/lib/chromium/vk_swiftshader_icd.json",
)


def _read_strategies() -> list[str]:
    """The names of the GPU strategies in a schedule, from the compiler's own list."""
    listed = (ROOT / "lib/Codegen/GPU/Strategies/Strategies.def").read_text()
    names = re.findall(r"^POOL_GPU_STRATEGY\((\w+)\)", listed, re.MULTILINE)
    assert names, "Strategies.def lists no strategy"
    return sorted(re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower() for name in names)


GPU_STRATEGIES = _read_strategies()


def use_software_drivers():
    """Makes Vulkan see only the software drivers, and turns on its validation layers.

    A call then fails if the layers report a problem, or if they are not installed.
    """
    os.environ |= {"VK_ICD_FILENAMES": ":".join(_DRIVERS), "POOL_VULKAN_VALIDATE": "1"}


def pool_compile(source, folder, target="spirv", *flags, check=True):
    command = [TOOLS / "pool-compile", "-", "--target", target, "-o", folder, *flags]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=check)
