"""Values as bounded JSON, the only form in which they leave a hand-in or Octave.

bridge/m/pyport_pack.m writes the same form.
"""

from __future__ import annotations

import binascii
import numbers
import sys

import numpy as np

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DTYPES = {"bool", "float16", "float32", "float64", "complex64", "complex128"}
DTYPES |= {sign + "int" + bits for sign in ("", "u") for bits in ("8", "16", "32", "64")}
_NAMES = {np.dtype(name): name for name in DTYPES}
MAX_DEPTH = 32
LONGEST_TUPLE = 8  # a longer list of numbers is an array, not several outputs


class Cell(list):  # type: ignore[type-arg]
    """An Octave cell, struct array or char matrix: a list, with one inner list for each row if it is 2-D."""

    kind = "cell"
    shape: tuple[int, ...] = ()


class Unsupported:
    """Stands for a value that cannot be compared."""

    def __init__(self, what: str) -> None:
        self.what = what


class Handle(Unsupported):
    """An Octave function handle: its text, and the variables that it has captured. It can be passed, not compared."""

    def __init__(self, text: str, captured: dict[str, Any]) -> None:
        super().__init__("a value of class function_handle")
        self.text, self.captured = text, captured


def pack(value: Any, room: float = float("inf")) -> Any:
    """The JSON form of a value. Whatever goes past `room` numbers in all becomes Unsupported."""
    return _pack(value, [room], 0)


def _pack(value: Any, room: list[float], depth: int) -> Any:
    room[0] -= 1
    if value is None:
        return None
    if depth > MAX_DEPTH or room[0] < 0:
        return {"unsupported": "a value that is too large or too deeply nested"}
    if isinstance(value, (str, bytes)):
        room[0] -= len(value)
        text = value if isinstance(value, bytes) else value.encode("utf-8", "replace")
        return {"text": _base64(text)} if room[0] >= 0 else _pack(value, room, depth)
    if isinstance(value, dict):
        pairs = [[_pack(str(key), room, 0), _pack(item, room, depth + 1)] for key, item in value.items()]
        return {"struct": pairs}
    sequence = isinstance(value, (list, tuple))
    if not sequence or (len(value) > LONGEST_TUPLE and not isinstance(value, Cell)):
        array = numeric(value)
        if array is not None:
            if array.size > room[0]:
                return {"unsupported": f"an array of shape {array.shape}, which is far too large"}
            room[0] -= array.size
            return {"dtype": _NAMES[array.dtype], "shape": array.shape, "data": _base64(array.tobytes())}
    if isinstance(value, np.ndarray):
        return _pack(value.tolist(), room, depth + 1)
    if sequence and len(value) <= room[0]:
        return {"list": [_pack(item, room, depth + 1) for item in value]}
    if has_fields(value):
        return _pack(vars(value), room, depth + 1)
    return {"unsupported": "an object of type " + type(value).__name__}


def has_fields(value: Any) -> bool:
    """Whether it is a plain record, or an object of one of the hand-in's own classes."""
    kind = type(value)
    is_record = kind.__name__ in ("SimpleNamespace", "Namespace") or hasattr(kind, "__dataclass_fields__")
    return (is_record or hasattr(sys.modules.get(kind.__module__), "__hand_in__")) and hasattr(value, "__dict__")


def numeric(value: Any) -> Any:
    arraylike = (list, tuple, range, numbers.Number)
    if not (isinstance(value, arraylike) or hasattr(type(value), "__array__")):
        return None
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O" and all(isinstance(item, numbers.Number) for item in array.flat):
            array = array.astype(float)
    except (TypeError, ValueError, OverflowError):
        return _of_boxed_numbers(value)
    if array.dtype in _NAMES:
        return array
    return array.astype(complex if array.dtype.kind == "c" else float) if array.dtype.kind in "iufc" else None


def _of_boxed_numbers(value: Any) -> Any:
    """A list in which some numbers are 1-element arrays."""
    if isinstance(value, (list, tuple)) and all(getattr(v, "size", isinstance(v, numbers.Real)) == 1 for v in value):
        items = [np.asarray(item).item() for item in value]
        return np.array(items) if all(isinstance(item, numbers.Real) for item in items) else None
    return None


def _base64(data: bytes) -> str:
    return binascii.b2a_base64(data).decode("ascii").rstrip()


def unpack(packed: Any, depth: int = 0) -> Any:
    """The value of a JSON form. A malformed one raises ValueError, TypeError or KeyError."""
    if packed is None:
        return None
    if depth > 2 * MAX_DEPTH:
        raise ValueError("too deeply nested")
    if "dtype" in packed:
        if packed["dtype"] not in DTYPES:
            raise ValueError("not a numeric type")
        data = packed["data"]
        flat = np.frombuffer(data if isinstance(data, bytearray) else binascii.a2b_base64(data), dtype=packed["dtype"])
        return flat.reshape(packed["shape"], order=packed.get("order", "C"))
    if "text" in packed:
        return binascii.a2b_base64(packed["text"]).decode("utf-8", "replace")
    if "struct" in packed:
        return {str(unpack(key, depth + 1)): unpack(item, depth + 1) for key, item in packed["struct"]}
    if "handle" in packed:
        return Handle(str(unpack(packed["handle"], depth + 1)), dict(unpack(packed["captured"], depth + 1)))
    if "list" in packed:
        return [unpack(item, depth + 1) for item in packed["list"]]
    if "cell" in packed:
        items = [unpack(item, depth + 1) for item in packed["cell"]]
        rows, columns = packed["shape"]
        if rows * columns != len(items):
            raise ValueError("the shape does not fit the items")
        cell = Cell([items[row::rows] for row in range(rows)] if min(rows, columns) > 1 else items)
        cell.kind, cell.shape = str(packed["kind"]), (rows, columns)
        return cell
    return Unsupported(str(packed["unsupported"])[:200])
