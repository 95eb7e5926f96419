"""Whether a program gives a right function the exercise's data, but in the wrong places or spoilt."""

from typing import Any

import numpy as np

from pyport.adapting.adapter import CallAdapter, spot_name
from pyport.adapting.portions import Kind, Slot, kinds
from pyport.adapting.search import Subject
from pyport.exercise.model import Function
from pyport.result import Place
from pyport.running.model import Scene
from pyport.values.cases import Case


def misuse(subject: Subject, adapter: CallAdapter) -> tuple[Place, str] | None:
    """The first of the program's calls and what is wrong with it, if all those with the main data are wrong."""
    faults = [
        (scene.caller, fault)
        for scene in subject.scenes
        if scene.caller and not scene.spoilt_arguments and subject.has_examples
        if (fault := _fault(adapter, scene)) is not None
    ]
    return faults[0] if faults and all(fault for _, fault in faults) else None


def spoilt_in(function: Function, run: Case, place: Place) -> tuple[Place, str] | None:
    """Whether a run has the exercise's features and its targets, but cut to integers or in different orders."""
    table, target = (kinds(function).index(kind) for kind in (Kind.TABLE, Kind.COLUMN))
    known = [function.usual_case.arguments[k][:, -1] for k in (table, target)]
    for k, column in zip((table, target), known, strict=True):
        if np.array_equal(run.arguments[k][:, -1], np.trunc(column)):
            return place, f"the numbers in {function.parameters[k]} have lost their fractions"
    given = [_as_in_the_file(run.arguments[k][:, -1], column) for k, column in zip((table, target), known, strict=True)]
    if given[0] is None or given[1] is None or {*zip(*given, strict=True)} <= {*zip(*known, strict=True)}:
        return None
    one, other = function.parameters[table], function.parameters[target]
    return place, f"the rows of {one} and {other} no longer belong together, as when only one is sorted or shuffled"


@np.errstate(all="ignore")
def _as_in_the_file(column: Any, known: Any) -> Any:
    """Some of a known column, or all of it scaled, with the file's values. None for any other numbers."""
    nearest = known[abs(column[:, None] - known).argmin(axis=1)] if len(column) <= len(known) else None
    if nearest is not None and np.allclose(column, nearest, rtol=1e-6, atol=0):
        return nearest
    is_scaled = len(column) == len(known) and np.corrcoef(np.sort(column), np.sort(known))[0, 1] > 1 - 1e-9
    return np.sort(known)[column.argsort().argsort()] if is_scaled else None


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
