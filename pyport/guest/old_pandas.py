"""What pandas allowed before versions 1, 2 and 3. Each old way is tried only where today's pandas refuses."""

from __future__ import annotations

import numpy as np

from . import failures
from .dialects import LIBRARY, USED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


DOUBTS: list[dict[str, Any]] = []  # the first use, since this was cleared, of what gave another result once


class _LabelsOrPositions:
    """The indexer .ix."""

    def __init__(self, table: Any) -> None:
        self.table = table

    def __getitem__(self, key: Any) -> Any:
        USED.add(LIBRARY)
        result = self.table
        for axis, part in reversed(list(enumerate(key if isinstance(key, tuple) else (key,)))):
            before = (slice(None),) * axis
            by_label = result.axes[axis].dtype.kind in "iu" or np.asarray(_ends(part)).dtype.kind in "UO"
            result = (result.loc if by_label else result.iloc)[(*before, part) if axis else part]
        return result


class _Chain:
    """A table, or with a key a part of it, in `table[key][other] = value`. That once changed the table."""

    def __init__(self, table: Any, *key: Any) -> None:
        self.table, self.key = table, key

    def __getitem__(self, key: Any) -> Any:
        return self.table[self.key[0]][key] if self.key else _Chain(self.table, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        USED.add(LIBRARY)
        part = self.table[self.key[0]]
        part[key] = value
        self.table[self.key[0]] = part


def chained(owner: Any) -> Any:
    return _Chain(owner) if type(owner).__module__.startswith("pandas") else owner


def _ends(part: Any) -> Any:
    return [end for end in (part.start, part.stop) if end is not None] if isinstance(part, slice) else part


def _fall_back(owner: Any, name: str, older: Callable[..., Any]) -> None:
    """`older` gets today's function first, if there is one."""
    present = getattr(owner, name, None)

    def method(*arguments: Any, **keywords: Any) -> Any:
        refusal = None
        if present:
            try:
                return present(*arguments, **keywords)
            except (TypeError, ValueError, KeyError) as error:
                refusal = error
        try:
            result = older(present, *arguments, **keywords)
        except Exception as error:
            raise refusal or error from None
        USED.add(LIBRARY)
        return result

    setattr(owner, name, method)


def _series_item(_: Any, series: Any, key: Any) -> Any:
    if isinstance(key, tuple):
        return series.to_numpy()[key]
    if series.index.dtype.kind in "iuf":
        raise KeyError(key)
    return series.iloc[key]


def _stored_as_float(store: Any, target: Any, key: Any, value: Any) -> None:
    """A table of integers became one of floats when it was given one. `target` is the table or an indexer."""
    table = target if hasattr(target, "iloc") else target.obj
    table._update_inplace(table.astype(float))
    store(target, key, value)


def _read(present: Any, *arguments: Any, delim_whitespace: bool = False, **keywords: Any) -> Any:
    for gone in ("error_bad_lines", "warn_bad_lines", "squeeze"):
        keywords.pop(gone, None)
    if keywords.get("header") in (-1, False):
        keywords["header"] = None if keywords["header"] else 0
    if delim_whitespace or len(arguments) > 1:
        keywords["sep"] = r"\s+" if delim_whitespace else arguments[1]
    return present(*arguments[:1], **keywords)


def _writable(present: Any) -> Callable[..., Any]:
    def values(*arguments: Any, **keywords: Any) -> Any:
        array = present(*arguments, **keywords)
        return array.copy() if isinstance(array, np.ndarray) and not array.flags.writeable else array

    return values


def _doubting(name: str, reduce: Callable[..., Any]) -> Callable[..., Any]:
    """Code that is right for one pandas is wrong for the other, and nothing shows which its author had."""

    def reduced(table: Any, *arguments: Any, **keywords: Any) -> Any:
        if keywords.get("axis", 0) is None and table.shape[1] > 1 and not DOUBTS:
            text = f"np.{name} of a DataFrame once gave a number for each column, and now gives one for all"
            DOUBTS.append({**failures.mishap("outdated"), "text": text})
        return reduce(table, *arguments, **keywords)

    return reduced


def extend(pandas: Any) -> None:
    frame, series = pandas.DataFrame, pandas.Series
    for table in (frame, series):
        table.ix = property(_LabelsOrPositions)
        table.to_numpy = _writable(table.to_numpy)
        _fall_back(table, "as_matrix", lambda _, t, columns=None: (t if columns is None else t[columns]).to_numpy())
        _fall_back(table, "get_values", lambda _, t: t.to_numpy())
    frame.values = property(_writable(frame.values.fget))
    for name in ("sum", "prod", "mean", "std", "var", "max", "min"):
        setattr(frame, name, _doubting(name, getattr(frame, name)))

    def appended(_: Any, table: Any, other: Any, ignore_index: bool = False) -> Any:
        rows = other if isinstance(other, frame) else frame([other])
        return pandas.concat([table, rows], ignore_index=ignore_index)

    _fall_back(frame, "append", appended)
    _fall_back(frame, "drop", lambda drop, table, labels, axis, **rest: drop(table, labels, axis=axis, **rest))
    _fall_back(series, "__getitem__", _series_item)
    for target in (series, *(type(getattr(frame(), indexer)) for indexer in ("loc", "iloc", "at", "iat"))):
        _fall_back(target, "__setitem__", _stored_as_float)
    _fall_back(series, "reshape", lambda _, column, *shape: column.to_numpy().reshape(*shape))
    _fall_back(series, "ravel", lambda _, column: column.to_numpy())
    _fall_back(series, "__float__", lambda _, column: float(column.item()))
    _fall_back(pandas, "concat", lambda concat, tables, axis: concat(tables, axis=axis))
    _fall_back(pandas, "read_csv", _read)
    _fall_back(pandas, "read_table", _read)
