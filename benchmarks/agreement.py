"""Whether a contender's result agrees with the reference's.

The tolerance is loose, and not that of `pool-run --check`, since each peer rounds in its own way.
"""

from dataclasses import dataclass

import ml_dtypes
import numpy as np

from mlir_pool import _arrays
from mlir_pool._arrays import Array

#: What another order of summation may change, in units of the type's last place.
_ULPS_BY_ITEMSIZE = {8: 1024, 4: 512, 2: 2, 1: 1}


@dataclass(frozen=True)
class Comparison:
    """Counts of elements."""

    unequal: int
    wrong: int


def compare(found: Array, expected: Array) -> Comparison:
    """Compares arrays of one shape and type. NaNs are equal, and so are zeros."""
    if _arrays.is_float(expected.dtype):
        last_place = float(ml_dtypes.finfo(expected.dtype).eps)  # type: ignore[no-untyped-call]
        tolerance = _ULPS_BY_ITEMSIZE[expected.itemsize] * last_place
        found, expected = found.astype(np.float64), expected.astype(np.float64)
        unequal = (found != expected) & ~(np.isnan(found) & np.isnan(expected))
        # A sum that cancels keeps the error of a typical one.
        sizes = np.abs(expected[np.isfinite(expected) & (expected != 0)])
        typical = float(np.median(sizes)) if sizes.size else 0
        wrong = ~np.isclose(found, expected, tolerance, tolerance * typical, equal_nan=True)
    else:
        unequal = wrong = found != expected
    return Comparison(int(unequal.sum()), int(wrong.sum()))
