"""An answered exercise as one JSON file, for a handout, which must do without Octave and the .m files.

It is written field by field. A reader passes over the fields that it does not know.
"""

import dataclasses
import functools
import json
import types
import typing
from collections.abc import Callable, Mapping
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.errors import PyportError
from pyport.exercise.model import Exercise
from pyport.guest import wire
from pyport.values.comparison import Unasked

FORMAT = 1
_ELSEWHERE = ("knowledge", "answers_file", "data")  # code, a path of the author's, and the files beside this one
_UNASKED = "unasked"
Values = dict[str, int]  # each stored once, however many cases share it
_hints: Callable[[Any], dict[str, Any]] = functools.cache(typing.get_type_hints)


def content(exercise: Exercise, files: Mapping[str, str]) -> bytes:
    """`files` has the digest of each other file of the handout."""
    about = "A handout's cases, with answers recorded from a real Octave by pyport. Do not edit."
    record = {"format": FORMAT, "about": about, "files": files, "data": list(exercise.data)}
    values: Values = {}
    record |= {"exercise": _written(exercise, Exercise, values), "values": list(map(json.loads, values))}
    return json.dumps(record).encode() + b"\n"


def read(file: Path) -> Exercise:
    try:
        record = json.loads(file.read_bytes())
        if record["format"] != FORMAT:
            raise PyportError(f"{file} was written by a newer pyport. Upgrade yours.")
        paths = {name: file.parent / name for name in record["data"]}
        inside = {name: path for name, path in paths.items() if path.resolve().is_relative_to(file.parent.resolve())}
        data = {name: path.read_bytes() for name, path in inside.items() if path.is_file()}
        values = [Unasked("not asked for") if each == _UNASKED else wire.unpack(each) for each in record["values"]]
        exercise: Exercise = _read(record["exercise"] | {"data": []}, Exercise, values)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise PyportError(f"{file} is missing or damaged. Fetch the handout again.") from None
    return dataclasses.replace(exercise, data=data, answers_file=file)


def _written(value: Any, kind: Any, values: Values) -> Any:
    kind = _unless_none(kind)
    if _is_value(kind):
        return values.setdefault(
            json.dumps(_UNASKED if isinstance(value, Unasked) else packed_value(value)), len(values)
        )
    if dataclasses.is_dataclass(value):
        hints = _hints(type(value))
        names = (field.name for field in dataclasses.fields(value) if field.name not in _ELSEWHERE)
        return {name: _written(getattr(value, name), hints[name], values) for name in names}
    if isinstance(value, Mapping):
        key, item = typing.get_args(kind)
        return [[_written(a, key, values), _written(b, item, values)] for a, b in value.items()]
    if isinstance(value, tuple | list | frozenset):
        items = sorted(value, key=repr) if isinstance(value, frozenset) else value
        return [_written(*pair, values) for pair in zip(items, _of_items(kind, len(items)), strict=True)]
    return value.name if isinstance(value, Enum) else value


def _read(stored: Any, kind: Any, values: list[Any]) -> Any:
    kind = _unless_none(kind)
    origin = typing.get_origin(kind)
    if stored is None or _is_value(kind):
        return None if stored is None else values[stored]
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = _hints(kind)
        return kind(**{name: _read(value, hints[name], values) for name, value in stored.items() if name in hints})
    if origin in (Mapping, dict):
        key, item = typing.get_args(kind)
        return {_read(a, key, values): _read(b, item, values) for a, b in stored}
    if isinstance(stored, list):
        items = (_read(*pair, values) for pair in zip(stored, _of_items(kind, len(stored)), strict=True))
        return origin(items) if origin in (frozenset, list) else tuple(items)
    return kind[stored] if isinstance(kind, type) and issubclass(kind, Enum) else stored


def _is_value(kind: Any) -> bool:
    """Whether it stands for something of Octave's."""
    return kind is Any or typing.get_origin(kind) in (np.ndarray, NDArray)


def _unless_none(kind: Any) -> Any:
    is_union = typing.get_origin(kind) in (types.UnionType, typing.Union)
    return typing.get_args(kind)[0] if is_union else kind


def _of_items(kind: Any, count: int) -> list[Any]:
    kinds = [each for each in typing.get_args(kind) if each is not ...]
    return kinds * count if len(kinds) == 1 else kinds


def packed_value(value: Any) -> Any:
    """As Octave sent it, with its cells, its handles and its order of elements, which wire.pack does not keep."""
    if isinstance(value, wire.Handle):
        return {"handle": wire.pack(value.text), "captured": packed_value(value.captured)}
    if isinstance(value, wire.Cell):
        items = [row[k] for k in range(value.shape[1]) for row in value] if min(value.shape) > 1 else value
        return {"cell": list(map(packed_value, items)), "kind": value.kind, "shape": value.shape}
    if isinstance(value, dict):
        return {"struct": [[wire.pack(key), packed_value(item)] for key, item in value.items()]}
    if isinstance(value, np.ndarray):
        return wire.pack(value.T) | {"shape": value.shape, "order": "F"}
    return wire.pack(value)
