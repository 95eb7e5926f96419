"""Other arguments, like a case's own. An edit that fits the given cases by chance will not fit these.

A translation may rely on what the given arguments have in common, so each change keeps signs, zeros, symmetry and
order, and leaves positions and labels whole.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def variations(arguments: Sequence[Any]) -> list[tuple[Any, ...]]:
    """Those that differ from the arguments, and from one another."""
    longest = max((side for each in arguments if isinstance(each, np.ndarray) for side in each.shape), default=0)
    bent = _each(arguments, _bent)
    found = [tuple(arguments)]
    for varied in (
        bent,
        _each(bent, _rearranged),
        _each(_each(bent, _bent), _counted_up),
        _each(bent, lambda array: _shortened(array, longest)),
    ):
        if not any(_same(varied, other) for other in found):
            found.append(varied)
    return found[1:]


def _each(arguments: Sequence[Any], change: Callable[[Array], Array]) -> tuple[Any, ...]:
    def changed(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: changed(item) for name, item in value.items()}
        if isinstance(value, np.ndarray) and value.size and np.isfinite(value).all():
            return change(value).astype(value.dtype)
        return value

    return tuple(map(changed, arguments))


def _same(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, dict):
        return _same(tuple(ours.values()), tuple(theirs.values()))
    if isinstance(ours, tuple):
        return all(map(_same, ours, theirs))
    return ours is theirs or np.array_equal(ours, theirs)


def _is_whole(array: Array) -> bool:
    return array.dtype.kind in "biu" or (array.dtype.kind == "f" and bool((array % 1 == 0).all()))


def _bent(array: Array) -> Array:
    """Measurements shrink by a few percent, unevenly. Ones stay, since a column of them is a convention."""
    may_count = _is_whole(array) and (array.size == 1 or (array.min() >= 0 and array.max() <= max(array.size, 10)))
    if may_count or array.dtype.kind not in "fc":
        return array
    size = abs(array)
    bent = array * (0.93 + 0.04 * size / (size.max() or 1))
    return np.where((array == 1).all(axis=0) & (len(array) > 1), array, bent)


def _rearranged(array: Array) -> Array:
    """Rows in the opposite order; columns too, if there is one row or the matrix is square."""
    is_sorted = array.dtype.kind != "c" and array.squeeze().ndim == 1 and (np.diff(array.ravel() * 1.0) >= 0).all()
    if is_sorted or array.ndim != 2:
        return array
    return array[::-1, ::-1] if len(array) in (1, array.shape[1]) else array[::-1]


def _counted_up(array: Array) -> Array:
    """By two, so that an odd width stays odd."""
    return array + 2 if array.size == 1 and array.dtype.kind != "b" and _is_whole(array) and array.item() > 1 else array


def _shortened(array: Array, longest: int) -> Array:
    kept = longest - (2 if longest > 5 else 1 if longest > 3 else 0)
    return array[tuple(slice(kept if side == longest else None) for side in array.shape)]
