"""Whether a program gives a right function the exercise's data, but in the wrong places or spoilt."""

from typing import Any

import numpy as np

from pyport.adapting.adapter import CallAdapter, spot_name
from pyport.adapting.portions import Kind, Slot, kinds
from pyport.adapting.search import Subject
from pyport.result import Place
from pyport.running.model import Scene


def misuse(subject: Subject, adapter: CallAdapter) -> tuple[Place, str] | None:
    """The first of the program's calls and what is wrong with it, if all those with the main data are wrong."""
    faults = [
        (scene.caller, fault)
        for scene in subject.scenes
        if scene.caller and not scene.spoilt_arguments and subject.has_examples
        if (fault := _fault(adapter, scene)) is not None
    ]
    return faults[0] if faults and all(fault for _, fault in faults) else None


def _fault(adapter: CallAdapter, scene: Scene) -> str | None:
    """Empty if the call has the data as it should be, and None if it has other data."""
    function = adapter.function
    table, target = (function.usual_case.arguments[kinds(function).index(kind)] for kind in (Kind.TABLE, Kind.COLUMN))
    known = {"a feature": table[:, -1], "the target": target[:, 0]}
    has_data = False
    for slot in adapter.slots:
        kind = kinds(function)[slot.portion.argument]
        columns = _columns(scene, slot, len(table)) if kind in (Kind.TABLE, Kind.COLUMN) else []
        for column in columns:
            name, own = spot_name(slot.spot), "a feature" if kind is Kind.TABLE else "the target"
            for role, values in known.items():
                if np.array_equal(column, np.trunc(values)) and not np.array_equal(column, values):
                    return f"the numbers in {name} have lost their fractions"
                if np.array_equal(column, values) and role != own:
                    return f"{name} holds {role}, where {own} belongs"
                has_data |= np.array_equal(column, values)
        if has_data and len(columns) > 1 and any(not column.any() for column in columns):
            return f"{spot_name(slot.spot)} has a column of zeros, where the ones belong"
    return "" if has_data else None


def _columns(scene: Scene, slot: Slot, rows: int) -> list[Any]:
    seen = scene.values.get(slot.spot)
    if seen is None or not slot.portion.covers or slot.portion.joined is not None or seen.array.ndim not in (1, 2):
        return []
    array = seen.array.T if seen.array.shape[-1] == rows else seen.array
    return list(array.reshape(rows, -1).T) if len(array) == rows else []
