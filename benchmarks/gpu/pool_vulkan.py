"""The C API of libpool_vulkan, through ctypes. It needs nothing else of the project."""

import ctypes
import weakref
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path


class VulkanError(Exception):
    """A message from the runtime."""


class DeviceInfo(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        *((name, c_int) for name in ("is_software", "has_int64", "has_float64", "has_subgroups")),
        *((name, c_int64) for name in ("subgroup_size", "threads", "shared", "binding_bytes")),
    )


class _Array(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("element", c_char_p),
        ("rank", c_int64),
        ("sizes", POINTER(c_int64)),
        ("buffer", c_void_p),
    )


class Device:
    def __init__(self, library: Path, choice: str | None = None) -> None:
        self.library = ctypes.CDLL(str(library))
        self.handle = c_void_p()
        self.call("OpenDevice", choice and choice.encode(), byref(self.handle))
        self.library.poolVulkanGetDeviceInfo.restype = POINTER(DeviceInfo)
        self.info: DeviceInfo = self.library.poolVulkanGetDeviceInfo(self.handle).contents

    def call(self, name: str, *arguments: object) -> None:
        function = self.library[f"poolVulkan{name}"]
        function.restype = c_char_p
        if message := function(*arguments):
            raise VulkanError(message.decode(errors="replace"))

    def create(self, owner: object, kind: str, verb: str, argument: object) -> c_void_p:
        """Makes a buffer or a bundle, which lives as long as `owner`."""
        handle = c_void_p()
        self.call(verb + kind, self.handle, argument, byref(handle))
        weakref.finalize(owner, self.library[f"poolVulkanDestroy{kind}"], handle)
        return handle


class Buffer:
    def __init__(self, device: Device, size: int) -> None:
        self.device, self.size = device, size
        self.handle = device.create(self, "Buffer", "Create", c_size_t(size))

    def write(self, address: int) -> None:
        self.device.call("WriteBuffer", self.handle, c_void_p(address), c_size_t(self.size))

    def read(self, address: int) -> None:
        self.device.call("ReadBuffer", self.handle, c_void_p(address), c_size_t(self.size))

    def copy_from(self, source: "Buffer") -> float:
        """Returns the device's time in seconds."""
        seconds = c_double()
        self.device.call(
            "CopyBuffer", self.handle, source.handle, c_size_t(self.size), byref(seconds)
        )
        return seconds.value


@dataclass(frozen=True)
class Array:
    """In a buffer, or at an address on the host."""

    element: str
    shape: Sequence[int]
    place: Buffer | int

    def to_c(self) -> _Array:
        sizes = (c_int64 * len(self.shape))(*self.shape)
        described = (self.element.encode(), len(self.shape), sizes)
        if isinstance(self.place, Buffer):
            return _Array(None, *described, self.place.handle)
        return _Array(self.place, *described, None)


class Bundle:
    def __init__(self, device: Device, folder: Path) -> None:
        self.device = device
        self.handle = device.create(self, "Bundle", "Load", bytes(folder))

    def run(self, function: str, arguments: Sequence[Array], results: Sequence[Array]) -> float:
        """Returns the device's time in seconds."""
        lists: list[object] = []
        for arrays in (arguments, results):
            lists += [(_Array * len(arrays))(*(x.to_c() for x in arrays)), c_size_t(len(arrays))]
        seconds = c_double()
        self.device.call("Run", self.handle, function.encode(), *lists, byref(seconds))
        return seconds.value
