"""Cases that the search for an edit has never seen, answered by Octave. A proof must hold in these too."""

import contextlib
import json
import random
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from pyport.adapting.bench import Bench
from pyport.adapting.trial import Trial
from pyport.bridge import protocol
from pyport.errors import CutShort, PyportError
from pyport.exercise import answers
from pyport.exercise.model import Exercise, Function
from pyport.files import write_atomically
from pyport.locating import following
from pyport.locating.varying import variations
from pyport.resources import cache_folder
from pyport.tracing.originals import Originals
from pyport.values.cases import Case, Role

FILE = "fresh.json"  # beside the recorded answers
_MOST_VARIED = 3
_MOST_NUMBERS = 50_000
_KNOWN: WeakKeyDictionary[Function, list[Case] | None] = WeakKeyDictionary()
_LOCK = threading.Lock()


class Fresh:
    """The fresh cases of one function."""

    def __init__(self, exercise: Exercise, function: Function) -> None:
        self.exercise, self.function = exercise, function
        usable = [case for case in function.cases_for(Role.SHORT, Role.FULL) if _numbers(case) <= _MOST_NUMBERS]
        self.varied = [(case, each) for case in usable[:_MOST_VARIED] for each in variations(case.arguments)]
        self.key = f"{answers.key(exercise)}-{function.name}"
        self._cached = cache_folder() / "fresh" / f"{self.key}.json"

    @property
    def code(self) -> str:
        """What to put to Octave: for each case its arguments, so that a recording stands alone, and its outputs."""
        listed = (protocol.literal(arguments) for _, arguments in self.varied)
        calls = (
            (("@pyport_list", 1, each), (f"@{self.function.name}", len(self.function.outputs), each)) for each in listed
        )
        return "\n".join(protocol.call(*call) for pair in calls for call in pair)

    def stored(self) -> list[Case] | None:
        with contextlib.suppress(ValueError, KeyError, TypeError, IndexError):
            replies = self.stored_replies()
            return None if replies is None else self.cases(replies)
        return None

    def stored_replies(self) -> list[str] | None:
        recorded = self.exercise.answers_file
        for file in (recorded.with_name(FILE), self._cached) if recorded else (self._cached,):
            with contextlib.suppress(OSError, ValueError, KeyError, TypeError, IndexError):
                return list(json.loads(file.read_bytes())["replies"][self.key])
        return None

    def keep(self, replies: Sequence[str]) -> list[Case]:
        with contextlib.suppress(OSError):  # a read-only home costs only time
            save(self._cached, {self.key: replies})
        return self.cases(replies)

    def cases(self, replies: Sequence[str]) -> list[Case]:
        """Those that stayed within what the original is meant for: it ran, and gave numbers of the usual sort."""
        found = []
        for (case, _), given, answer in zip(self.varied, replies[::2], replies[1::2], strict=False):
            with contextlib.suppress(PyportError):
                arguments, expected = protocol.outputs(given)[0], protocol.outputs(answer, self.function.outputs)
                if len(expected) == len(case.expected) and all(map(is_usual, expected, case.expected)):
                    found.append(Case("", "other arguments", case.role, tuple(arguments), tuple(expected)))
        return found


def of_trial(bench: Bench, trial: Trial, engine: answers.Engine) -> list[Case] | None:
    """None if none were recorded, and Octave gives none. One start of Octave serves for these and for the trace."""
    function = trial.function
    if has_own(function) or not function.parameters:
        return []
    with _LOCK:
        if function not in _KNOWN:
            fresh = Fresh(bench.exercise, function)
            cases = fresh.stored()
            with contextlib.suppress(PyportError):
                if cases is None and bench.exercise.sources:
                    bench.session.close()  # the sandbox holds one process at a time
                    traced = following.failing_cases(trial)[:1]
                    cases = fresh.keep(Originals.of(bench.exercise).ask(function, traced, engine, fresh.code))
            _KNOWN[function] = cases or None
        return _KNOWN[function]


def save(file: Path, replies: dict[str, Sequence[str]]) -> None:
    write_atomically(file, _content(replies))


def recorded(exercise: Exercise) -> bytes:
    """A file of the stored fresh cases of this exercise, and of no others."""
    every = [Fresh(exercise, function) for function in exercise.functions]
    return _content({each.key: replies for each in every if (replies := each.stored_replies())})


def _content(replies: dict[str, Sequence[str]]) -> bytes:
    record = {"format": 1, "about": "Answers recorded from a real Octave by pyport. Do not edit.", "replies": replies}
    return json.dumps(record, indent=0).encode() + b"\n"


def record(exercise: Exercise, engine: answers.Engine) -> list[Path]:
    """Store the fresh cases of each function that cannot make its own."""
    wanted = [Fresh(exercise, each) for each in exercise.functions if each.scored and not has_own(each)]
    if not (wanted and exercise.answers_file):
        return []
    file = exercise.answers_file.with_name(FILE)
    replies: dict[str, Sequence[str]] = {}
    for each in wanted:
        try:
            replies[each.key] = engine(exercise.sources, exercise.data, each.code)
        except CutShort as stop:  # the original is not made for some varied argument, and never ends
            replies[each.key] = stop.replies
    save(file, replies)
    return [file]


def has_own(function: Function) -> bool:
    """Whether each hand-in is judged on a case of its own anyway, made by a symmetry."""
    return function.knowledge.symmetric(function.cases[0], random.Random(0)) is not None


def is_usual(value: Any, usual: Any) -> bool:
    if not (isinstance(value, np.ndarray) and isinstance(usual, np.ndarray)):
        return type(value) is type(usual)
    is_finite = np.isfinite(value).all() or not np.isfinite(usual).all()
    return bool(is_finite and (value.dtype.kind != "c" or usual.dtype.kind == "c") and (value.size or not usual.size))


def _numbers(case: Case) -> int:
    return sum(value.size for value in (*case.arguments, *case.expected) if isinstance(value, np.ndarray))
