"""Say what a long run is doing. A short one says nothing."""

import sys
import threading
import time
from typing import Self

_QUIET_SECONDS, _SECONDS_APART_IN_A_LOG = 2, 10


class Progress:
    """Call it with what is being done. A terminal gets one line that changes; a file or a pipe, a line now and then."""

    def __init__(self) -> None:
        self._doing, self._began, self._width = "", time.monotonic(), 0
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def __call__(self, doing: str) -> None:
        self._doing = doing

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)

    def _show(self) -> None:
        is_terminal, pause = sys.stderr.isatty(), float(_QUIET_SECONDS)
        while not self._over.wait(pause):
            pause = 0.25 if is_terminal else _SECONDS_APART_IN_A_LOG
            if self._doing:
                doing = "".join(letter for letter in self._doing if letter.isprintable())
                text = f"pyport: {doing} ({time.monotonic() - self._began:.0f} s)"
                print(f"\r{text:{self._width}}" if is_terminal else f"{text}\n", end="", file=sys.stderr, flush=True)
                self._width = max(self._width, len(text)) * is_terminal
