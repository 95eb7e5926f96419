"""What Octave reported of a script's run: kept as a file under a key of all that it rests on, and read as a Run."""

import json
import re
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from pyport.bridge import mfile, protocol
from pyport.exercise import answers
from pyport.exercise.model import Exercise
from pyport.exercise.script import Moment, Numbers, RecordedCall, Run, Stop
from pyport.files import atomically
from pyport.guest import wire

FILE = "run.npz"  # in an exercise folder
FORMAT = 1
STAGED = "pyport_original"  # the script's own name may be none that Octave can call
UNREADABLE = (OSError, LookupError, ValueError, EOFError, TypeError, zipfile.BadZipFile, zlib.error)


@dataclass
class Transcript:
    lines: list[int]  # of the top-level statements, which the replies count from 1
    functions: list[str]  # likewise
    replies: list[Any] = field(default_factory=list)
    shared: dict[str, Any] = field(default_factory=dict)  # the large arrays, each of which is there once
    ended: str = ""  # why Octave itself did not get to the end


def key(exercise: Exercise) -> str:
    return f"{answers.key(replace(exercise, functions=()))}-{FORMAT}"


def save(exercise: Exercise, transcript: Transcript, file: Path) -> None:
    about = "A script's run, recorded from a real Octave by pyport."
    index = {
        "about": about,
        "key": key(exercise),
        "run": [transcript.lines, transcript.functions, transcript.replies, transcript.ended],
    }
    with atomically(file) as temporary, temporary.open("wb") as stream:
        np.savez(stream, index=np.frombuffer(json.dumps(index).encode(), np.uint8), **transcript.shared)


def load(exercise: Exercise, file: Path) -> Run | None:
    """None if it is absent, damaged or stale."""
    try:
        with np.load(file) as stored:
            index = json.loads(stored["index"].tobytes())
            if index["key"] != key(exercise):
                return None
            lines, functions, replies, ended = index["run"]
            shared = {name: stored[name] for name in stored.files if name != "index"}
        return read(exercise, Transcript(lines, functions, replies, shared, ended))
    except UNREADABLE:
        return None


def read(exercise: Exercise, transcript: Transcript) -> Run:
    assert exercise.script
    run, file, line = Run(), exercise.script.file, 0
    for reply in transcript.replies:
        if "version" in reply:
            run.version = str(reply["version"])
        elif "at" in reply:
            if line and not run.stop:
                held = {
                    wire.unpack(n): Numbers(tuple(shape), wire.unpack(packed)) for n, shape, packed in reply["values"]
                }
                run.moments.append(Moment(line, held, reply["printed"]))
            line = [*transcript.lines, 0][reply["at"] - 1]
        elif "call" in reply:
            run.calls += filter(None, [_call(reply, transcript, exercise)])
        else:
            run.stop = _stop(reply, file, line or 1)
    if transcript.ended and (line or not run.moments):
        run.stop = run.stop or Stop(file, line or 1, transcript.ended)
    return run


def _call(reply: Any, transcript: Transcript, exercise: Exercise) -> RecordedCall | None:
    def unpacked(listed: list[Any]) -> list[Any]:
        return [transcript.shared[str(each["shared"])] if "shared" in each else wire.unpack(each) for each in listed]

    name, line = transcript.functions[reply["call"] - 1], transcript.lines[reply["step"] - 1]
    signature = mfile.signatures(exercise.sources[name])[0]
    try:
        again = reply.get("reply")  # it was called again, as no breakpoint saw it return
        outputs = protocol.outputs(json.dumps(again), signature.outputs) if again else unpacked(reply["outputs"])
    except protocol.OctaveError:
        return None
    return RecordedCall(name, line, unpacked(reply["arguments"]), outputs, reply["asked"], reply["seconds"])


def _stop(reply: Any, file: str, line: int) -> Stop | None:
    try:
        protocol.outputs(json.dumps(reply))
    except protocol.OctaveError as error:
        if error.identifier != "pyport:exit":
            frames = ((PurePath(path).stem, at) for path, at in error.frames if "pyport_sources" in path and at > 0)
            name, line = next(frames, (STAGED, line))
            reason = re.sub(r"\S*pyport_sources.", "", " ".join(str(error).split())).replace(f"{STAGED}.m", file)
            if near := re.match(r"parse error:? near line (\d+) of file (\S+)", reason):
                return Stop(near[2], int(near[1]), "Octave cannot parse it")
            return Stop(file if name == STAGED else f"{name}.m", line, reason[:300])
    return None
