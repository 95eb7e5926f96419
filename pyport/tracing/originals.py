"""Traces of the original: recorded with the exercise, kept from an earlier run, or asked of a live Octave."""

import contextlib
import hashlib
import io
import threading
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pyport.bridge import protocol
from pyport.errors import PyportError
from pyport.exercise import answers
from pyport.exercise.model import Exercise, Function
from pyport.files import write_atomically
from pyport.resources import cache_folder
from pyport.tracing import octave
from pyport.tracing.log import Log
from pyport.tracing.plan import ORIGINAL, Plan
from pyport.tracing.steps import trace_of
from pyport.tracing.twins import Stock
from pyport.values.cases import Case

FILE = "traces.npz"  # beside the recorded answers
_MOST_RECORDED_CASES = 12  # of each function
_MOST_RECORDED_NUMBERS = 60_000  # for each function, beyond those of its smallest case
_MOST_KEPT = 200  # in memory
_ARRAYS = ("entries", "numbers")


def smallest_first(cases: Sequence[Case]) -> list[Case]:
    """Among cases of about one size, those with an argument of zeros come last, since zeros hide faults."""

    def rank(case: Case) -> tuple[int, bool]:
        blank = any(isinstance(value, np.ndarray) and not value.any() for value in case.arguments)
        return _size([*case.arguments, *case.expected]).bit_length(), blank

    return sorted(cases, key=rank)


def _size(value: Any) -> int:
    if isinstance(value, list | dict):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return value.size if isinstance(value, np.ndarray) else 1


class Originals:
    """The traces of one exercise. Nothing is read or run until one is asked for; threads may share it."""

    _latest: "Originals | None" = None

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self._stocks: dict[str, Stock | None] = {}  # by key
        self._asked: set[str] = set()  # in vain
        self._lock = threading.RLock()

    @classmethod
    def of(cls, exercise: Exercise) -> "Originals":
        """The same one for a whole class."""
        latest = cls._latest
        if latest is None or latest.exercise is not exercise:
            latest = cls._latest = cls(exercise)
        return latest

    @cached_property
    def plan(self) -> Plan:
        return octave.plan({f"{name}.m": source for name, source in self.exercise.sources.items()})

    def stock(self, function: Function, case: Case) -> Stock | None:
        """The trace of a case, if it is at hand without Octave."""
        key, recorded = self._key(function, case), self.exercise.answers_file
        with self._lock:
            if key not in self._stocks:
                self._keep(
                    key, (recorded and self._read(recorded.with_name(FILE), key)) or self._read(_cached(key), key)
                )
            return self._stocks[key]

    def _keep(self, key: str, log: Log | None) -> None:
        if len(self._stocks) >= _MOST_KEPT:
            self._stocks.clear()
        self._stocks[key] = Stock(trace_of(self.plan, log)) if log else None

    def ask(self, function: Function, cases: Sequence[Case], engine: answers.Engine, also: str = "") -> list[str]:
        """Trace in Octave the cases that have no trace yet. `also` is run there too, and its replies are given."""
        keys = {case: self._key(function, case) for case in cases if not self.stock(function, case)}
        wanted = [(function, case) for case, key in keys.items() if key not in self._asked]
        if not (wanted or also):
            return []
        logs, replies = self._run(wanted, engine, also)
        with self._lock:
            self._asked.update(key for case, key in keys.items() if case not in logs)
            for case, log in logs.items():
                self._keep(keys[case], log)
                with contextlib.suppress(OSError):  # a read-only home costs only time
                    _write(_cached(keys[case]), {keys[case]: log})
        return replies

    def logs(self, engine: answers.Engine, most_cases: int | None = None) -> dict[Case, Log]:
        """From a live Octave, those of each function's smallest cases; log.never_ran() makes coverage of them."""
        functions = self.exercise.functions
        return self._run([(f, case) for f in functions for case in smallest_first(f.cases)[:most_cases]], engine)[0]

    def record(self, engine: answers.Engine) -> Path:
        """Store the traces of the smallest cases beside the answers."""
        logs, kept = self.logs(engine, _MOST_RECORDED_CASES), {}
        for function in self.exercise.functions:
            traced = [case for case in smallest_first(function.cases) if case in logs]
            room = _MOST_RECORDED_NUMBERS + sum(logs[case].numbers.size for case in traced[:1])
            for case in traced:
                if logs[case].numbers.size <= room:
                    room -= logs[case].numbers.size
                    kept[self._key(function, case)] = logs[case]
        assert self.exercise.answers_file
        file = self.exercise.answers_file.with_name(FILE)
        _write(file, kept)
        return file

    def recorded(self) -> bytes:
        """A file of the recorded traces of this exercise's cases, and of no others."""
        file = self.exercise.answers_file
        keys = (self._key(function, case) for function in self.exercise.functions for case in function.cases)
        return _content({key: log for key in keys if file and (log := self._read(file.with_name(FILE), key))})

    def _run(
        self, wanted: Sequence[tuple[Function, Case]], engine: answers.Engine, also: str = ""
    ) -> tuple[dict[Case, Log], list[str]]:
        calls = [octave.traced_call(self.plan, ORIGINAL, _call(function, case)) for function, case in wanted]
        code = [answers.seeding(0), protocol.guarded(self.exercise.setup), *calls, also]
        replies = engine(self.exercise.sources, self.exercise.data, "\n".join(code))
        logs = {}
        for (function, case), answer, record in zip(wanted, replies[::2], replies[1::2], strict=False):
            # A run that draws random numbers, or that tracing has disturbed, says nothing about the answers.
            with contextlib.suppress(PyportError, ValueError):
                if _is_same(protocol.outputs(answer, function.outputs), list(case.expected)):
                    logs[case] = Log.read(protocol.outputs(record), self.plan)
        return logs, replies[2 * len(wanted) :]

    def _key(self, function: Function, case: Case) -> str:
        """A digest of all that the trace rests on, the plan included."""
        return hashlib.sha256((self._basis + _call(function, case)).encode()).hexdigest()[:32]

    @cached_property
    def _basis(self) -> str:
        return answers.key(replace(self.exercise, functions=())) + octave.traced_call(self.plan, ORIGINAL, "")

    def _read(self, file: Path, key: str) -> Log | None:
        try:
            with np.load(file) as stored:
                return Log.read([stored[f"{key}-{name}"] for name in _ARRAYS], self.plan)
        except (OSError, KeyError, ValueError, EOFError, TypeError, zipfile.BadZipFile, zlib.error):
            return None


def _call(function: Function, case: Case) -> str:
    return protocol.call(f"@{function.name}", len(function.outputs), protocol.literal(case.arguments))


def _is_same(value: Any, recorded: Any) -> bool:
    """Whether the numbers agree, as far as two builds of Octave do."""
    if isinstance(recorded, list) and isinstance(value, list):
        return len(value) == len(recorded) and all(map(_is_same, value, recorded))
    if isinstance(recorded, np.ndarray) and isinstance(value, np.ndarray):
        return value.shape == recorded.shape and np.allclose(value, recorded, rtol=1e-6, equal_nan=True)
    return type(value) is type(recorded)


def _cached(key: str) -> Path:
    return cache_folder() / "traces" / f"{key}.npz"


def _write(file: Path, logs: Mapping[str, Log]) -> None:
    write_atomically(file, _content(logs))


def _content(logs: Mapping[str, Log]) -> bytes:
    arrays: dict[str, Any] = {f"{key}-{name}": getattr(log, name) for key, log in logs.items() for name in _ARRAYS}
    content = io.BytesIO()
    np.savez_compressed(content, about="Traces recorded from a real Octave by pyport.", **arrays)
    return content.getvalue()
