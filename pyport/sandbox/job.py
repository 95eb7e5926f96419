"""One running hand-in: its two pipes, and the watch that is kept on it from outside."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO

from pyport.sandbox import limits


class Ended(Exception):
    """The process gave no reply. `cause` is "timeout", "output", "files", "threads", or "" if it died."""

    def __init__(self, cause: str) -> None:
        self.cause = cause


class Job:
    def __init__(self, pid: int, requests: IO[bytes], replies: IO[bytes], kill: Callable[[], None]) -> None:
        self.pid, self.requests, self.replies, self.kill = pid, requests, replies, kill
        self._cause = ""
        self._allowance: tuple[float, float] | None = None  # CPU seconds, and when the clock runs out
        self._baseline: tuple[object, float] = (None, 0)

    def allow(self, seconds: float) -> None:
        """Start the time that the next reply may take."""
        self._allowance = seconds + 1, time.monotonic() + limits.WALL_FACTOR * seconds + 1

    def send(self, message: bytes) -> None:
        try:
            self.requests.write(message + b"\n")
            self.requests.flush()
        except OSError:
            raise Ended(self._cause) from None

    def receive(self, most_bytes: int) -> bytes:
        line = self.replies.readline(max(most_bytes, 1))
        if not line.endswith(b"\n"):
            raise Ended(self._cause or ("output" if len(line) >= most_bytes else ""))
        return line

    def inspect(self, scratch: Path) -> None:
        """Kill the job if it is past a limit that the kernel does not keep for us."""
        allowance = self._allowance
        used, threads = _usage(self.pid)
        if self._baseline[0] is not allowance:
            self._baseline = allowance, used
        if allowance and (used - self._baseline[1] > allowance[0] or time.monotonic() > allowance[1]):
            self._cause = "timeout"
        elif threads > limits.MAX_THREADS:
            self._cause = "threads"
        elif _overfull(scratch):
            self._cause = "files"
        if self._cause:
            self.kill()


def _usage(pid: int) -> tuple[float, int]:
    """CPU seconds and threads, where the system tells."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), int(fields[17])
    except (OSError, IndexError):
        return 0, 0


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
