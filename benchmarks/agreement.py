"""Checks a benchmarked result against the reference interpreter's.

The tolerance is fixed, and looser than the error bounds of `pool-run --check`, because each library
that we compare with rounds in its own way.
"""

from dataclasses import dataclass

import ml_dtypes
import numpy as np

from mlir_pool import _arrays
from mlir_pool._arrays import Array

#: The relative tolerance in ulps, by the size of the element type in bytes. It allows for a
#: different order of summation.
_ULPS_BY_ITEMSIZE = {8: 1024, 4: 512, 2: 2, 1: 1}


@dataclass(frozen=True)
class Comparison:
    """How many elements differ from the reference at all, and how many beyond the tolerance."""

    unequal: int
    wrong: int


def compare(found: Array, expected: Array) -> Comparison:
    """Compares arrays of one shape and type. Any two NaNs count as equal, as do +0 and -0."""
    if _arrays.is_float(expected.dtype):
        last_place = float(ml_dtypes.finfo(expected.dtype).eps)  # type: ignore[no-untyped-call]
        tolerance = _ULPS_BY_ITEMSIZE[expected.itemsize] * last_place
        found, expected = found.astype(np.float64), expected.astype(np.float64)
        unequal = (found != expected) & ~(np.isnan(found) & np.isnan(expected))
        # A sum whose terms cancel is small, but has as large an error as any other. So the absolute
        # tolerance follows the median magnitude of the results.
        sizes = np.abs(expected[np.isfinite(expected) & (expected != 0)])
        typical = float(np.median(sizes)) if sizes.size else 0
        wrong = ~np.isclose(found, expected, tolerance, tolerance * typical, equal_nan=True)
    else:
        unequal = wrong = found != expected
    return Comparison(int(unequal.sum()), int(wrong.sum()))
