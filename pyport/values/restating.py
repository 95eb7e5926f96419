"""Put a value into another convention, or back into Octave's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.values.meaning import Axis, Block

Array = NDArray[Any]
# Optimisers stop at about this distance from the optimum: a share of each element, and of the largest.
_OF_EACH, _OF_LARGEST = 1e-3, 1e-4
_FAR = 30  # times that distance, which no way of stopping explains


def by_rows(vector: Array, blocks: Sequence[Block], back: bool = False) -> Array:
    """With each matrix in it unrolled along its rows. `back` undoes that."""
    flat = vector.flatten()
    for start, rows, columns in blocks:
        part = slice(start, start + rows * columns)
        flat[part] = flat[part].reshape((rows, columns) if back else (columns, rows)).T.ravel()
    return flat.reshape(vector.shape)


def is_diagonal(value: Any) -> bool:
    if not (isinstance(value, np.ndarray) and value.ndim == 2 and min(value.shape) > 1):
        return False
    return bool(np.count_nonzero(value) == np.count_nonzero(value.diagonal()) > 0)


def on_diagonal(vector: Array, like: Array) -> Array | None:
    if vector.squeeze().shape != (min(like.shape),):
        return None
    matrix = np.zeros(like.shape, vector.dtype)
    np.fill_diagonal(matrix, vector.ravel())
    return matrix


def signs(actual: Array, expected: Array, axis: Axis) -> Array:
    """What to multiply each vector by, so that it points the way that Octave's does. A complex one turns."""
    overlap = np.sum(np.conj(actual) * expected, axis={"columns": 0, "rows": 1, "whole": None}[axis], keepdims=True)
    with np.errstate(all="ignore"):
        return np.where(overlap == 0, 1, overlap / abs(overlap))


def _slack(expected: Array) -> Array:
    sizes = np.nan_to_num(abs(expected * 1.0), posinf=0)
    return np.asarray(_OF_EACH * sizes + _OF_LARGEST * sizes.max(initial=0))


def is_near_optimum(actual: Array, expected: Array, rivals: Sequence[Array]) -> bool:
    """Whether each element is where Octave's optimiser stopped, or where it ends if it goes on."""
    return bool(np.any([abs(actual - each) <= _slack(each) for each in (expected, *rivals[:1])], axis=0).all())


def far_from_optimum(actual: Array, expected: Array, rivals: Sequence[Array]) -> Array:
    """For each element, whether it is much further off than any run of Octave's optimiser puts it."""
    if not rivals:
        return np.zeros(expected.shape, bool)
    spread = np.max([abs(each - expected) for each in rivals], axis=0)
    return np.asarray(~(abs(actual - expected) <= _FAR * np.maximum(_slack(expected), spread)) & np.isfinite(spread))
