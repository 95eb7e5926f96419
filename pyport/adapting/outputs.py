"""Find each of the exercise's outputs among what a run returned or left behind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any, Literal

import numpy as np

from pyport.adapting import names
from pyport.adapting.adapter import Adapter, LoopAdapter, spot_name
from pyport.exercise.model import Function
from pyport.running.model import Outcome, Spot
from pyport.values import comparison
from pyport.values.cases import Agrees, Case

WHOLE: Spot = ("returned",)
_MOST_NUMBERS = 8


@dataclass(frozen=True)
class Pick:
    """Where an output is. Several spots are its elements."""

    spots: tuple[Spot, ...]
    part: Literal["", "last row", "last column", "last entries"] = ""
    backwards: bool = False
    base: int | None = field(default=None, compare=False)  # what positions count from, once that has been seen

    @property
    def is_returned(self) -> bool:
        return self.spots[0][0] == "returned"

    def __str__(self) -> str:
        places = [
            f"item {int(s[1]) + 1}" if s[0] == "returned" and s[1:] else spot_name(s) or "its result"
            for s in self.spots
        ]
        return f"the {self.part} of " * bool(self.part) + " and ".join(places) + ", in reverse order" * self.backwards


def results(function: Function, outcome: Outcome) -> dict[Spot, Any]:
    value = outcome.value
    found: dict[Spot, Any] = {WHOLE: value} if len(function.outputs) == 1 else {}
    items = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else [value]
    if not found or isinstance(value, list | dict):
        found |= {("returned", k): item for k, item in enumerate(items)}
    if not any(isinstance(value, list) for case in function.cases for value in case.expected):  # Octave has no cells
        arrays = {spot: comparison.numeric(item) for spot, item in found.items() if isinstance(item, list)}
        found |= {spot: array for spot, array in arrays.items() if array is not None}
    return {spot: item for spot, item in {**found, **outcome.left}.items() if item is not None}


def taken(pick: Pick | None, found: dict[Spot, Any]) -> Any:
    if pick is None or any(spot not in found for spot in pick.spots):
        return None
    values = [found[spot] for spot in pick.spots]
    if pick.part == "last entries":
        values = [value.ravel()[-1:] if isinstance(value, np.ndarray) else value for value in values]
    if len(values) > 1:
        return np.array([value.item() for value in values]) if all(map(_is_number, values)) else values[0]
    value = values[0]
    if pick.part and isinstance(value, np.ndarray) and value.ndim > 1 and value.size:
        value = value[-1] if pick.part == "last row" else value[:, -1]
    return np.flip(value) if pick.backwards and isinstance(value, np.ndarray) else value


def _is_number(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.size == 1


def choose(
    adapter: Adapter, case: Case, found: dict[Spot, Any], agrees: Agrees, exact: bool
) -> tuple[Pick | None, ...]:
    """With `exact`, each output must be returned in its own place."""
    function = adapter.function
    own = [Pick((WHOLE if len(function.outputs) == 1 else ("returned", k),)) for k in range(len(function.outputs))]
    if exact:
        # A port may give more than the one output that is asked for.
        items, expected = [spot for spot in found if spot[0] == "returned" and spot[1:]], case.expected[0]
        is_several = len(adapter.block.facts.result_lines) > 2 or not isinstance(found.get(WHOLE), np.ndarray)
        gives_more = len(own) == 1 and items and is_several
        if gives_more and isinstance(expected, np.ndarray) and not agrees(found.get(WHOLE), expected):
            return (Pick((min(items, key=lambda spot: comparison.aligned(found[spot], expected) is None),)),)
        # Or a second set of outputs, such as those with a penalty after those without.
        for start in range(len(items) - len(own), 0, -1) if len(own) > 1 else ():
            pairs = list(zip((found[spot] for spot in items[start:]), case.expected, strict=False))
            if agrees(*pairs[0]) and all(np.size(_or_nothing(a)) == np.size(_or_nothing(b)) for a, b in pairs):
                return tuple(Pick((spot,)) for spot in items[start : start + len(own)])
        return tuple(pick if pick.spots[0] in found else None for pick in own)
    picks: list[Pick | None] = [None] * len(own)
    offers = [{pick: taken(pick, found) for pick in _offers(adapter, k, case, found)} for k in range(len(own))]

    for k in (k for k, part in enumerate(function.parts) if part.minor):
        offers[k] = {pick: value for pick, value in offers[k].items() if not _leads_to(value, case.expected[0], agrees)}

    def settle(test: Callable[[int, Pick, Any], object]) -> None:
        for k, offered in enumerate(offers):
            used = {spot for pick in picks if pick and not pick.part for spot in pick.spots}
            if picks[k] is None:
                free = [pick for pick, value in offered.items() if used.isdisjoint(pick.spots) and test(k, pick, value)]
                picks[k] = min(free, key=lambda pick: _distance(offered[pick], case.expected[k]), default=None)

    def fits(k: int, value: Any) -> bool:
        return isinstance(case.expected[k], np.ndarray) and comparison.aligned(value, case.expected[k]) is not None

    def is_like_a_record(k: int, pick: Pick, value: Any) -> bool:
        if not (function.parts[k].minor and isinstance(value, np.ndarray) and value.squeeze().ndim < 2):
            return False
        is_counter = _is_number(value) and value.dtype.kind != "f"  # such as j
        named = names.value_rank(function, function.outputs[k], pick.spots[0][-1]) is not None and not is_counter
        in_step = abs(value.size - case.expected[k].size) <= 1 and value.size > 2
        near = _is_number(value) and value.dtype.kind == "f" and _distance(value, case.expected[k].flat[-1:]) < 0.05
        return pick.is_returned or named or in_step or near

    # Shape comes first: outputs of one shape in another order would fool a caller, so they must fail.
    unique = [sum(np.shape(other) == np.shape(one) for other in _arrays(case)) == 1 for one in _arrays(case)]
    settle(lambda k, pick, value: pick == own[k] and fits(k, value) and not unique[k])
    settle(lambda k, pick, value: pick.is_returned and not pick.part and agrees(value, case.expected[k]))
    settle(lambda k, pick, value: pick.is_returned and agrees(value, case.expected[k]))
    if isinstance(adapter, LoopAdapter) and not _is_array(found.get(("returned", 0)), case.expected[0].size):
        settle(lambda k, pick, value: agrees(value, case.expected[k]))
        settle(lambda k, pick, value: k == 0 and _is_start(adapter, pick))  # a loop moves its start in place
    settle(lambda k, pick, value: pick.is_returned and not pick.part and fits(k, value) and not function.parts[k].minor)
    settle(lambda k, pick, value: agrees(value, case.expected[k]))
    settle(lambda k, pick, value: pick == own[k] and not function.parts[k].minor and np.size(_or_nothing(value)) > 1)
    settle(lambda k, pick, value: fits(k, value) and not (pick.part and function.parts[k].minor))
    settle(lambda k, pick, value: pick == own[k] and not function.parts[k].minor)
    settle(lambda k, pick, value: not pick.part and is_like_a_record(k, pick, value))
    # What is left in an output's place is that output, misshapen, unless it is a record of the main one.
    if not any(pick.part and fits(0, value) for pick, value in offers[0].items()):
        settle(lambda k, pick, value: pick == own[k])
    return tuple(picks)


def _leads_to(value: Any, main: Any, agrees: Agrees) -> bool:
    """Whether it is the record of one element of the main output."""
    is_record = isinstance(value, np.ndarray) and isinstance(main, np.ndarray) and value.size > main.size == 2
    return (
        is_record and value.squeeze().ndim == 1 and any(agrees(value.ravel()[-1:], each) for each in main.reshape(2, 1))
    )


def _is_array(value: Any, size: int) -> bool:
    return isinstance(value, np.ndarray) and value.size == size


def _is_start(adapter: Adapter, pick: Pick) -> bool:
    function = adapter.function
    start = (slot for slot in adapter.slots if function.parameters[slot.portion.argument] == function.outputs[0])
    return not pick.part and list(pick.spots) == [slot.spot for slot in sorted(start, key=lambda s: s.portion.element)]


def _or_nothing(value: Any) -> Any:
    return value if isinstance(value, np.ndarray) else ()


def _arrays(case: Case) -> list[Any]:
    return [_or_nothing(value) for value in case.expected]


def _offers(adapter: Adapter, k: int, case: Case, found: dict[Spot, Any]) -> Iterator[Pick]:
    function, expected = adapter.function, case.expected[k]
    name = function.outputs[k]
    given = [
        slot for slot in adapter.slots if slot.portion.covers and function.parameters[slot.portion.argument] == name
    ]
    cuts = {slot.portion.cut for slot in given}
    # An output that is also an argument comes back in the order in which it went in.
    is_short = isinstance(expected, np.ndarray) and expected.size <= 3 and name in function.parameters
    orders = [True] if "backwards" in cuts else [False, True] if is_short and "whole" not in cuts else [False]
    inputs = {slot.spot for slot in adapter.slots if slot.portion.covers} - {slot.spot for slot in given}
    spots = [spot for spot in found if spot not in inputs]
    lengths = {length + more for length in _steps(case) for more in (0, 1)}
    for spot in spots:
        value = found[spot]
        yield from (Pick((spot,), "", backwards) for backwards in orders)
        if isinstance(value, np.ndarray) and value.squeeze().ndim > 1 and lengths & set(value.shape):
            yield from (Pick((spot,), part, back) for part in ("last row", "last column") for back in orders)
    if is_short and expected.size == 2:
        for returned in (True, False):
            numbers = [spot for spot in spots if _is_number(found[spot]) and (spot[0] == "returned") == returned]
            numbers.sort(key=lambda spot: all(spot != slot.spot for slot in given))
            yield from map(Pick, permutations(numbers[:_MOST_NUMBERS], 2))
        records = [s for s in spots if isinstance(found[s], np.ndarray) and found[s].squeeze().shape in zip(lengths)]
        yield from (Pick(pair, "last entries") for pair in permutations(records[:_MOST_NUMBERS], 2))


def _steps(case: Case) -> Sequence[int]:
    """The lengths of any records among the outputs."""
    return [value.size for value in case.expected[1:] if isinstance(value, np.ndarray)]


def _distance(value: Any, expected: Any) -> float:
    """Roughly how far apart two arrays are, whatever their lengths."""
    if not (isinstance(value, np.ndarray) and isinstance(expected, np.ndarray) and value.size and expected.size):
        return np.inf
    shared = min(value.size, expected.size)
    ours, theirs = value.ravel()[-shared:], expected.ravel()[-shared:]
    with np.errstate(all="ignore"):
        error = float(np.mean(abs(ours * 1.0 - theirs) / (abs(ours * 1.0) + abs(theirs * 1.0) + 1e-300)))
    return (error if error == error else 1) + (abs(value.size - expected.size) > 1) * (
        value.size != 1 or expected.size > 1
    )
