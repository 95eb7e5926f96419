"""What is evident of some arguments. A port may rely on it, so an input that lacks it proves nothing."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
RANGES = ("positive", "not negative", "negative", "not zero", "between 0 and 1")  # what a branch may provide for
# What a value that lies on one of the original's own limits may cost an array.
ON_A_LIMIT = (*RANGES, "without repeats", "evenly spaced", "centred")
_FEWEST_FOR_A_PATTERN = 3


def is_real(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.size > 0 and value.dtype.kind in "biuf"


def is_whole(value: Array) -> bool:
    return bool(np.isfinite(value).all() and (value * 1.0 % 1 == 0).all())


def lost(names: Sequence[str], given: Sequence[Any], varied: Sequence[Any], spared: Collection[str] = ()) -> str:
    """The first property that the given arguments have and the varied ones lack, in words; or nothing."""
    for name, old, new in zip(names, given, varied, strict=False):
        if is_real(old) and new is not old:
            with np.errstate(all="ignore"):
                kept = {*_of_array(new * 1.0), *spared}
                if missing := [each for each in _of_array(old * 1.0) if each not in kept]:
                    return f"{name} is no longer {missing[0]}"
    ties = set(_ties(names, varied))
    return next((f"it is no longer so that {each}" for each in _ties(names, given) if each not in ties), "")


def _of_array(array: Array) -> Iterator[str]:
    if is_whole(array):
        yield "whole"
    if array.size > 1 and (array == array.flat[0]).all():
        yield from ["not negative"] * bool(array.flat[0] > 0)
        return  # zeros or ones, which stand in for any values
    signs = (array > 0, array >= 0, array < 0, array != 0, (array >= 0) & (array <= 1) & (array != 0).any())
    for words, holds in zip(RANGES, signs, strict=True):
        # One whole number is no fraction, and among numbers of both signs none is special.
        is_chance = (words == "between 0 and 1" and array.size == 1 and is_whole(array)) or (
            words == "not zero" and array.size > 1
        )
        yield from [words] * bool(holds.all() and not is_chance)
    if array.size > 1:
        yield from _of_values(array)
        yield from _of_vector(array.ravel()) if array.squeeze().ndim == 1 else _of_matrix(array)


def _of_values(array: Array) -> Iterator[str]:
    values, counts = np.unique(array, return_counts=True)
    yield from ["without repeats"] * bool(counts.max() == 1)
    if is_whole(array) and np.array_equal(values, np.arange(len(values)) + values[0]) and values[0] in (0, 1):
        if counts.min() > 1:
            yield f"made of the labels {values[0]:g} to {values[-1]:g}, each more than once"
        elif counts.max() == 1 and array.size > _FEWEST_FOR_A_PATTERN:
            yield "a permutation"


def _of_vector(vector: Array) -> Iterator[str]:
    steps = np.diff(vector)
    if len(vector) >= _FEWEST_FOR_A_PATTERN or (steps > 0).all():  # two numbers in order may be an interval
        yield from ["in rising order"] * bool((steps >= 0).all())
        yield from ["in falling order"] * bool((steps <= 0).all())
    if len(vector) > _FEWEST_FOR_A_PATTERN:
        yield from ["evenly spaced"] * np.allclose(steps, steps[0], atol=0)
    yield from ["of sum 1"] * np.allclose(vector.sum(), 1) if (vector >= 0).all() else ()
    yield from ["of length 1"] * np.allclose(vector @ vector, 1)


def _of_matrix(matrix: Array) -> Iterator[str]:
    if matrix.ndim != 2:
        return
    rows, columns = matrix.shape
    yield "square" if rows == columns else "taller than wide" if rows > columns else "wider than tall"
    yield from ["led by a column of ones"] * bool((matrix[:, 0] == 1).all())
    yield from ["centred"] * np.allclose(matrix.mean(axis=0), 0, atol=1e-9 * abs(matrix).max())
    yield from ["orthonormal"] * (rows >= columns and np.allclose(matrix.T @ matrix, np.eye(columns)))
    yield from ["of sums 1"] * any(np.allclose(matrix.sum(axis=axis), 1) for axis in (0, 1))
    if rows == columns and np.isfinite(matrix).all():
        yield from ["upper triangular"] * (not np.tril(matrix, -1).any())
        yield from ["lower triangular"] * (not np.triu(matrix, 1).any())
        yield from ["tridiagonal"] * (not (np.triu(matrix, 2).any() or np.tril(matrix, -2).any()))
        yield from ["zero on the diagonal"] * (not matrix.diagonal().any())
        yield from ["diagonally dominant"] * bool((2 * abs(matrix.diagonal()) > abs(matrix).sum(axis=1)).all())
        yield from ["of full rank"] * bool(np.linalg.matrix_rank(matrix) == rows)
        if np.allclose(matrix, matrix.T, atol=0):
            yield "symmetric"
            yield from ["positive definite"] * bool(np.linalg.eigvalsh(matrix)[0] > 0)


def _ties(names: Sequence[str], arguments: Sequence[Any]) -> Iterator[str]:
    """How the arguments go with one another."""
    real = [(name, value * 1.0) for name, value in zip(names, arguments, strict=False) if is_real(value)]
    numbers = [(name, value.item()) for name, value in real if value.size == 1]
    arrays = [(name, value) for name, value in real if value.size > 1]
    for name, number in numbers:
        for other, array in arrays if number > 1 else ():
            yield from [f"{name} is a side of {other}"] * (number in array.shape)
            yield from [f"{name} is at most the shorter side of {other}"] * (number % 1 == 0 and number <= _side(array))
            yield from [f"{name} is the largest of {other}"] * bool(is_whole(array) and number == array.max())
    for (name, number), (other, second) in combinations(numbers, 2):
        yield from [f"{name} is below {other}"] * (number < second)
    for (name, array), (other, second) in combinations(arrays, 2):
        if array.shape == second.shape and (array == 0).any() and array.any():
            yield from [f"{name} and {other} have the same zeros"] * np.array_equal(array == 0, second == 0)


def _side(array: Array) -> int:
    return int(min(array.squeeze().shape))
