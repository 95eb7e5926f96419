"""The runner for live functions. They are the caller's own, so nothing confines them."""

import contextlib
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pyport.errors import PyportError
from pyport.guest import failures
from pyport.handin.code import Code
from pyport.running.live.borrowing import borrowed
from pyport.running.live.clock import Clock
from pyport.running.live.serving import LiveJob
from pyport.running.live.source import LiveCode
from pyport.running.model import Session
from pyport.running.python import PythonSession
from pyport.sandbox.limits import Limits

_IN_USE = threading.Lock()


@dataclass(frozen=True)
class LiveRunner:
    limits: Limits

    def open(self, code: Code) -> Session:
        assert isinstance(code, LiveCode)
        return PythonSession(_Host(code, self.limits), code)

    def replies(self, sources: Mapping[str, str], files: Mapping[str, bytes], code: str) -> list[str]:
        raise PyportError("No Octave is started for live functions.")


class _Host:
    """Takes the place of a sandbox."""

    def __init__(self, code: LiveCode, limits: Limits) -> None:
        self.code, self.limits = code, limits
        self._undoing = contextlib.ExitStack()

    def start(self, preload: Sequence[str] = ()) -> LiveJob:
        self.finish()
        if not _IN_USE.acquire(blocking=False):
            raise PyportError("Another check of live functions is under way.")
        self._undoing.callback(_IN_USE.release)
        units = {file: number for number, file in enumerate(self.code.modules)}
        by_file = {file: units[label] for file, label in self.code.units.items()}
        copied = self._undoing.enter_context(borrowed(self.code.reach, by_file))
        clock = self._undoing.enter_context(contextlib.closing(Clock()))
        self._undoing.callback(setattr, failures, "other_clock", None)
        failures.other_clock = clock.start
        return LiveJob(self.code, units, copied)

    def finish(self, grace: bool = False) -> None:
        self._undoing.close()
