"""Whether two values are the same numbers, however each language holds them."""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from pyport.exercise.script import Numbers
from pyport.values import comparison
from pyport.values.tolerance import Tolerance

_MOST_LABELS = 50


def size(numbers: Numbers) -> int:
    return prod(numbers.shape)


def is_whole(numbers: Numbers) -> bool:
    array = numbers.array.ravel()[: -1 if is_sample(numbers) else None]
    return array.dtype.kind != "c" and bool((np.floor(array * 1.0) == array).all())


def is_sample(numbers: Numbers) -> bool:
    return numbers.array.size != size(numbers)


def is_telling(numbers: Numbers) -> bool:
    """Whether an equal value could hardly be chance, as one of 0, 12 or 0.5 could."""
    first = numbers.array.flat[0]
    is_round = float(f"{abs(first * 1.0):.3g}") == abs(first * 1.0) or first != first
    return not is_round or bool((numbers.array != first).any())


def magnitude(numbers: Numbers) -> float:
    sizes = abs(numbers.array * 1.0)
    return float(sizes[np.isfinite(sizes)].max(initial=0))


def layouts(ours: Numbers, theirs: Numbers) -> Iterator[Any]:
    """The port's numbers in Octave's shape: as they are, transposed, or unrolled either way."""
    if size(ours) != size(theirs) or ours.array.size != theirs.array.size:
        return
    array, wanted = ours.array.squeeze(), theirs.array.squeeze()
    if array.shape == wanted.shape:
        yield array.reshape(theirs.array.shape)
    if array.ndim > 1 and array.T.shape == wanted.shape:
        yield array.T.reshape(theirs.array.shape)
    if min(array.ndim, wanted.ndim) == 1 < max(array.ndim, wanted.ndim):
        yield array.reshape(theirs.array.shape)
        yield array.reshape(theirs.array.shape, order="F")


def same(ours: Numbers, theirs: Numbers, tolerance: Tolerance, floor: float = 0) -> bool:
    """An element may be off by the rounding of the largest, or by `floor`."""
    if size(ours) != size(theirs):
        return False
    if ours.array.dtype.kind in "iub" and theirs.array.dtype.kind in "iub" and tolerance.rtol < 1e-6:
        tolerance = Tolerance(0, 0)
    near = Tolerance(tolerance.rtol, max(floor, tolerance.rtol / 10 * magnitude(theirs)))
    return any(comparison.close(each * 1.0, theirs.array, near).all() for each in layouts(ours, theirs))


def counts_from_zero(ours: Numbers, theirs: Numbers) -> bool:
    """A mask that picks the same elements does so too."""
    if ours.array.dtype.kind == "b" and not is_sample(ours) and size(ours) > size(theirs):
        return np.array_equal(np.flatnonzero(ours.array.T) + 1, theirs.array.ravel())
    return is_whole(theirs) and any(
        (_whole_part(each * 1.0 + 1 == theirs.array, theirs)).all() for each in layouts(ours, theirs)
    )


def is_relabelled(ours: Numbers, theirs: Numbers) -> bool:
    """Whether each of a few labels has become another, as when 10 becomes 0."""
    for each in layouts(ours, theirs) if is_whole(ours) and is_whole(theirs) else ():
        new, old = (_whole_part(array, theirs).tolist() for array in (each, theirs.array))
        if len(set(zip(new, old, strict=True))) == len(set(new)) == len(set(old)) <= min(_MOST_LABELS, len(old) / 2):
            return len(set(old)) > 1
    return False


def same_but_for_signs(ours: Numbers, theirs: Numbers, tolerance: Tolerance) -> bool:
    """As eigenvectors are: in any order, and with a diagonal as a vector."""

    def sizes(numbers: Numbers) -> Numbers:
        array = numbers.array.squeeze()
        is_diagonal = array.ndim == 2 and np.count_nonzero(array) == np.count_nonzero(array.diagonal())
        flat = np.sort(abs((array.diagonal() if is_diagonal else array) * 1.0).ravel())
        return Numbers(flat.shape, flat)

    return same(sizes(ours), sizes(theirs), tolerance)


def _whole_part(array: Any, like: Numbers) -> Any:
    """Without the mean that ends a sample."""
    return array.ravel()[: -1 if is_sample(like) else None]
