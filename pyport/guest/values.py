"""Find the numbers in a hand-in's objects, and put ours into objects like them."""

from __future__ import annotations

import copy
import sys
import types

import numpy as np

from . import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

MOST_NUMBERS, MOST_SPOTS = 100_000, 200
_CODE = (type, types.ModuleType, types.FunctionType, types.MethodType, types.BuiltinFunctionType)


def is_table(value: Any) -> bool:
    return type(value).__module__.startswith("pandas") and hasattr(value, "iloc")


def is_own_object(value: Any) -> bool:
    return not isinstance(value, _CODE) and wire.has_fields(value)


def numbers(value: Any) -> Any:
    """The value as an array of real numbers, or None."""
    if isinstance(value, (bool, str, bytes, dict, range, *_CODE)) or value is None:
        return None
    if isinstance(value, (list, tuple)) and len(value) > MOST_NUMBERS:
        return None
    array = wire.numeric(value)
    return array if array is not None and array.size <= MOST_NUMBERS and array.dtype.kind in "iuf" else None


def holder_of(value: Any) -> str:
    if isinstance(value, np.matrix):
        return "matrix"
    return "pandas" if is_table(value) else "list" if isinstance(value, (list, tuple)) else "array"


def spots(spot: tuple[Any, ...], value: Any, depth: int = 0) -> Iterator[tuple[tuple[Any, ...], Any, Any]]:
    """Each place at or within a value that holds numbers, with what is there and its array."""
    array = numbers(value)
    if array is not None:
        yield spot, value, array
    elif depth < 2:
        for step, item in parts(value)[:50]:
            yield from spots((*spot, step), item, depth + 1)


def parts(value: Any) -> list[tuple[Any, Any]]:
    if isinstance(value, dict):
        return [(key, item) for key, item in value.items() if isinstance(key, str)]
    if isinstance(value, (list, tuple)) and len(value) <= wire.LONGEST_TUPLE:
        return list(enumerate(value))
    if is_own_object(value):
        settings = {name: item for name, item in vars(type(value)).items() if not name.startswith("__")}
        return list({**settings, **vars(value)}.items())
    return []


def columns(value: Any) -> list[tuple[str, Any]]:
    """Further parts, which can be looked at but not replaced: settings in a module or a class, and named columns."""
    if is_own_class(value) or (isinstance(value, types.ModuleType) and hasattr(value, "__hand_in__")):
        return [(name, item) for name, item in vars(value).items() if not name.startswith("__")][:50]
    if is_table(value) and value.ndim == 2 and value.shape[1] in range(2, 13):
        return [(str(name), column) for name, column in value.items()]
    if isinstance(value, list) and value and all(type(row) is dict for row in value):
        return [(str(key), [row.get(key) for row in value]) for key in list(value[0])[:12]]
    if isinstance(value, dict) and value and all(type(key) is int for key in value):
        return [("values", list(value.values()))]
    return []


def described(roots: dict[tuple[Any, ...], Any]) -> list[Any]:
    """The numbers under these spots, as pyport reads them."""
    found: list[Any] = []
    room = 10 * MOST_NUMBERS
    for root, value in roots.items():
        for spot, held, array in spots(root, value):
            if len(found) < MOST_SPOTS and array.size <= room:
                room -= array.size
                found.append([spot, wire.pack(array), holder_of(held)])
    return found


def copied(value: Any) -> Any:
    """A copy that later statements cannot change, where one can be made."""
    if isinstance(value, _CODE):
        return value
    try:
        return copy.deepcopy(value)
    except Exception:
        return value


def part(value: Any, steps: list[Any]) -> Any:
    for step in steps:
        value = value[step] if isinstance(value, (dict, list, tuple)) else getattr(value, step)
    return value


def with_part(value: Any, steps: list[Any], new: Any) -> Any:
    """The value with a part replaced, in place unless it is a tuple."""
    if not steps:
        return new
    step, inner = steps[0], with_part(part(value, steps[:1]), steps[1:], new) if steps[1:] else new
    if isinstance(value, tuple):
        return (*value[:step], inner, *value[step + 1 :])
    value.__setitem__(step, inner) if isinstance(value, (dict, list)) else object.__setattr__(value, step, inner)
    return value


def like(own: Any, array: Any) -> Any:
    """The numbers in the author's sort of container, with its labels."""
    if is_table(own):
        pandas = sys.modules["pandas"]
        index = own.index if len(own) == len(array) else None
        if array.ndim == 1:
            return pandas.Series(array.copy(), index, name=own.name)
        return pandas.DataFrame(array.copy(), index, own.columns if own.shape[1] == array.shape[1] else None)
    if isinstance(own, (list, tuple)):
        inner = own[0] if len(own) else 0.0
        return (tuple if isinstance(own, tuple) else list)(like(inner, item) for item in array)
    if isinstance(own, np.ndarray):
        return np.matrix(array) if isinstance(own, np.matrix) else np.array(array)
    number = held(np.asarray(array), "whole" if isinstance(own, (int, np.integer)) else "array")
    return float(number) if type(own) is float else number


def held(value: Any, holder: str) -> Any:
    """A copy of the value, in a named sort of container."""
    if isinstance(value, dict):
        return {key: held(item, "inner") for key, item in value.items()}
    if isinstance(value, list):
        return [held(item, "inner") for item in value]
    if not isinstance(value, np.ndarray):
        return value
    if holder == "inner" and value.size == 1:
        return held(value.reshape(()), "whole")
    if holder == "whole" and _is_whole(value):
        value = value.astype(np.int64)
    if value.ndim == 0:
        return value[()] if value.dtype.kind in "fc" else value.item()
    if holder == "pandas":
        import pandas

        return (pandas.Series if value.ndim == 1 else pandas.DataFrame)(value.copy())
    if holder == "matrix":
        return np.matrix(value)
    return value.tolist() if holder == "list" else value.copy()


def _is_whole(value: Any) -> bool:
    return value.dtype == np.float64 and bool(((value == np.round(value)) & (abs(value) < 2**53)).all())


def is_own_class(value: Any) -> bool:
    return isinstance(value, type) and hasattr(sys.modules.get(value.__module__), "__hand_in__")
