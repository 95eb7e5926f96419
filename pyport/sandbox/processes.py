"""Starting, measuring and ending a process, on any system."""

import contextlib
import functools
import os
import signal
import site
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pyport.errors import PyportError

_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT")


class Usage(NamedTuple):
    """All zero for a process that has gone."""

    seconds: float = 0  # of CPU time
    threads: int = 0
    memory: int = 0  # in bytes
    state: str = ""  # Linux's letter for it; other systems do not tell whether a process is waiting


def spawn(command: Sequence[str], folder: Path, extra: Mapping[str, str], **options: Any) -> "subprocess.Popen[bytes]":
    """A process that knows nothing of the user's environment."""
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(folder))
    environment |= dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    environment |= {"PATH": os.defpath, "LANG": "C.UTF-8", "MPLBACKEND": "Agg", "PYTHONHASHSEED": "0"}
    environment |= {"PYTHONUSERBASE": site.getuserbase(), **extra}
    streams: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    try:
        return subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True, **streams | options)
    except OSError as error:
        raise PyportError(f"{command[0]} could not be started: {error.strerror}") from None


def usage(pid: int) -> Usage:
    if sys.platform != "linux":
        return _usage_elsewhere(pid)
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        return Usage(seconds, int(fields[17]), int(fields[21]) * os.sysconf("SC_PAGE_SIZE"), fields[0].decode())
    except (OSError, IndexError):
        return Usage()


def _usage_elsewhere(pid: int) -> Usage:
    """With its children, since the python.exe of a virtual environment only starts the real one."""
    import psutil

    total = Usage()
    for process in _recent_family(pid, int(time.monotonic())):
        with contextlib.suppress(psutil.Error, OSError):
            total = Usage(total.seconds + sum(process.cpu_times()[:2]), 1, total.memory + process.memory_info().rss)
    return total


@functools.lru_cache(maxsize=64)
def _recent_family(pid: int, _second: int) -> list[Any]:
    """Finding children means listing every process, which is too slow for each tick."""
    return _family(pid)


def _family(pid: int) -> list[Any]:
    import psutil

    try:
        process = psutil.Process(pid)
        return [*process.children(recursive=True), process]
    except (psutil.Error, OSError):
        return []


def kill(pid: int) -> None:
    """End it, and all that it started."""
    if sys.platform == "win32":
        for target in {pid, *(process.pid for process in _family(pid))}:
            with contextlib.suppress(OSError):
                os.kill(target, signal.SIGTERM)
        return
    for target in (pid, -pid):
        with contextlib.suppress(OSError):
            os.kill(target, signal.SIGKILL)
