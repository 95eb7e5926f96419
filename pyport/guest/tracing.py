"""Record what each line of a hand-in produces. pyport/tracing/log.py describes the record, and plan.py the plan."""

from __future__ import annotations

import math
import numbers
import sys

import numpy as np

from . import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

_MOST_EVENTS = 300_000  # even a line that is not recorded runs slowly under a tracer
_CROWDED = 0.9
_NOTHING = np.zeros(0)


class _Spent(Exception):
    """The trace is as large as it may be."""


class Tracer:
    """Traces whatever runs within its `with` block."""

    def __init__(self, described: dict[str, Any]) -> None:
        self.lines, self.bounds = described["lines"], described["bounds"]
        self.stops: dict[str, dict[int, int]] = {}  # by file and line, the position in the plan
        self.lambdas: dict[tuple[str, int], int] = {}
        for position, line in enumerate(self.lines):
            if line["kind"] == "lambda":
                self.lambdas[line["file"], line["line"]] = position
            elif line["kind"] not in ("function", "pass"):
                covered = range(line["line"], line["last_line"] + 1)
                self.stops.setdefault(line["file"], {}).update(dict.fromkeys(covered, position))
        self.visits = [0] * len(self.lines)
        self.spent = [0.0] * len(self.lines)  # visits, of which one to a large array counts as several
        self.silenced: set[int] = set()
        self.depth = self.events = 0
        self.room = self.bounds["numbers"]
        self._entries: list[tuple[int, ...]] = []
        self._values: list[Any] = [_NOTHING]
        self._compiled: dict[str, CodeType] = {}

    def __enter__(self) -> Tracer:
        self._earlier = sys.gettrace()
        sys.settrace(self._on_call)
        return self

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._earlier)

    def record(self) -> Any:
        return wire.pack([np.array(self._entries, dtype=np.int64).reshape(-1, 7), np.concatenate(self._values)])

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if code.co_filename not in self.stops:
            return None
        if code.co_name == "<lambda>" and (code.co_filename, code.co_firstlineno) in self.lambdas:
            return _Frame(self, {}, self.lambdas[code.co_filename, code.co_firstlineno]).on_event
        if code.co_name.startswith("<") and code.co_name != "<module>":  # a comprehension is part of its line
            return None
        return _Frame(self, self.stops[code.co_filename]).on_event

    def note(self, position: int, depth: int, losing_sight: bool = False) -> None:
        if len(self._entries) > self.bounds["values"] or self.room < 0 or self.events > _MOST_EVENTS:
            self._entries.append((position, depth, 0, 1, 1, 1, 1))
            self._values.append(np.ones(1))
            raise _Spent
        self._entries.append((position, depth, 0, int(losing_sight), 1, 1, 1))
        if losing_sight:
            self._values.append(np.ones(1))

    @property
    def is_crowded(self) -> bool:
        """Whether what room is left should be kept for lines not seen yet, among which are those of the results."""
        return bool(len(self._entries) > _CROWDED * self.bounds["values"])

    def evaluate(self, text: str, names: dict[str, Any], frame: FrameType) -> Any:
        if text in names:
            return names[text]
        try:
            if text not in self._compiled:
                self._compiled[text] = compile(text, "<look>", "eval")
            return eval(self._compiled[text], frame.f_globals, names)
        except Exception:
            return None

    def flattened(self, value: Any) -> tuple[tuple[int, ...], Any] | None:
        """The shape of a value and a copy of its numbers, if it is made of numbers."""
        if isinstance(value, (list, tuple, range)):
            if len(value) > self.bounds["largest"]:
                return None
            self.room -= len(value) / 100
        elif not isinstance(value, (np.ndarray, numbers.Number)) and not hasattr(type(value), "__array__"):
            return None
        try:
            array = np.asarray(value)
        except Exception:
            return None
        if array.dtype.kind not in "biufc":
            return None
        if array.size > self.bounds["largest"]:
            self.room -= array.size / 100
            sizes = np.abs(array).astype(float).ravel()
            return array.shape, np.array([sizes.sum(), sizes @ sizes, sizes.max(), sizes.min()])
        return array.shape, array.astype(complex if array.dtype.kind == "c" else float, order="C").ravel()

    def keep(self, position: int, depth: int, slot: int, shape: tuple[int, ...], flat: Any) -> None:
        axes = (*shape, -1, -1, -1)[:3] if len(shape) <= 3 else (*shape[:2], math.prod(shape[2:]))
        self._entries.append((position, depth, slot, flat.size, *axes))
        self._values.append(flat)
        self.room -= flat.size
        if 0 < -slot <= len(self.lines[position]["sets"]) and self.lines[position]["last"] < 0:
            size = math.prod(shape)
            self.spent[position] += (size if size == flat.size else size / 100) / self.bounds["visit_numbers"]


class _Frame:
    """One call of one of the hand-in's functions."""

    def __init__(self, tracer: Tracer, stops: dict[int, int], lambda_at: int = -1) -> None:
        self.tracer, self.stops, self.lambda_at = tracer, stops, lambda_at
        self.depth = tracer.depth = tracer.depth + 1
        self.previous = -1  # the last line that was reached
        self.pending = -1  # the line whose results have not been looked at yet
        self.offset = 0  # in the bytecode, at which the last line began
        self.known: dict[str, bytes] = {}  # the last value of each variable, to see changes in place

    def on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        tracer = self.tracer
        tracer.events += 1
        try:
            if event == "line":
                self._on_line(frame)
            elif event == "exception" and argument[0] is not StopIteration:
                self.pending = -1  # it has no results
            elif event == "return":
                tracer.depth = self.depth - 1
                self._on_return(frame, argument)
        except (_Spent, RecursionError):
            sys.settrace(None)
            return None
        return self.on_event

    def _on_line(self, frame: FrameType) -> None:
        tracer = self.tracer
        position = self.lambda_at if self.lambda_at >= 0 else self.stops.get(frame.f_lineno, -1)
        if position in tracer.silenced and tracer.events <= _MOST_EVENTS:
            return
        if position < 0 or (self.pending >= 0 and tracer.lines[self.pending]["kind"] == "return"):
            return  # on its way out of a loop, a return may pass the loop's first line
        line, previous = tracer.lines[position], self.previous
        if position == previous and (line["kind"] != "while" or frame.f_lasti > self.offset):
            return  # it goes on over several lines, or it is a loop on one line
        self.previous, self.offset = position, frame.f_lasti
        if previous < 0 and line["function"] >= 0 and self.lambda_at < 0:
            self._look_before(line["function"], frame)
        if not 0 <= self.pending < position <= tracer.lines[self.pending]["last"]:
            self._look_after(frame)
        self.pending = -1
        again = position < previous <= line["last"]
        if again and line["kind"] == "for":
            return
        tracer.visits[position] += 1
        tracer.spent[position] += 1
        if tracer.spent[position] > tracer.bounds["visits"] or (tracer.visits[position] > 1 and tracer.is_crowded):
            self._lose_sight(position)
            return
        if line["opens"] >= 0 and not again:
            self._look_before(line["opens"], frame)
        self._look_before(
            position, frame, self.lambda_at >= 0 or tracer.visits[position] <= tracer.bounds["close_looks"]
        )
        self.pending = position

    def _lose_sight(self, position: int) -> None:
        """The rest of the loop runs unseen. What it set is looked at when it has ended."""
        tracer, line = self.tracer, self.tracer.lines[position]
        tracer.note(position, self.depth, losing_sight=True)
        region = position if line["kind"] in ("while", "lambda") else max(line["loop"], line["function"], 0)
        kind, last = tracer.lines[region]["kind"], max(tracer.lines[region]["last"], position)
        tracer.silenced.update(range(region + (kind == "for"), last + 1))
        if kind in ("for", "while"):
            self.pending = self.previous = region

    def _look_before(self, position: int, frame: FrameType, closely: bool = True) -> None:
        tracer, line = self.tracer, self.tracer.lines[position]
        tracer.note(position, self.depth)
        names = frame.f_locals if closely and line["before"] else {}
        for slot, text in enumerate(line["before"] if closely else (), 1):
            seen = tracer.flattened(tracer.evaluate(text, names, frame))
            if seen:
                tracer.keep(position, self.depth, slot, *seen)
                if line["kind"] == "function":
                    self.known[text] = seen[1].tobytes()

    def _look_after(self, frame: FrameType) -> None:
        if self.pending < 0:
            return
        tracer, line, names = self.tracer, self.tracer.lines[self.pending], frame.f_locals
        for slot, text in enumerate(line["sets"] + line["watched"], 1):
            watched = slot > len(line["sets"])
            value = tracer.evaluate(text, names, frame) if not watched or text in self.known else None
            if watched and not isinstance(value, (np.ndarray, list)):
                continue
            seen = tracer.flattened(value)
            if seen and not (watched and seen[1].tobytes() == self.known[text]):
                tracer.keep(self.pending, self.depth, -slot, *seen)
                self.known[text] = seen[1].tobytes()

    def _on_return(self, frame: FrameType, value: Any) -> None:
        if self.pending < 0:
            return
        line = self.tracer.lines[self.pending]
        if line["kind"] not in ("return", "lambda"):
            self._look_after(frame)
            return
        several = isinstance(value, tuple) and len(value) == line["returns"] > 1
        for slot, item in enumerate(value if several else [value], 1):
            seen = self.tracer.flattened(item)
            if seen:
                self.tracer.keep(self.pending, self.depth, -slot, *seen)
