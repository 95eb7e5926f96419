"""Serve one hand-in inside Pyodide, which has neither timers nor threads."""

from __future__ import annotations

import errno
import os
import signal
import sys
import threading
import time

from . import serving
from .channel import send

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def main(channel: str, cpu_seconds: Callable[[], float], set_alarm: Callable[[float], None]) -> None:
    def setitimer(_: int, seconds: float) -> None:
        set_alarm(seconds)

    def no_threads(*_: Any) -> None:
        """As an OSError it counts as something that confinement denies, and not as the hand-in's mistake."""
        raise OSError(errno.EPERM, "the WebAssembly sandbox has no threads")

    vars(signal).update(setitimer=setitimer, ITIMER_PROF=2)
    vars(time).update(process_time=cpu_seconds)
    type.__setattr__(threading.Thread, "start", no_threads)
    sys.path[:] = [path for path in sys.path if path]
    with open(channel, "rb") as requests, open(channel, "wb") as replies:
        os.unlink(channel)
        send(replies, "ready")
        serving.serve(requests, replies)
