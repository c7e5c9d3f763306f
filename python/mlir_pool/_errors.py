"""The fields that an error of the C API carries beside its message."""

from typing import NamedTuple

from mlir_pool import _native


class Fields(NamedTuple):
    """pool-c/Pool.h describes each field. The defaults stand for an error from Python code."""

    kind: int | None = None
    label: str = ""
    detail: str = ""
    line: int = 0
    position: int = -1

    @property
    def constraint(self) -> str:
        """The constraint that failed, without its position in the IR. It must have a label."""
        return f"[{self.label}] {self.detail}"

    @property
    def is_about_one_result(self) -> bool:
        """Whether the array that was passed for the result at `position` is at fault."""
        return self.kind == _native.ERROR_KIND_RESULT and self.position >= 0


def get_fields(error: Exception) -> Fields:
    """Returns the fields that the extension module attached to `error`, if it did."""
    return Fields(*getattr(error, "_fields", ()))
