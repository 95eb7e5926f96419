"""Recognise an exercise's arguments among the values that a program holds, by the values themselves."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations
from typing import Any

import numpy as np

from pyport.adapting import names
from pyport.adapting.portions import Cut, Kind, Portion, Shape, Slot, is_whole, kinds, position, starts_with_ones
from pyport.exercise.model import Function
from pyport.running.model import Seen, Spot

_MOST_COLUMNS, _MOST_NUMBERS = 12, 10
_ONES, FEATURE, _TARGET, _UNKNOWN = "1fy?"


@dataclass(frozen=True)
class Option:
    """One way in which the program may hold one argument."""

    slots: tuple[Slot, ...]
    doubt: int  # lower is likelier


class Recognised:
    """What some values may be, for a function that has a table of examples."""

    def __init__(self, function: Function, values: Mapping[Spot, Seen]) -> None:
        table, column = position(function, Kind.TABLE), position(function, Kind.COLUMN)
        assert table is not None
        assert column is not None
        self.function, self.values, self.table, self.column = function, values, table, column
        self._patterns = {spot: found for spot, seen in values.items() if (found := _pattern(function, seen.array))}
        known = [length for length, pattern in self._patterns.values() if FEATURE in pattern or _TARGET in pattern]
        self.is_exercise_data = bool(known)
        # A table and a column have a length in common, which a record of costs has with nothing.
        lengths = Counter(known or (length for length, _ in self._patterns.values()))
        self.rows = max(lengths, key=lambda length: (lengths[length], length), default=0)

    @property
    def is_main_data(self) -> bool:
        """The exercise's further data is shorter."""
        further = self.function.knowledge.further_data().values()
        return self.is_exercise_data and all(self.rows > len(table) for table in further)

    def is_known(self, spot: Spot) -> bool:
        return _UNKNOWN not in self._patterns[spot][1]

    def of_data(self, argument: int) -> Iterator[Option]:
        for spot, (length, pattern) in self._patterns.items():
            for portion in self._portions(pattern) if length == self.rows else ():
                if portion.argument == argument and portion.covers:
                    doubt = self._doubt(self.function.parameters[argument], spot) + 4 * (_UNKNOWN in pattern)
                    yield Option((self._slot(spot, portion),), doubt)

    def of_vector(self, argument: int, columns: int, cut: Cut) -> Iterator[Option]:
        """A vector that goes with the table's columns has as many entries as the author's table has, in its order."""
        name, usual = self.function.parameters[argument], self.function.usual_case.arguments
        size = columns if usual[argument].size == usual[self.table].shape[1] else usual[argument].size
        portion, has_ones = Portion(argument, "backwards" if cut == "backwards" else "whole"), cut != "features"
        for spot, seen in self.values.items():
            if seen.array.size == size > 1 and seen.array.ndim <= 2 and size in seen.array.shape:
                yield Option((self._slot(spot, portion),), self._doubt(name, spot))
                if size == 2 and not has_ones:  # nothing then shows which of the two comes first
                    yield Option((self._slot(spot, Portion(argument, "backwards")),), self._doubt(name, spot) + 1)
        numbers = self._numbers()  # likeliest first, and so are their pairs
        pairs = sorted(permutations(numbers, 2), key=lambda pair: max(map(numbers.index, pair)))
        for pair in pairs if size == 2 else ():
            slots = tuple(self._slot(spot, Portion(argument, "element", k)) for k, spot in enumerate(pair))
            yield Option(slots, 1 + sum(self._doubt(f"{name}({k + 1})", spot) for k, spot in enumerate(pair)) // 2)

    def of_number(self, argument: int) -> Iterator[Option]:
        counts = kinds(self.function)[argument] is Kind.COUNT
        is_positive = self.function.usual_case.arguments[argument].item() > 0
        for spot in self._numbers():
            value = self.values[spot].array
            if (is_whole(value) and value.item() >= 1) if counts else (value.item() > 0 or not is_positive):
                unlikely = value.item() == self.rows or (not counts and value.item() > 2)
                doubt = self._doubt(self.function.parameters[argument], spot) + 2 * unlikely
                if not (counts and unlikely and doubt > 4):  # the number of examples is no number of steps
                    yield Option((self._slot(spot, Portion(argument)),), doubt)

    def derived(self, taken: set[Spot], count: tuple[int, float] | None) -> Iterator[Slot]:
        """Other values that must change with the arguments. `count` is a count's position and the author's value."""
        for spot, seen in self.values.items():
            array = seen.array
            if spot in taken:
                continue
            if array.ndim == 0 and array.item() == self.rows:
                yield self._slot(spot, Portion(self.table, "rows"))
            elif self._patterns.get(spot) == (self.rows, _ONES):
                yield self._slot(spot, Portion(self.table, "ones"))
            elif count and array.size == count[1] > 2 and not array.any() and array.squeeze().ndim == 1:
                yield self._slot(spot, Portion(count[0], "blank record"))

    def _numbers(self) -> list[Spot]:
        numbers = [spot for spot, seen in self.values.items() if seen.array.size == 1 and np.isfinite(seen.array).all()]
        return numbers[:_MOST_NUMBERS]

    def _doubt(self, ours: str, spot: Spot) -> int:
        rank = names.value_rank(self.function, ours, spot[-1])
        return 6 if rank is None else min(rank, 2)

    def _portions(self, pattern: str) -> Iterator[Portion]:
        if pattern in (_TARGET, _UNKNOWN):
            yield Portion(self.column)
        for joined in (None, self.column):
            if joined is not None and pattern[-1] not in (_TARGET, _UNKNOWN):
                continue
            own = pattern if joined is None else pattern[:-1]
            features = own.strip(_ONES)
            if features and set(features) <= {FEATURE, _UNKNOWN} and len(own) - len(features) <= 1:
                has_ones = starts_with_ones(self.function)
                cut: Cut = (
                    "whole" if own[0] == _ONES or not has_ones else "backwards" if own[-1] == _ONES else "features"
                )
                yield Portion(self.table, cut, joined=joined)

    def _slot(self, spot: Spot, portion: Portion) -> Slot:
        seen = self.values[spot]
        shape: Shape = "own"
        if seen.array.size == 1:
            shape = ("own", "flat and boxed", "boxed")[min(seen.array.ndim, 2)]
        elif seen.array.ndim == 1:
            shape = "flat"
        elif len(seen.array) < seen.array.shape[1]:
            shape = "turned"
        return Slot(spot, portion, shape, seen.holder, as_seen=True)


def _pattern(function: Function, array: Any) -> tuple[int, str] | None:
    """The number of examples in an array, and a letter for each of its columns."""
    if array.ndim not in (1, 2) or max(array.shape) < 3:
        return None
    table = array.reshape(-1, 1) if array.ndim == 1 else array if len(array) >= array.shape[1] else array.T
    if not 0 < table.shape[1] <= _MOST_COLUMNS:
        return None
    letters = [_letter(function, column.astype(float).tobytes()) for column in table.T]
    return (len(table), "".join(filter(None, letters))) if all(letters) else None


@lru_cache(maxsize=512)
def _letter(function: Function, content: bytes) -> str | None:
    """The exercise's columns are known by their values, also in part, in another order, or scaled."""
    column = np.frombuffer(content)
    if (column == column[0]).all() or not np.isfinite(column).all():
        return _ONES if column[0] == column[-1] == 1 else None
    for letter, known in known_columns(function) if len(column) >= 10 else ():
        if len(column) <= len(known):
            ordered = np.sort(known)
            near = ordered[np.searchsorted(ordered, column - 1e-6 * abs(column)).clip(max=len(known) - 1)]
            if (abs(near - column) <= 1e-6 * abs(column)).all():
                return letter
            with np.errstate(all="ignore"):
                ours, theirs = known[-len(column) :] - known[-len(column) :].mean(), column - column.mean()
                if ours @ theirs > (1 - 1e-9) * np.sqrt((ours @ ours) * (theirs @ theirs)):
                    return letter
    return _UNKNOWN


@lru_cache(maxsize=16)
def known_columns(function: Function) -> list[tuple[str, Any]]:
    found = []
    further = function.knowledge.further_data()
    for letter, kind in ((FEATURE, Kind.TABLE), (_TARGET, Kind.COLUMN)):
        k = kinds(function).index(kind)
        for table in (function.usual_case.arguments[k], further.get(function.parameters[k], np.empty((0, 0)))):
            found += [(letter, column) for column in table.T[:_MOST_COLUMNS] if np.ptp(column)]
    return found
