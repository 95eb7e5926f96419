"""The ways in which an author may divide up and hold an exercise's arguments."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from pyport.exercise.model import Function
from pyport.guest.wire import Handle
from pyport.running.model import Callback, Holder, Spot
from pyport.values import restating
from pyport.values.cases import Case, Role
from pyport.values.meaning import Block

_FEWEST_EXAMPLES, _MOST_SHARED = 10, 1000


class Kind(Enum):
    """What sort of thing a parameter is, going by the exercise's cases."""

    TABLE = auto()  # a row for each example
    COLUMN = auto()  # a number for each example
    VECTOR = auto()
    MATRIX = auto()
    COUNT = auto()
    NUMBER = auto()
    OTHER = auto()


@lru_cache(maxsize=64)
def kinds(function: Function) -> tuple[Kind, ...]:
    """There are examples only where a table and a column of one length show which way they lie."""
    cases = function.cases_for(Role.SHORT, Role.FULL)
    given = [[case.arguments[k] for case in cases if k < len(case.arguments)] for k in range(len(function.parameters))]
    found = [_kind(values) for values in given if values]
    for table, column in ((a, b) for a in range(len(found)) for b in range(len(found))):
        if (found[table], found[column]) == (Kind.MATRIX, Kind.VECTOR) and Kind.TABLE not in found:
            shapes = zip(given[table], given[column], strict=False)
            if all(
                X.ndim == 2 and X.shape[1] < len(X) >= _FEWEST_EXAMPLES and y.shape == (len(X), 1) for X, y in shapes
            ):
                found[table], found[column] = Kind.TABLE, Kind.COLUMN
    return tuple(found)


def _kind(values: list[Any]) -> Kind:
    if not all(isinstance(value, np.ndarray) for value in values):
        return Kind.OTHER
    if all(value.size == 1 for value in values):
        return Kind.COUNT if all(is_whole(value) and value.item() >= 1 for value in values) else Kind.NUMBER
    return Kind.VECTOR if all(value.ndim == 2 and 1 in value.shape for value in values) else Kind.MATRIX


def is_whole(value: Any) -> bool:
    return bool(value.dtype.kind in "iuf" and (value % 1 == 0).all())


def position(function: Function, kind: Kind) -> int | None:
    return next((k for k, each in enumerate(kinds(function)) if each is kind), None)


@lru_cache(maxsize=64)
def label_counts(function: Function) -> dict[int, int]:
    """Each argument that only says how many labels there are, with the one that holds those."""
    cases, sorts = function.cases_for(Role.SHORT, Role.FULL), kinds(function)
    labels = [k for k in (function.meaning.index_arguments if function.meaning else ()) if k < len(sorts)]

    def counts(k: int, of: int) -> bool:
        given = [(case.arguments[k], case.arguments[of]) for case in cases if max(k, of) < len(case.arguments)]
        return all(
            np.array_equal(np.unique(each), np.arange(min(count.item(), each.size)) + 1) and count == each.max() > 1
            for count, each in given
        )

    vectors = [k for k in labels if sorts[k] in (Kind.COLUMN, Kind.VECTOR)]
    return {k: of for k, kind in enumerate(sorts) for of in vectors if kind is Kind.COUNT and counts(k, of)}


@lru_cache(maxsize=64)
def implied_counts(function: Function) -> frozenset[int]:
    """The arguments that only say how many labels there are, or how long an array is. A port may count for itself."""
    cases = function.cases_for(Role.SHORT, Role.FULL)

    def is_a_side(k: int) -> bool:
        """In the varied cases too, which shows that the original takes no other value."""
        every = [case.arguments for case in (*cases, *(each.case for each in function.varied)) if case.arguments[k:]]
        sides = ({side for each in given if isinstance(each, np.ndarray) for side in each.shape} for given in every)
        return bool(function.varied) and all(
            given[k].item() in of - {1} for given, of in zip(every, sides, strict=True)
        )

    numbers = [k for k, kind in enumerate(kinds(function)) if kind is Kind.COUNT]
    return frozenset({*label_counts(function), *filter(is_a_side, numbers)})


def starts_with_ones(function: Function) -> bool:
    table = position(function, Kind.TABLE)
    return table is not None and all((case.arguments[table][:, 0] == 1).all() for case in function.cases)


Cut = (
    Literal["whole", "backwards", "features", "ones", "element", "rows", "blank record"]
    | Literal["from 0", "by rows", "diagonal", "with ones", "indicators", "numbers"]
)
Shape = Literal["own", "flat", "turned", "boxed", "flat and boxed"]


@dataclass(frozen=True)
class Portion:
    """Some of an argument, or something that follows from it."""

    argument: int
    cut: Cut = "whole"
    element: int = 0
    joined: int | None = None  # another argument, which stands beside it as the last column

    @property
    def covers(self) -> tuple[int, ...]:
        """The arguments whose values it carries."""
        if self.cut in ("ones", "rows", "blank record"):
            return ()
        return (self.argument,) if self.joined is None else (self.argument, self.joined)

    def of(self, arguments: Sequence[Any]) -> Any:
        value = arguments[self.argument]
        match self.cut:
            case "backwards":
                value = value[::-1] if value.shape[1] == 1 else value[:, ::-1]
            case "features":
                value = value[:, 1:]
            case "ones":
                value = value[:, :1]
            case "element":
                value = value.reshape(-1, 1)[[self.element]]
            case "rows":
                value = np.array([[float(len(value))]])
            case "from 0":
                value = value - 1
            case "numbers":
                value = value * 1.0
            case "diagonal":
                value = value.diagonal().reshape(-1, 1)
            case "with ones":
                value = np.hstack([np.ones((len(value), 1)), value])
            case "indicators":
                value = (value.reshape(-1, 1) == np.arange(1, value.max() + 1)) * 1.0
            case "blank record":
                value = np.zeros((int(value.item()), 1))
        return value if self.joined is None else np.hstack([value, arguments[self.joined]])


@dataclass(frozen=True)
class Slot:
    """Where a portion goes, and in what form."""

    spot: Spot
    portion: Portion
    shape: Shape = "own"
    holder: Holder = "array"
    as_seen: bool = False  # whether the author's own value there is the pattern for its container

    @property
    def is_parameter(self) -> bool:
        return self.spot[0] in ("argument", "constructor") and len(self.spot) == 2


@lru_cache(maxsize=4096)
def laid_out(function: Function, case: Case, portion: Portion, shape: Shape) -> Any:
    """The same object every time, so that it is sent to a hand-in once."""
    value = portion.of(case.arguments)
    if isinstance(value, Handle):
        outputs = function.meaning.handle_outputs.get(portion.argument, 1) if function.meaning else 1
        return Callback(value, outputs, function.for_handles)
    if portion.cut == "by rows":
        value = restating.by_rows(value, blocks_of(function, case, portion.argument))
    if not isinstance(value, np.ndarray) or shape == "boxed":
        return value
    is_vector = value.ndim == 2 and 1 in value.shape
    if value.size == 1 and shape != "flat and boxed" and portion.cut != "blank record":
        value = value.reshape(())
    elif shape != "own":
        value = value.T if shape == "turned" else value.ravel() if is_vector else value
    return _shared(value.tobytes(), value.dtype, value.shape) if 0 < value.size <= _MOST_SHARED else value


@lru_cache(maxsize=1024)
def _shared(content: bytes, dtype: Any, shape: tuple[int, ...]) -> Any:
    """Most cases have most of their arguments in common."""
    return np.frombuffer(content, dtype).reshape(shape)


def blocks_of(function: Function, case: Case, k: int) -> Sequence[Block]:
    """The matrices in an argument. A case that Octave has not probed takes those of one with as many numbers."""
    alike = (each for each in function.cases if np.size(each.arguments[k]) == np.size(case.arguments[k]))
    return next((each.probed.blocks[k] for each in (case, *alike) if k in each.probed.blocks), ())


def arguments_in(function: Function, slots: Sequence[Slot], values: Sequence[Any]) -> dict[int, Any]:
    """The reverse: the arguments, as Octave would hold them, for which these slots have these values."""
    found: dict[int, Any] = {}
    for slot, value in zip(slots, values, strict=True):
        portion, k = slot.portion, slot.portion.argument
        array = np.array(value.T if slot.shape == "turned" else value, dtype=float)
        array = array.reshape(-1, 1) if array.ndim != 2 else array
        if portion.joined is not None:
            array, found[portion.joined] = array[:, :-1], array[:, -1:]
        if portion.cut == "element":
            found.setdefault(k, np.zeros(function.usual_case.arguments[k].shape))[portion.element] = array.item()
        elif portion.cut == "features":
            found.setdefault(k, np.hstack([np.ones((len(array), 1)), array]))
        elif portion.covers:
            found.setdefault(k, Portion(0, portion.cut).of([array]))
    return found


_HOLDERS = {"matrix": "as np.matrix", "pandas": "as pandas", "list": "as lists"}
_CUTS = {
    "backwards": "in reverse order",
    "features": "without the column of ones",
    "element": "as separate numbers",
    "with ones": "with the column of ones already there",
    "indicators": "one-hot, with a column for each label",
    "numbers": "as numbers, not truth values",
}


def name_of(function: Function, portion: Portion) -> str:
    return function.parameters[portion.argument] + f"({portion.element + 1})" * (portion.cut == "element")


def form_of(function: Function, slot: Slot) -> str:
    """In words; empty for Octave's own."""
    kind = kinds(function)[slot.portion.argument]
    is_table = kind in (Kind.TABLE, Kind.MATRIX)
    shapes = {
        "flat": "flat",
        "turned": "transposed" if is_table else "a row",
        "boxed": "a 2-D array even for one number",
        "flat and boxed": "a flat array even for one number",
    }
    joined = (
        "" if slot.portion.joined is None else f"with {function.parameters[slot.portion.joined]} as its last column"
    )
    words = (shapes.get(slot.shape), _CUTS.get(slot.portion.cut), joined, _HOLDERS.get(slot.holder))
    return ", ".join(filter(None, words))


def describe(function: Function, slots: Sequence[Slot]) -> str:
    groups: dict[str, dict[str, None]] = {}
    for slot in sorted(slots, key=lambda slot: slot.portion.argument):
        if slot.portion.covers and (words := form_of(function, slot)):
            groups.setdefault(words, {})[function.parameters[slot.portion.argument]] = None
    return "; ".join(f"{' and '.join(names)} {words}" for words, names in groups.items())
