"""Whether a result agrees with the reference's."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np

from mlir_pool import _arrays
from mlir_pool._arrays import Array

#: What another order of summation may change, in units of the type's last place.
_ULPS_BY_ITEMSIZE = {8: 1024, 4: 512, 2: 2, 1: 1}


@dataclass(frozen=True)
class Comparison:
    """Counts of elements, and where the first wrong one is."""

    unequal: int
    wrong: int
    first_wrong: tuple[int, ...] | None


def get_magnitude(array: Array) -> float:
    """The greatest magnitude of the finite elements."""
    values = np.abs(array.astype(np.float64))
    return float(values[np.isfinite(values)].max(initial=0))


def compare(found: Array, expected: Array, spectral_input: float | None = None) -> Comparison:
    """Compares arrays of one shape and type. NaNs are equal, and so are zeros.

    A transform spreads its errors and its NaNs over all outputs. For the results of one,
    `spectral_input` is the magnitude of its input.
    """
    if _arrays.is_float(expected.dtype):
        last_place = float(ml_dtypes.finfo(expected.dtype).eps)  # type: ignore[no-untyped-call]
        tolerance = _ULPS_BY_ITEMSIZE[expected.itemsize] * last_place
        found, expected = found.astype(np.float64), expected.astype(np.float64)
        unequal = (found != expected) & ~(np.isnan(found) & np.isnan(expected))
        # A sum that cancels keeps the error of a typical one.
        sizes = np.abs(expected[np.isfinite(expected) & (expected != 0)])
        typical = float(np.median(sizes)) if sizes.size else 0
        if spectral_input is not None:
            typical = max(typical, max(spectral_input, get_magnitude(expected)) / 32)
        wrong = ~np.isclose(found, expected, tolerance, tolerance * typical, equal_nan=True)
        if spectral_input is not None:
            wrong &= np.isfinite(expected)
    else:
        unequal = wrong = found != expected
    first = tuple(np.argwhere(wrong)[0].tolist()) if wrong.any() else None
    return Comparison(int(unequal.sum()), int(wrong.sum()), first)
