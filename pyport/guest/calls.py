"""Call a hand-in's functions and send back what they return. Nothing is judged here."""

from __future__ import annotations

import json
import re
import signal
import sys
import warnings

import numpy as np

from . import surroundings, wire
from .channel import send
from .loading import Program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any

_UNIT = re.compile(r"<hand-in (\d+)>$")
_MOST_FRAMES = 6


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """Answer each call with one line, after one for loading if its program is new. A timeout ends a batch."""
    surroundings.install()
    warnings.simplefilter("ignore")
    descriptions: dict[str, Any] = {}
    programs: dict[tuple[str, bool], Program] = {}
    values: dict[str, Any] = {}
    for line in iter(requests.readline, b""):
        batch = json.loads(line.decode())
        descriptions.update(batch["programs"])
        values.update({key: wire.unpack(packed) for key, packed in batch["values"].items()})
        for call in batch["calls"]:
            key = call["program"], call["old_numpy"]
            if key not in programs:
                _seed(descriptions[key[0]])
                programs[key] = Program(descriptions[key[0]], key[1], _failure)
                send(replies, {"failures": programs[key].failures[:20], "guessed": programs[key].guessed})
            try:
                try:
                    _start_clock(call["seconds"])
                    reply = _call(programs[key], call, values)
                finally:
                    _start_clock(0)
            except BaseException:
                reply = {"failure": _failure()}
            send(replies, reply)
            if reply.get("failure", {}).get("fatal"):
                break


class Timeout(BaseException):
    """Raised inside a call that has used up its time."""


def _start_clock(seconds: float) -> None:
    """Stopping a loop from inside shows which line it is on. pyport keeps a harder deadline outside."""

    def stop(*_: Any) -> None:
        raise Timeout

    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGPROF, stop)
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _seed(description: dict[str, Any]) -> None:
    """The same hand-in must give the same result every time."""
    if any(word.startswith("rand") for word in description["words"]):
        import random

        random.seed(0)
        np.random.seed(0)


def _call(program: Program, call: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    program.reset()
    _seed(program.description)
    given = [(how, name, values[key], _held(values[key], holder)) for how, name, key, holder in call["arguments"]]
    program.namespace.update({name: held for how, name, _, held in given if how == "global"})
    name = program.description["name"]
    if name is None:  # loading it was all that was wanted
        return {"value": None, "changed": {}}
    if name not in program.namespace:
        raise NameError("name '%s' is not defined" % name)
    returned = program.namespace[name](
        *[held for how, _, _, held in given if how == "position"],
        **{str(name): held for how, name, _, held in given if how == "keyword"}
    )  # fmt: skip
    changed = {name: wire.pack(held, call["room"] / 4) for _, name, value, held in given if not _same(value, held)}
    return {"value": wire.pack(returned, call["room"]), "changed": changed}


def _held(value: Any, holder: str) -> Any:
    """A copy of the value, in the kind of object that the author uses."""
    if isinstance(value, dict):
        return {key: _held(item, "inner") for key, item in value.items()}
    if isinstance(value, list):
        return [_held(item, "inner") for item in value]
    if not isinstance(value, np.ndarray):
        return value
    if holder == "inner" and value.size == 1:
        return _held(value.reshape(()), "whole")
    if holder == "whole" and _is_whole(value):
        value = value.astype(np.int64)
    if value.ndim == 0:
        return value[()] if value.dtype.kind in "fc" else value.item()
    if holder == "pandas":
        import pandas

        return (pandas.Series if value.ndim == 1 else pandas.DataFrame)(value.copy())
    if holder == "matrix":
        return np.matrix(value)
    return value.tolist() if holder == "list" else value.copy()


def _is_whole(value: Any) -> bool:
    return value.dtype == np.float64 and bool(((value == np.round(value)) & (abs(value) < 2**53)).all())


def _same(before: Any, after: Any) -> bool:
    if isinstance(before, dict):
        return set(before) == set(after) and all(_same(before[key], after[key]) for key in before)
    if isinstance(before, list):
        return len(before) == len(after) and all(map(_same, before, after))
    if not isinstance(before, np.ndarray) or not hasattr(after, "__len__"):
        return True
    try:
        after = np.asarray(after)
        return bool(after.shape == before.shape and ((after == before) | (before != before)).all())
    except (TypeError, ValueError):
        return False


def _failure() -> dict[str, Any]:
    """The exception being handled, with the hand-in's own frames only."""
    _, error, traceback = sys.exc_info()
    frames = []
    while traceback is not None:
        code = traceback.tb_frame.f_code
        unit = _UNIT.match(code.co_filename)
        if unit:
            frames.append([int(unit.group(1)), traceback.tb_lineno or 0])
        traceback = traceback.tb_next
    unit = _UNIT.match(str(getattr(error, "filename", "")))
    if unit and isinstance(error, SyntaxError):
        frames.append([int(unit.group(1)), error.lineno or 0])
    try:
        message = str(error.msg if isinstance(error, SyntaxError) else error)[:1000]
    except Exception:
        message = ""
    return {
        "types": [kind.__name__ for kind in type(error).__mro__][:10],
        "message": message,
        "frames": frames[-_MOST_FRAMES:],
        "fatal": isinstance(error, (Timeout, MemoryError)),
    }
