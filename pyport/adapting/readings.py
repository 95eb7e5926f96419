"""Read a port's output in Octave's convention, where the function's meaning allows another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from pyport.adapting.adapter import Adapter
from pyport.adapting.outputs import Pick
from pyport.adapting.portions import blocks_of
from pyport.values import comparison, restating
from pyport.values.cases import Agrees, Case
from pyport.values.meaning import Meaning
from pyport.values.tolerance import FLOOR

Reading = Literal["zero-based", "unrolled-by-rows", "diagonal-as-vector", "free-signs", "other-optimiser"]


def with_base(pick: Pick | None, value: Any, expected: Any) -> Pick | None:
    """The first positions that come back show what they count from, and all later ones must do the same."""
    array = comparison.aligned(value, expected) if isinstance(expected, np.ndarray) else None
    if pick is None or pick.base is not None or array is None or not array.size:
        return pick
    return replace(pick, base=int((array * 1 + 1 == expected).sum() <= (array == expected).sum()))


class Reader:
    """For the outputs of one call."""

    def __init__(self, adapter: Adapter, meaning: Meaning, case: Case, agrees: Agrees) -> None:
        self.adapter, self.meaning, self.case, self.agrees = adapter, meaning, case, agrees
        self.used: set[tuple[Reading, int]] = set()
        self._signs: Any = None  # of the first output that has any

    def read(self, k: int, value: Any, pick: Pick | None) -> Any:
        expected, meaning = self.case.expected[k], self.meaning
        given = comparison.numeric(value)
        if given is None or not isinstance(expected, np.ndarray):
            return value
        if k in meaning.diagonal_outputs and restating.is_diagonal(expected):
            matrix = restating.on_diagonal(given, expected)
            value = value if matrix is None else self._using("diagonal-as-vector", k, matrix)
        if pick and pick.base == 0:
            value = self._using("zero-based", k, np.asarray(given.astype(np.result_type(given, np.int64)) + 1))
        array = comparison.aligned(value, expected)
        if array is None:
            return value
        restated = self._restated(k, array, expected)
        return (
            value if restated is array else restated.reshape(given.shape if given.size == array.size else array.shape)
        )

    def _restated(self, k: int, array: Any, expected: Any) -> Any:
        meaning = self.meaning
        for portion in (slot.portion for slot in self.adapter.slots if slot.portion.cut == "by rows"):
            if is_like(expected, self.case.arguments[portion.argument]):
                blocks = blocks_of(self.adapter.function, self.case, portion.argument)
                array = self._using("unrolled-by-rows", k, restating.by_rows(array, blocks, back=True))
                break
        if k in meaning.free_signs and expected.ndim == 2:
            array = self._with_signs(k, array, expected)
        if self.agrees(array, expected):
            return array
        with np.errstate(all="ignore"):
            if k in meaning.rounding and (abs(array * 1.0 - expected) <= FLOOR + 1e-9 * abs(expected)).all():
                return expected
            if k in meaning.optimised and restating.is_near_optimum(array * 1.0, expected, rivals_of(self.case, k)):
                return self._using("other-optimiser", k, expected)
        return array

    def _with_signs(self, k: int, array: Any, expected: Any) -> Any:
        axis = self.meaning.free_signs[k]
        signs = restating.signs(array, expected, axis)
        if self.meaning.signs_are_tied and axis != "whole":
            # A left vector and its right one change sign together, or their product would be another matrix.
            self._signs = signs.ravel().copy() if self._signs is None else self._signs
            shared = min(signs.size, self._signs.size, self._rank())
            signs.flat[:shared] = self._signs[:shared]
        return array if np.allclose(signs, 1) else self._using("free-signs", k, array * signs)

    def _rank(self) -> int:
        """Vectors beyond the singular values that are not zero have no partners."""
        diagonals = (abs(value.diagonal()) for value in self.case.expected if restating.is_diagonal(value))
        return next((int((each > 1e-9 * each.max()).sum()) for each in diagonals), 2**31)

    def _using(self, reading: Reading, k: int, value: Any) -> Any:
        self.used.add((reading, k))
        return value


def is_like(output: Any, vector: Any) -> bool:
    """Whether an output is unrolled as this argument is, as a gradient is."""
    return isinstance(output, np.ndarray) and output.squeeze().shape == (vector.size,)


def rivals_of(case: Case, k: int) -> Sequence[Any]:
    return [each[k] for each in case.probed.rivals if np.shape(each[k]) == np.shape(case.expected[k])]
