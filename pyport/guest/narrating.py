"""Run a whole program, and tell what each top-level statement left in its variables and what it printed.

An array of more than WHOLE numbers is told as SAMPLE of them, evenly spaced down the columns of its tall form, and
then their mean magnitude over the whole array. bridge/m/pyport_watch.m does the same for Octave.
"""

from __future__ import annotations

import ast
import contextlib
import io
import sys

import numpy as np

from . import values, wire
from .watching import FOREVER, Watcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

WHOLE, SAMPLE = 20_000, 2_000
MOST_PRINTED = 20_000  # characters from one statement
SHOWN = "(shown)"  # the name of a value that was only printed, or left at the end of a cell
_MOST_MOMENTS, _MOST_NUMBERS, _MOST_SHOWN, _LONGEST_LIST = 2_000, 3_000_000, 30, 200_000


class Narrator(Watcher):
    def __init__(self, sources: dict[str, Any], order: dict[str, Any], announce: Callable[[Any], None]) -> None:
        super().__init__(sources, order, announce)
        self.moments: list[Any] = []
        self._printed = io.StringIO()
        self._shown: list[Any] = []
        self._told: dict[str, Any] = {}  # the last value of each name
        self._room = _MOST_NUMBERS
        self.modules.builtins.update(print=self._print, display=self._print, __shown__=self._show)

    def execute(self, statement: Any, unit: int, run: Callable[[], Any]) -> None:
        for node in ast.walk(statement):
            node.unit = unit  # type: ignore[attr-defined]
        if isinstance(statement, ast.Expr):
            hook = ast.copy_location(ast.Name("__shown__", ast.Load()), statement)
            statement.value = ast.copy_location(ast.Call(hook, [statement.value], []), statement)
        super().execute(statement, unit, run)

    def loop(self, key: Any, iterable: Any = FOREVER) -> Any:
        """No loop is left early, so none is slowed by counting."""
        return iterable

    def _print(self, *items: Any, sep: Any = " ", end: Any = "\n", file: Any = None, **_: Any) -> None:
        if self.watching and file in (None, sys.stdout) and self._printed.tell() < MOST_PRINTED:
            print(*items, sep=sep, end=end, file=self._printed)
            for item in items:
                self._show(item)

    def _show(self, value: Any) -> None:
        if len(self._shown) < _MOST_SHOWN:
            self._shown += list(_numbers_in(SHOWN, value, 0))[:_MOST_SHOWN]

    def _finish(self, number: int, failure: Any) -> None:
        statement = self.statements[number]
        cause = self.spoilt_now() or failure
        super()._finish(number, failure)
        if isinstance(statement, (ast.FunctionDef, ast.ClassDef)) or len(self.moments) >= _MOST_MOMENTS:
            return
        for *where, path, packed in self.order["given"]:
            if where == [statement.unit, statement.lineno]:
                _give(self._scope(statement.unit), path, wire.unpack(packed))
        scope, told = self._scope(statement.unit), self._shown
        for name in sorted({node.id for node in ast.walk(statement) if isinstance(node, ast.Name)} & set(scope)):
            for path, shape, array in _numbers_in(name, scope[name], 0) if not name.startswith("__") else ():
                if self._told.get(path) != (shape, array.tobytes()) or _sets(statement, name):
                    self._told[path] = shape, array.tobytes()
                    told.append((path, shape, array))
        self._room -= sum(array.size for _, _, array in told)
        packed = [[path, shape, wire.pack(array)] for path, shape, array in told if self._room > 0 or array.size < 100]
        where = [statement.unit, statement.lineno, statement.col_offset]
        self.moments.append([where, packed, self._printed.getvalue()[:MOST_PRINTED], cause])
        self._printed, self._shown = io.StringIO(), []

    def _scope(self, unit: int) -> dict[str, Any]:
        """The variables of the function without parameters, or else the module, whose statement has just ended."""
        frame: Any = sys._getframe(1)
        while frame.f_code.co_name in ("_finish", "done", "failed"):
            frame = frame.f_back
        if "__hand_in__" in frame.f_globals:
            return {**frame.f_globals, **frame.f_locals}
        files = (
            file for file in self.modules.loaded if any(unit == p[0] for p in self.modules.sources[file]["pieces"])
        )
        return vars(self.modules.loaded[next(files)])

    def report(self) -> dict[str, Any]:
        return {**super().report(), "moments": self.moments}


def _give(scope: dict[str, Any], path: str, array: Any) -> None:
    """Put Octave's numbers in a variable's place. What is told afterwards shows whether that could be done."""
    name, *steps = (int(step) - 1 if step.isdigit() else step for step in path.split("."))
    with contextlib.suppress(Exception):
        own = values.part(scope, [name, *steps])
        if isinstance(own, np.ndarray):
            own[...] = array
        else:
            values.with_part(scope, [name, *steps], values.like(own, array))


def _sets(statement: Any, name: str) -> bool:
    return any(getattr(target, "id", "") == name for target in getattr(statement, "targets", ()))


def _numbers_in(name: str, value: Any, depth: int) -> Iterator[tuple[str, tuple[int, ...], Any]]:
    if isinstance(value, (str, bytes, type)) or (
        isinstance(value, (list, tuple, range)) and len(value) > _LONGEST_LIST
    ):
        return
    try:
        array = None if isinstance(value, dict) else wire.numeric(value)
    except Exception:  # any object may claim to be an array
        return
    if array is not None and array.size:
        yield name, array.shape, _sampled(array) if array.size > WHOLE else array.copy()
    if depth < 2 and (array is None or isinstance(value, tuple)):
        for step, item in values.parts(value)[:50]:
            yield from _numbers_in(f"{name}.{step + 1 if isinstance(step, int) else step}", item, depth + 1)


def _sampled(array: Any) -> Any:
    tall = array.T if array.ndim == 2 and array.shape[0] < array.shape[1] else array
    positions = np.arange(SAMPLE, dtype=np.int64) * (array.size - 1) // (SAMPLE - 1)
    rows = np.array_split(tall, min(len(tall), 16))  # no copy of the whole
    return np.append(tall.T.flat[positions], sum(abs(part * 1.0).sum() for part in rows) / array.size)
