"""Find a function's arguments among the variables that a loop starts with, and the numbers in its code."""

from dataclasses import replace
from typing import Any

import numpy as np

from pyport.adapting import names, portions, seen
from pyport.adapting.adapter import LoopAdapter
from pyport.adapting.portions import Kind, Portion, Slot, kinds
from pyport.adapting.recognition import Option, Recognised
from pyport.adapting.seen import Reach
from pyport.exercise.model import Function
from pyport.handin.code import Loop
from pyport.running.model import LoopOutcome, Seen, Spot

_MOST_READINGS, _LARGEST_STATE, _LARGEST_RATE = 100, 12, 2
_WRITTEN = Option((), 4)
_UNMENTIONED, _UNCHANGED, _IN_ANY_FORMULA = 8, 10, 3  # how much each of these counts against a reading


def start_of(function: Function) -> int:
    """The argument that the steps move, and that is the first output too."""
    return function.parameters.index(function.outputs[0])


def same(a: Seen, b: Seen) -> bool:
    return bool(np.array_equal(a.array, b.array, equal_nan=True))


def readings(blank: LoopAdapter, reach: Reach, ran: LoopOutcome) -> list[LoopAdapter]:
    """The blank adapter filled in, likeliest first, and once for each set of values."""
    function, loop = blank.function, blank.loop
    changed = {spot for spot, each in ran.after.items() if spot in ran.before and not same(each, ran.before[spot])}
    ordered = sorted(ran.before, key=lambda spot: (spot not in changed, not is_mentioned(spot, reach)))
    kept = (spot for spot in ordered if spot not in changed or ran.before[spot].array.size <= _LARGEST_STATE)
    values = {spot: ran.before[spot] for spot in kept}
    recognised = Recognised(function, values)
    # It may work on a part of the data, while the whole is still there.
    used = Recognised(function, {spot: each for spot, each in values.items() if is_mentioned(spot, reach)})
    recognised.rows = used.rows if used.is_exercise_data else recognised.rows
    rates = [k for k, kind in enumerate(kinds(function)) if kind is Kind.NUMBER]
    steps = _steps(function, loop, ran)

    scored: list[tuple[int, tuple[Slot, ...], dict[int, Any]]] = []
    for options in seen.combinations(recognised, [_WRITTEN], skipped=kinds(function).index(Kind.COUNT)):
        slots = [slot for option in options for slot in option.slots]
        state = {slot.spot for slot in slots if slot.portion.argument == start_of(function)}
        if not state or any(
            slot.spot in changed and slot.spot not in state for slot in slots if _is_data(function, slot)
        ):
            continue
        doubt = sum(option.doubt for option in options) + _UNCHANGED * len(state - changed)
        doubt += _UNMENTIONED * sum(not is_mentioned(slot.spot, reach) for slot in slots)
        lacking = [k for k in rates if all(slot.portion.argument != k for slot in slots)]
        for number in [n for n in reach.numbers if 0 < n <= _LARGEST_RATE] if lacking else [0.0]:
            written = dict.fromkeys(lacking, np.array([[number]]))
            scored.append((doubt + _IN_ANY_FORMULA * (number in (0.5, 1, 2)), (*slots, *steps), written))

    distinct: dict[object, LoopAdapter] = {}
    for _, found, written in sorted(scored, key=lambda each: each[0])[: 3 * _MOST_READINGS]:
        adapter = replace(blank, slots=found, written=written, reruns={})
        moved = tuple((slot.spot, slot.portion) for slot in found if slot.portion.argument == start_of(function))
        is_used = all(is_mentioned(slot.spot, reach) for slot in found)
        distinct.setdefault((moved, is_used, *(value.tobytes() for value in arguments(adapter, ran) or ())), adapter)
    return list(distinct.values())[:_MOST_READINGS]


def arguments(adapter: LoopAdapter, ran: LoopOutcome) -> list[Any] | None:
    """The steps are those that it was asked for, if it took about as many, and else those that it took."""
    if any(slot.spot not in ran.before for slot in adapter.slots):
        return None
    function = adapter.function
    values = [ran.before[slot.spot].array for slot in adapter.slots]
    found = {**adapter.written, **portions.arguments_in(function, adapter.slots, values)}
    count = kinds(function).index(Kind.COUNT)
    if ran.cut or ran.failure or count not in found or abs(found[count].item() - ran.passes) > 1:
        found[count] = np.array([[float(max(ran.passes, 1))]])
    return [found[k] for k in range(len(kinds(function)))]


def state_after(adapter: LoopAdapter, ran: LoopOutcome) -> Any:
    """What its start has become; None unless each of its variables has other numbers, and as many."""
    start = start_of(adapter.function)
    slots = [slot for slot in adapter.slots if slot.portion.argument == start]
    pairs = [(ran.before.get(slot.spot), ran.after.get(slot.spot)) for slot in slots]
    moved = [new.array for old, new in pairs if old and new and old.array.size == new.array.size and not same(old, new)]
    return portions.arguments_in(adapter.function, slots, moved)[start] if len(moved) == len(slots) else None


def is_mentioned(spot: Spot, reach: Reach) -> bool:
    return spot[1] in reach.outer_names and (spot[1] != "self" or spot[-1] in reach.names)


def is_plain(adapter: LoopAdapter, reach: Reach) -> bool:
    """Whether its start and its rate have the usual names, so that it is surely meant as this function."""
    function = adapter.function

    def is_named(slot: Slot) -> bool:
        ours = portions.name_of(function, slot.portion)
        return is_mentioned(slot.spot, reach) and names.value_rank(function, ours, slot.spot[-1]) is not None

    chief = [slot for slot in adapter.slots if kinds(function)[slot.portion.argument] in (Kind.VECTOR, Kind.NUMBER)]
    has_its_data = all(is_mentioned(slot.spot, reach) for slot in adapter.slots if _is_data(function, slot))
    return not adapter.written and has_its_data and all(map(is_named, chief))


def _is_data(function: Function, slot: Slot) -> bool:
    return kinds(function)[slot.portion.argument] in (Kind.TABLE, Kind.COLUMN)


def _steps(function: Function, loop: Loop, ran: LoopOutcome) -> list[Slot]:
    """The variable that says how many steps to take: the largest whole number that the loop's first line names."""
    numbers = {
        spot: each.array.item()
        for spot, each in ran.before.items()
        if spot[-1] in loop.facts.header_names and not each.array.ndim and portions.is_whole(each.array)
        if spot in ran.after and same(each, ran.after[spot])
    }
    spots = sorted((spot for spot in numbers if numbers[spot] >= 2), key=lambda spot: -numbers[spot])
    return [Slot(spot, Portion(kinds(function).index(Kind.COUNT)), as_seen=True) for spot in spots[:1]]
