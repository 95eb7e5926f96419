"""One running hand-in: its two pipes, and the watch that is kept on it from outside."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from pyport.sandbox import limits

# Exit statuses that a confined hand-in cannot bring upon itself: hang-up, interrupt, kill and terminate.
FROM_OUTSIDE = (-9, -1, -2, -15)


class Ended(Exception):
    """The process gave no reply. `cause` is "timeout", "paused", "output", "files", "threads", or "" if it died."""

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
    def __init__(self, pid: int, requests: IO[bytes], replies: IO[bytes], kill: Callable[[], None]) -> None:
        self.pid, self.requests, self.replies, self.kill = pid, requests, replies, kill
        self._cause = ""
        self._allowance: _Allowance | None = None
        self._awaited = False

    def allow(self, seconds: float) -> None:
        """Start the time that the next reply may take."""
        self._allowance = _Allowance(seconds)

    def send(self, message: bytes) -> None:
        self._awaited = True
        try:
            self.requests.writelines((message, b"\n"))
            self.requests.flush()
        except OSError:
            raise Ended(self._cause) from None
        self._awaited = False

    def receive(self, most_bytes: int) -> bytes:
        self._awaited = True
        line = self.replies.readline(max(most_bytes, 1))
        self._awaited = False
        if not line.endswith(b"\n"):
            raise Ended(self._cause or ("output" if len(line) >= most_bytes else ""))
        return line

    @property
    def seconds(self) -> float:
        return _usage(self.pid)[0]

    def ends_soon(self) -> bool:
        for _ in range(40):
            _, threads, state = _usage(self.pid)
            if state == "Z" or not threads:
                return True
            time.sleep(limits.TICK / 5)
        return False

    def inspect(self, scratch: Path, allowed: limits.Limits) -> None:
        """Kill the job if it is past a limit that the kernel does not keep for us. This is called at each tick.

        Waiting is counted in ticks, and not by the clock, which runs on while a whole machine is paused.
        """
        allowance = self._allowance
        used, threads, state = _usage(self.pid)
        if allowance and self._awaited:
            allowance.cpu_before = used if allowance.cpu_before is None else allowance.cpu_before
            allowance.asleep += limits.TICK * (state == "S")
            allowance.stopped += limits.TICK * (state in "Tt")
            patience = limits.WALL_FACTOR * allowance.seconds + 1
            if used - allowance.cpu_before > allowance.seconds + 1 or allowance.asleep > patience:
                self._cause = "timeout"
            elif allowance.stopped > patience:
                self._cause = "paused"
        if used > allowed.seconds_in_all:
            self._cause = "timeout"
        elif threads > limits.MAX_THREADS:
            self._cause = "threads"
        elif _overfull(scratch):
            self._cause = "files"
        if self._cause:
            self.kill()


def _usage(pid: int) -> tuple[float, int, str]:
    """CPU seconds, threads and the letter for its state. Where the system does not tell, it counts as asleep."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), int(fields[17]), fields[0].decode()
    except (OSError, IndexError):
        return 0, 0, "S"


def _overfull(scratch: Path) -> bool:
    count = size = 0
    unread = [str(scratch)]
    while unread:
        try:
            with os.scandir(unread.pop()) as entries:
                for entry in entries:
                    count, size = count + 1, size + entry.stat(follow_symlinks=False).st_size
                    if count > limits.MAX_SCRATCH_FILES or size > limits.MAX_SCRATCH_BYTES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        unread.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:  # a folder made so that it cannot be measured
            return True
    return False
