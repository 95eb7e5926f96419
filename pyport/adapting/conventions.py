"""The ways in which an author may hold arrays, in the order in which they are worth trying."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, product
from typing import Any

import numpy as np

from pyport.adapting.adapter import Adapter, CallAdapter
from pyport.adapting.portions import Kind, Portion, Shape, Slot, is_whole, kinds, starts_with_ones
from pyport.exercise.model import Function
from pyport.running.model import Holder
from pyport.values.cases import Role

_MOST = 96
Convention = tuple[Slot, ...]


@lru_cache(maxsize=1024)
def _values(function: Function, slot: Slot) -> list[Any]:
    cases, k = function.cases_for(Role.SHORT, Role.FULL), slot.portion.argument
    given = (slot.portion.of(case.arguments) for case in cases if k < len(case.arguments))
    return [value for value in given if isinstance(value, np.ndarray)]


def _is_array(function: Function, slot: Slot) -> bool:
    return bool(slot.portion.covers) and any(value.size != 1 for value in _values(function, slot))


def _has_vectors(function: Function, slot: Slot) -> bool:
    return any(value.size != 1 and value.ndim == 2 and 1 in value.shape for value in _values(function, slot))


def usual(adapter: CallAdapter) -> list[Convention]:
    """Octave's shapes, then flat vectors; each with whole numbers as integers, and then as floats."""
    return [*_usual(adapter.function, adapter.slots)]


@lru_cache(maxsize=256)  # most of a class has the same parameters
def _usual(function: Function, slots: Convention) -> list[Convention]:
    is_split = any(slot.portion.cut == "element" for slot in slots)

    def form(slot: Slot, flat: bool, whole: bool) -> Slot:
        kind = kinds(function)[slot.portion.argument]
        if not slot.portion.covers:
            return slot
        if is_split and kind is Kind.TABLE and starts_with_ones(function):
            slot = replace(slot, portion=Portion(slot.portion.argument, "features"))
        is_number = slot.portion.cut != "element" and not _is_array(function, slot)
        # Beside ex1's table, a count is surely a count. Elsewhere it may be a weight that happens to be whole.
        counts = whole or (kind is Kind.COUNT and Kind.TABLE in kinds(function) and not function.meaning)
        holder: Holder = "whole" if is_number and counts and any(map(is_whole, _values(function, slot))) else "array"
        return replace(slot, shape="flat" if flat and _has_vectors(function, slot) else "own", holder=holder)

    settings = product((True, False) if is_split else (False, True), (True, False))
    return list(dict.fromkeys(tuple(form(slot, *each) for slot in slots) for each in settings))


def mixed(adapter: CallAdapter) -> list[Convention]:
    """One change from a usual convention, then every combination of the arrays' forms."""
    function, starts = adapter.function, usual(adapter)
    options = [list(_forms(function, slot)) for slot in starts[0]]
    single = ((*start[:k], form, *start[k + 1 :]) for start in starts for k in range(len(start)) for form in options[k])
    of_arrays = [forms if _is_array(function, slot) else [slot] for slot, forms in zip(starts[0], options, strict=True)]
    every = dict.fromkeys([*single, *islice(product(*of_arrays), _MOST), *islice(product(*options), _MOST // 4)])
    return [convention for convention in every if convention not in starts][:_MOST]


def _forms(function: Function, slot: Slot) -> Iterator[Slot]:
    kind, values = kinds(function)[slot.portion.argument], _values(function, slot)
    has_examples = Kind.TABLE in kinds(function)
    yield slot
    if not slot.portion.covers or (has_examples and not _is_array(function, slot)):
        return
    if kind is Kind.TABLE:
        whole, features = (replace(slot.portion, cut=cut) for cut in ("whole", "features"))
        yield from (replace(slot, portion=whole, shape=shape) for shape in ("own", "turned"))
        if starts_with_ones(function):
            yield from (replace(slot, portion=features, shape=shape) for shape in ("own", "flat"))
        return
    # Without examples to show which way things lie, a transposed argument could hide a transposed result.
    shapes: list[Shape] = ["own", "flat", "turned"][: 1 + _has_vectors(function, slot) * (1 + has_examples)]  # type: ignore[assignment]
    if any(value.size == 1 for value in values):
        shapes += ["boxed", "flat and boxed"]
    counts = any(map(is_whole, values)) if not has_examples else all(map(is_whole, values))
    holders: list[Holder] = ["array", "whole"] if counts else ["array"]
    yield from (replace(slot, shape=shape, holder=holder) for shape in shapes for holder in holders)


def held_in(adapter: CallAdapter, holder: Holder) -> list[Convention]:
    """With all the arrays in one sort of container, or only the data."""
    function = adapter.function
    arrays = [k for k, slot in enumerate(adapter.slots) if _is_array(function, slot)]
    data = [k for k in arrays if kinds(function)[adapter.slots[k].portion.argument] in (Kind.TABLE, Kind.COLUMN)]
    groups = {
        "matrix": [arrays, data, data[:1]],
        "pandas": [data, data[:1], arrays],
        "list": [arrays, [k for k in arrays if k not in data]],
    }[holder]

    def suits(slot: Slot) -> bool:
        """An np.matrix is never flat, and a vector in a list always is."""
        flat = slot.shape == "flat"
        return not flat if holder == "matrix" else flat or holder != "list" or not _has_vectors(function, slot)

    found = (
        tuple(replace(slot, holder=holder) if k in group else slot for k, slot in enumerate(convention))
        for group in groups
        for convention in usual(adapter) + mixed(adapter)
        if group and all(suits(convention[k]) for k in group)
    )
    return list(dict.fromkeys(found))


def as_seen(adapter: CallAdapter) -> Convention:
    """In the shapes and containers of the author's own call, whatever its numbers were."""

    def form(slot: Slot) -> Slot:
        seen = adapter.scene.values.get(slot.spot)
        if seen is None or not _is_array(adapter.function, slot) or not seen.array.ndim:
            return slot
        is_flat = seen.array.ndim == 1 and _has_vectors(adapter.function, slot)
        ours = _values(adapter.function, slot)[0]
        is_turned = seen.array.ndim == 2 == ours.ndim and 1 in (seen.array.shape[0], ours.shape[0])
        is_turned &= adapter.function.meaning is not None and seen.array.shape == ours.shape[::-1]
        return replace(slot, shape="flat" if is_flat else "turned" if is_turned else "own", holder=seen.holder)

    return tuple(map(form, usual(adapter)[0]))


def carried_over(adapter: CallAdapter, siblings: Sequence[Adapter]) -> list[Convention]:
    """Authors tend to hold an argument of one name in one way, in all their functions."""
    found = []
    for sibling in siblings if Kind.TABLE in kinds(adapter.function) else ():
        theirs = {
            (sibling.function.parameters[slot.portion.argument], slot.portion.cut == "element"): slot
            for slot in sibling.slots
            if slot.portion.covers and slot.portion.joined is None and _is_array(sibling.function, slot)
        }
        convention = []
        for slot in usual(adapter)[0]:
            twin = theirs.get((adapter.function.parameters[slot.portion.argument], slot.portion.cut == "element"))
            if twin and slot.portion.covers:
                slot = Slot(slot.spot, replace(slot.portion, cut=twin.portion.cut), twin.shape, twin.holder)
            convention.append(slot)
        found.append(tuple(convention))
    return found
