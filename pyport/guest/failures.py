"""Describe what went wrong, with the hand-in's own frames only, and stop what takes too long."""

from __future__ import annotations

import re
import signal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

UNIT = "<hand-in %d>"
_MOST_FRAMES = 6
other_clock: Any = None  # what start_clock calls in a process that is not ours to send signals in
_MISFITS = (ValueError, IndexError, TypeError, KeyError, AssertionError, ZeroDivisionError)
_OUTDATED = re.compile(
    r"name '(unicode|long|basestring|execfile|cmp)' is not defined"
    r"|attribute '(has_key|iteritems|itervalues|iterkeys|izip|maxint|itemset|set_value|get_value)'"
    r"|was removed|cannot import name|only 0-dimensional arrays can be converted|Unable to avoid copy"
    r"|from dtype\('u?int64'\) to dtype\('int32'\) according to the rule 'safe'"  # WebAssembly's NumPy has 32 bits
    r"|Invalid value [\s\S]* for dtype"
)


class Timeout(BaseException):
    """Raised inside code that has used up its time."""


class Stop(BaseException):
    """Raised inside a program when all that was wanted of it has been seen."""


def start_clock(seconds: float) -> None:
    """Stopping a loop from inside shows which line it is on. pyport keeps a harder deadline outside."""

    def stop(*_: Any) -> None:
        raise Timeout

    if other_clock:
        other_clock(seconds)
    elif hasattr(signal, "setitimer"):
        if seconds:
            signal.signal(signal.SIGPROF, stop)
        signal.setitimer(signal.ITIMER_PROF, seconds)


def unit_of(filename: str) -> int | None:
    return int(filename[9:-1]) if filename.startswith("<hand-in ") else None


def position(frame: Any) -> list[list[int]]:
    """The line of the hand-in that a frame, or the nearest of its callers, is on; in a list, if there is one."""
    while frame is not None:
        unit = unit_of(frame.f_code.co_filename)
        if unit is not None:
            return [[unit, frame.f_lineno or 0]]
        frame = frame.f_back
    return []


def mishap(cause: str, name: str = "") -> dict[str, Any]:
    """A failure that raised nothing, at the line that is running."""
    return {"cause": cause, "text": "", "name": name, "frames": position(sys._getframe(1))}


def current() -> dict[str, Any]:
    """The exception that is being handled."""
    _, error, traceback = sys.exc_info()
    frames = []
    while traceback is not None:
        unit = unit_of(traceback.tb_frame.f_code.co_filename)
        if unit is not None:
            frames.append([unit, traceback.tb_lineno or 0])
        traceback = traceback.tb_next
    unit = unit_of(str(getattr(error, "filename", "")))
    if unit is not None and isinstance(error, SyntaxError):
        frames.append([unit, error.lineno or 0])
    try:
        message = str(error.msg if isinstance(error, SyntaxError) else error)[:1000]
    except Exception:
        message = ""
    quoted = re.search(r"'([^']*)'", message)
    return {
        "cause": _cause(error, message),
        "text": f"{type(error).__name__}: {message}".rstrip(": "),
        "name": quoted.group(1) if quoted else "",
        "frames": frames[-_MOST_FRAMES:],
    }


def _cause(error: BaseException | None, message: str) -> str:
    by_class = ((Timeout, "timeout"), (MemoryError, "memory"), (SyntaxError, "syntax"), (OSError, "blocked"))
    for kind, cause in (*by_class, (OverflowError, "overflow")):
        if isinstance(error, kind):
            return cause
    if _OUTDATED.search(message):
        return "outdated"
    if isinstance(error, NotImplementedError) or re.search(r"'(ellipsis|NoneType)'", message):
        return "unwritten"
    if isinstance(error, ImportError):
        return "absent"
    if isinstance(error, NameError):
        return "raised" if isinstance(error, UnboundLocalError) else "undefined"
    if isinstance(error, AttributeError) or (isinstance(error, KeyError) and "'" in message):
        return "container"
    return "misfit" if isinstance(error, _MISFITS) else "raised"
