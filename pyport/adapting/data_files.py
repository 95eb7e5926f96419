"""Other versions of a hand-in's data files, laid out as its own are."""

import re
from collections.abc import Mapping

from pyport.adapting.portions import is_whole
from pyport.adapting.recognition import FEATURE, known_columns
from pyport.exercise.model import Function

_NUMBER = re.compile(rb"(?<![\w.])-?\d+\.?\d*(?:[eE][-+]?\d+)?(?![\w.])")
_FEW_LINES, _LARGEST_TABLE = 8, 2**16


def with_other_numbers(function: Function, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """With other numbers for the exercise's. Some features are negative."""
    other: dict[float, bytes] = {}
    for letter, column in reversed(known_columns(function)):
        form = b"%.0f" if is_whole(column) else b"%.4f"
        changed = 0.8 * column - 0.6 * column.mean() if letter == FEATURE else 0.9 * column + 0.25 * column.mean()
        other |= {old: form % new for old, new in zip(column.tolist(), changed.tolist(), strict=True)}
    return {name: _NUMBER.sub(lambda m: other.get(float(m[0]), m[0]), text) for name, text in _tables(files).items()}


def shortened(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """With only their first lines, and the last, which shows how the file ends."""
    lines = {name: text.splitlines(keepends=True) for name, text in _tables(files).items()}
    return {name: b"".join([*each[:-1][:_FEW_LINES], *each[-1:]]) for name, each in lines.items()}


def _tables(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name: content for name, content in files.items() if len(content) < _LARGEST_TABLE and b"\0" not in content}
