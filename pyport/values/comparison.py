"""The one comparison: structure, then shape, then values. A scalar never matches a whole array."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.guest.wire import Unsupported
from pyport.values.tolerance import FLOOR, Tolerance

_LARGEST_COUNT = 1e13  # beyond it, rounding alone can move a double by a whole number


class Unasked(Unsupported):
    """Stands for an output that a call does not ask for. Anything agrees with it."""


@dataclass(frozen=True)
class Difference:
    """The first place where a value differs from Octave's."""

    where: str  # what to write after the output's name, such as "(2)" or ".weights{3}"
    actual: str
    expected: str
    count: int = 1
    size: int = 1
    worst: "Difference | None" = None  # the largest, if that is elsewhere

    def describe(self, name: str) -> str:
        text = f"{name}{self.where} is {self.actual} where Octave has {self.expected}"
        if self.size == 1:
            return text
        worst = f"; the worst: {self.worst.describe(name)}" if self.worst else ", and none by more" * (self.count > 1)
        return f"{text} ({self.count} of {self.size} elements differ{worst})"


def numeric(value: Any) -> NDArray[Any] | None:
    """The value as an array of numbers, if it is one."""
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, list):
        items = [numeric(item) for item in value]
        arrays = [item.squeeze() if item.size == 1 else item for item in items if item is not None]
        if len(arrays) == len(items) and len({array.shape for array in arrays}) <= 1:
            return np.array(arrays)
    return None


def aligned(actual: Any, expected: NDArray[Any], exact: bool = False) -> NDArray[Any] | None:
    """The actual numbers in Octave's shape, if the two shapes differ only by axes of length 1.

    With `exact`, a row does not stand for a column, though a flat array stands for either.
    """
    array = numeric(actual)
    if array is None:
        return None
    if array.shape == expected.shape:
        return array
    if array.size == expected.size == 0 and (array.ndim == 1 or (0, 0) in (array.shape, expected.shape)):
        return expected
    turned = exact and array.ndim == expected.ndim
    same = not turned and array.squeeze().shape == expected.squeeze().shape
    return array.reshape(expected.shape) if same else None


def close(actual: NDArray[Any], expected: NDArray[Any], tolerance: Tolerance) -> NDArray[np.bool_]:
    """Which elements agree. NaN agrees with NaN, and an infinity with the same infinity."""
    # An Octave single carries 7 digits, so no port can be held to 9.
    rtol = max(tolerance.rtol, 1e-6) if expected.dtype in (np.float32, np.complex64) else tolerance.rtol
    is_default, is_integer = tolerance.atol is None and tolerance.rtol <= Tolerance.rtol, expected.dtype.kind in "iu"
    if is_default and is_integer and actual.dtype.kind in "iu":
        return np.asarray(actual == expected)
    is_double = expected.dtype == np.float64
    expected = expected.astype(np.result_type(expected, np.float64), copy=False)
    with np.errstate(all="ignore"):
        size = abs(expected)
        allowed = (_floor(size) if tolerance.atol is None else tolerance.atol) + rtol * size
        if is_default and (is_integer or is_double):
            allowed = np.where(is_integer | _are_counts(expected), np.minimum(allowed, 0.5), allowed)
        near = (abs(actual - expected) <= allowed) & (size != np.inf)
        return np.asarray(near | (actual == expected) | ((actual != actual) & (expected != expected)))


def _floor(sizes: NDArray[Any]) -> float:
    """Zeros alone show no scale."""
    largest = float(sizes.max(initial=0, where=sizes < np.inf))
    return FLOOR * min(largest or 1, 1)


def _are_counts(values: NDArray[Any]) -> bool:
    return bool(((values == np.round(values)) & (abs(values) < _LARGEST_COUNT)).all())


def agrees(actual: Any, expected: Any, tolerance: Tolerance, exact: bool = False) -> bool:
    if isinstance(expected, np.ndarray):
        array = aligned(actual, expected, exact)
        return array is not None and bool(close(array, expected, tolerance).all())
    return difference(actual, expected, tolerance, exact) is None


def difference(actual: Any, expected: Any, tolerance: Tolerance, exact: bool = False) -> Difference | None:
    """None if the value is Octave's. Positions in a Difference count from 1, as in Octave."""
    if isinstance(expected, Unasked):
        return None
    if isinstance(expected, np.ndarray) and (array := aligned(actual, expected, exact)) is not None:
        return _first_element(array, expected, tolerance)
    if isinstance(expected, str) and isinstance(actual, str) and _is_same_text(actual, expected):
        return None
    if isinstance(expected, dict) and isinstance(actual, dict) and actual.keys() == expected.keys():
        inner = [(f".{key}", actual[key], expected[key]) for key in expected]
    elif isinstance(expected, list) and _length(actual) == len(expected):
        inner = [(f"{{{k + 1}}}", _item(actual, k), item) for k, item in enumerate(expected)]
    else:
        return Difference("", summary(actual), summary(expected))
    for step, ours, theirs in inner:
        if found := difference(ours, theirs, tolerance, exact):
            worst = found.worst and replace(found.worst, where=step + found.worst.where)
            return replace(found, where=step + found.where, worst=worst)
    return None


def _is_same_text(actual: str, expected: str) -> bool:
    """A byte that is not UTF-8 comes from Octave as U+FFFD, and a port may have decoded it in any way."""
    if "\ufffd" in expected:
        return actual.encode("ascii", "ignore") == expected.encode("ascii", "ignore")
    return actual == expected


def _length(value: Any) -> int | None:
    return len(value) if isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim) else None


def _item(sequence: Any, position: int) -> Any:
    return sequence[position, ...] if isinstance(sequence, np.ndarray) else sequence[position]


def _first_element(actual: NDArray[Any], expected: NDArray[Any], tolerance: Tolerance) -> Difference | None:
    wrong = np.flatnonzero(~close(actual, expected, tolerance).ravel(order="F"))
    if not wrong.size:
        return None

    def at(element: np.intp) -> Difference:
        index = np.unravel_index(element, expected.shape, order="F")
        position = [element] if expected.squeeze().ndim == 1 else index
        where = f"({', '.join(str(k + 1) for k in position)})" if expected.size > 1 else ""
        return Difference(where, repr(actual[index].item()), repr(expected[index].item()))

    with np.errstate(all="ignore"):
        gaps = abs(actual.ravel(order="F")[wrong] * 1.0 - expected.ravel(order="F")[wrong])
    worst = wrong[np.nan_to_num(gaps, nan=np.inf, posinf=np.inf).argmax()]
    return replace(at(wrong[0]), count=wrong.size, size=expected.size, worst=at(worst) if worst != wrong[0] else None)


def worst_error(actual: NDArray[Any], expected: NDArray[Any]) -> float:
    """The largest relative difference between two arrays of one shape."""
    with np.errstate(all="ignore"):
        errors = abs(actual.astype(complex) - expected) / np.where(expected == 0, 1, abs(expected * 1.0))
    errors[close(actual, expected, Tolerance(0, 0))] = 0
    return float(np.nan_to_num(errors, nan=np.inf).max(initial=0))


def summary(value: Any) -> str:
    """A few words on what a value is."""
    if isinstance(value, np.ndarray):
        return f"the number {value.item()!r}" if value.size == 1 else f"an array of shape {value.shape}"
    if isinstance(value, str):
        return f"the text {value!r}" if len(value) <= 500 else f"a text of {len(value)} characters"
    if isinstance(value, dict):
        return f"a struct with the fields {', '.join(list(value)[:30])}"
    if isinstance(value, list):
        return f"a list of {len(value)} items"
    return value.what if isinstance(value, Unsupported) else "None"
