"""One running hand-in: its two pipes, and the watch that is kept on it from outside."""

import contextlib
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Self

from pyport.sandbox import limits, processes
from pyport.sandbox.scratch import Scratch

# Exit statuses that a confined hand-in cannot bring upon itself: hang-up, interrupt, kill and terminate.
FROM_OUTSIDE = (-9, -1, -2, -15)
GRACE = 1.0  # CPU seconds past its allowance, in which a process may still stop itself and reply


class Ended(Exception):
    """The process gave no reply.

    `cause` is "timeout", "memory", "output", "files", "threads", "paused" or "disk full", or "" if it died.
    """

    def __init__(self, cause: str) -> None:
        self.cause = cause


@dataclass
class _Allowance:
    """The time that one reply may take. Only the job's own doing counts against it, and not a busy machine."""

    seconds: float
    cpu_before: float | None = None
    asleep: float = 0
    stopped: float = 0


class Job:
    def __init__(self, pid: int, requests: IO[bytes], replies: IO[bytes], reap: Callable[[], int | None]) -> None:
        """`reap` gives the exit status, once the job has been killed."""
        self.pid, self.requests, self.replies, self.reap = pid, requests, replies, reap
        self.is_our_child = False  # or else the launcher's, which reaps it even if it is not asked to
        self.slowness = 1.0
        self.most_threads: float = limits.MAX_THREADS
        self.most_memory = float("inf")  # in bytes, where the kernel does not keep this limit
        self.cause = ""  # why the watch killed it
        self._seconds = 0.0  # at the last tick
        self._allowance: _Allowance | None = None
        self._awaited = False

    @classmethod
    def of(cls, process: "subprocess.Popen[bytes]", replies: IO[bytes] | None) -> Self:
        assert process.stdin
        assert replies
        job = cls(process.pid, process.stdin, replies, process.wait)
        job.is_our_child = True
        return job

    def kill(self) -> None:
        processes.kill(self.pid)

    def stop(self) -> None:
        """Kill it, and close its pipes."""
        self.kill()
        for pipe in (self.requests, self.replies):
            with contextlib.suppress(OSError):
                pipe.close()

    def allow(self, seconds: float) -> None:
        """Start the time that the next reply may take."""
        self._allowance = _Allowance(seconds)

    def send(self, message: bytes) -> None:
        self._awaited = True
        try:
            self.requests.writelines((message, b"\n"))
            self.requests.flush()
        except OSError:
            raise Ended(self.cause) from None
        self._awaited = False

    def receive(self, most_bytes: int) -> bytes:
        self._awaited = True
        line = self.replies.readline(max(most_bytes, 1))
        self._awaited = False
        if not line.endswith(b"\n"):
            raise Ended(self.cause or ("output" if len(line) >= most_bytes else ""))
        return line

    @property
    def seconds(self) -> float:
        """The work that it has done, as the CPU time that this would take natively."""
        return processes.usage(self.pid).seconds / self.slowness

    def ends_soon(self) -> bool:
        for _ in range(40):
            usage = processes.usage(self.pid)
            if usage.state == "Z" or not usage.threads:
                return True
            time.sleep(limits.TICK / 5)
        return False

    def inspect(self, scratch: Scratch, allowed: limits.Limits) -> None:
        """Kill the job if it is past a limit that the kernel does not keep for us. This is called at each tick.

        Waiting is counted in ticks, and not by the clock, which runs on while a whole machine is paused.
        """
        allowance = self._allowance
        used, threads, memory, state = processes.usage(self.pid)
        state, self._seconds = state or ("R" if used > self._seconds else "S"), used
        if allowance and self._awaited:
            allowance.cpu_before = used if allowance.cpu_before is None else allowance.cpu_before
            allowance.asleep += limits.TICK * (state == "S")
            allowance.stopped += limits.TICK * (state in "Tt")
            patience = limits.WALL_FACTOR * allowance.seconds + 1
            if used - allowance.cpu_before > allowance.seconds + GRACE or allowance.asleep > patience:
                self.cause = "timeout"
            elif allowance.stopped > patience:
                self.cause = "paused"
        if used > allowed.seconds_in_all:
            self.cause = "timeout"
        elif threads > self.most_threads:
            self.cause = "threads"
        elif memory > self.most_memory:
            self.cause = "memory"
        elif scratch.is_overfull():
            self.cause = "files"
        elif scratch.is_nearly_full():
            self.cause = "disk full"
        if self.cause:
            self.kill()
