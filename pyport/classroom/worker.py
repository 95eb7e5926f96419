"""A process that owns a sandbox and marks one paper after another, so that judging can use every core.

It is a fresh Python that reads and writes pickles. Unlike multiprocessing's, it needs no fork, and does not run the
caller's script again. It ends, with its hand-in, as soon as its input is closed: also when pyport is killed.
"""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
from typing import IO, TYPE_CHECKING, Any

from pyport.errors import PyportError
from pyport.sandbox.host import Sandbox, Settings

if TYPE_CHECKING:  # these load NumPy, which must wait until the sandbox is loading its own
    from pyport.classroom.marking import Marked, Marker, Paper

_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from pyport.classroom.worker import serve; serve()"
_READY = "ready"
_SECONDS_TO_END = 3


class Worker:
    """The process as pyport sees it. One thread at a time may ask it to mark; any may interrupt it."""

    def __init__(self, settings: Settings, marker: Marker) -> None:
        self._settings, self._marker = settings, marker
        self._lock, self._stopped = threading.Lock(), False
        self._start()

    def _start(self) -> None:
        self._is_ready = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            # Ctrl-C must reach only pyport itself, which then ends the workers in order.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._send(self._settings)

    def mark(self, paper: Paper) -> Marked:
        for _ in range(2):
            if not self._is_ready:
                self._send(self._marker)
                self._is_ready = self._receive() == _READY
            if self._is_ready:
                self._send(paper)
                marked: Marked | None = self._receive()
                if marked:
                    return marked
            self._replace()
        return self._marker.give_up(paper)

    def _replace(self) -> None:
        status = self._end()
        with self._lock:
            if self._stopped:
                raise PyportError("The run was stopped.")
            if status > 0 and not self._is_ready:
                raise PyportError(f"{sys.executable} could not be started as a worker. --jobs 1 needs none.")
            self._start()

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):  # _receive notices that it has gone
            _write(self._process.stdin, message)

    def _receive(self) -> Any:
        """None if the process has gone."""
        assert self._process.stdout
        try:
            reply = pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            return None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def interrupt(self) -> None:
        with self._lock:
            self._stopped = True
            _close(self._process.stdin)

    def close(self) -> None:
        self.interrupt()
        self._end()

    def _end(self) -> int:
        process = self._process
        _close(process.stdin)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_END)
        process.kill()
        _close(process.stdout)
        return process.wait()


def _close(pipe: IO[bytes] | None) -> None:
    if pipe:
        with contextlib.suppress(OSError):
            pipe.close()


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve() -> None:
    """The worker's own side."""
    gc.set_threshold(50_000)  # syntax trees are many objects, and no garbage
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):  # so that no stray print is taken for a reply
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):  # pyport has gone
        try:
            with Sandbox(pickle.load(requests)) as sandbox:
                _mark_all(sandbox, requests, replies)
        except PyportError as error:
            _write(replies, PyportError(str(error)))  # its subclasses cannot all be unpickled
        except OSError as error:
            _write(replies, error)
    os._exit(0)  # the thread that listens may be in the middle of a read


def _mark_all(sandbox: Sandbox, requests: IO[bytes], replies: IO[bytes]) -> None:
    import pyport.classroom.marking  # noqa: F401  (loaded while pyport is still getting ready)

    marker: Marker = pickle.load(requests)
    papers: queue.SimpleQueue[Paper | None] = queue.SimpleQueue()

    def listen() -> None:
        try:
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                while True:
                    papers.put(pickle.load(requests))
        finally:
            sandbox.interrupt()
            papers.put(None)

    threading.Thread(target=listen, daemon=True).start()
    _write(replies, _READY)
    while paper := papers.get():
        _write(replies, marker.mark(paper, sandbox))
