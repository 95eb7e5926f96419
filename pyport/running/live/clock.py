"""Stop an endless loop without signals, which Windows lacks, and which belong to the notebook."""

import ctypes
import sys
import threading
import time

from pyport.guest import failures
from pyport.sandbox.limits import TICK, WALL_FACTOR


class Clock:
    """Watches the thread that made it, until it is closed."""

    def __init__(self) -> None:
        self._watched = threading.get_ident()
        self._deadlines: tuple[float, float] | None = None  # in CPU time, and on the wall
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="pyport's clock", daemon=True)
        self._thread.start()

    def start(self, seconds: float) -> None:
        """With 0, it stops."""
        cpu, wall = time.process_time() + seconds, time.monotonic() + WALL_FACTOR * seconds
        self._deadlines = (cpu, wall) if seconds else None

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _watch(self) -> None:
        """It raises again and again, as a loop may catch everything; but only within the hand-in's own frames."""
        while not self._closed.wait(TICK / 2):
            deadlines = self._deadlines
            is_late = deadlines and (time.process_time() > deadlines[0] or time.monotonic() > deadlines[1])
            if is_late and failures.position(sys._current_frames().get(self._watched)) and self._deadlines is deadlines:
                raise_in_thread = ctypes.pythonapi.PyThreadState_SetAsyncExc
                raise_in_thread(ctypes.c_ulong(self._watched), ctypes.py_object(failures.Timeout))
