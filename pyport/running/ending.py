"""Why a process gave no reply, or a garbled one."""

import contextlib
from collections.abc import Iterator

from pyport.errors import Interrupted
from pyport.running.hosting import Host
from pyport.running.model import Failure
from pyport.sandbox import limits
from pyport.sandbox.job import FROM_OUTSIDE, Ended

_CAUSES = {
    "output": "it sent more output than is allowed",
    "files": f"it wrote more than {limits.MAX_SCRATCH_BYTES >> 20} MB or {limits.MAX_SCRATCH_FILES} files",
    "threads": f"it started more than {limits.MAX_THREADS} threads",
    "garbled": "it wrote over its own results",
}


def failure_of(sandbox: Host, ended: Ended) -> Failure:
    """Finish the job and say what the hand-in did. If it was the machine's doing, raise Interrupted."""
    status = sandbox.finish(grace=not ended.cause)
    if ended.cause == "paused" or (not ended.cause and status in FROM_OUTSIDE):
        raise Interrupted
    if ended.cause in ("timeout", "memory"):
        return Failure("timeout" if ended.cause == "timeout" else "memory")
    if status == limits.OVERFULL_STATUS:
        return Failure("ended", _CAUSES["files"])
    died = "it crashed the interpreter" if status and status < 0 else "it ended the process"
    return Failure("ended", _CAUSES.get(ended.cause, died))


@contextlib.contextmanager
def untrusted() -> Iterator[None]:
    """Whatever is wrong with the form of a reply ends the process that sent it."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError):
        raise Ended("garbled") from None
