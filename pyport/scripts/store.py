"""A script's run as a file, under a key made of everything that it rests on."""

import hashlib
import json
import zipfile
import zlib
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import numpy as np

from pyport.exercise import answers
from pyport.exercise.model import Exercise
from pyport.exercise.script import Moment, Numbers, RecordedCall, Run, Stop
from pyport.files import atomically
from pyport.guest import wire

FILE = "run.npz"  # in an exercise folder
FORMAT = 1


def key(exercise: Exercise) -> str:
    script = exercise.script
    assert script
    basis = [FORMAT, answers.key(replace(exercise, functions=())), script.file, script.source, script.only]
    return hashlib.sha256(json.dumps(basis).encode()).hexdigest()


def save(exercise: Exercise, run: Run, file: Path, compressed: bool = False) -> None:
    arrays: dict[int, Any] = {}  # the large ones by id, so that each is kept once

    def packed(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.size > 1000:
            arrays.setdefault(id(value), value)
            return {"array": f"array{list(arrays).index(id(value))}"}
        if isinstance(value, wire.Cell):
            rows, columns = value.shape
            items = [item for column in zip(*value, strict=True) for item in column] if min(rows, columns) > 1 else value
            return {"cell": list(map(packed, items)), "kind": value.kind, "shape": value.shape}
        if isinstance(value, dict):
            return {"struct": [[wire.pack(name), packed(item)] for name, item in value.items()]}
        return {"unsupported": value.what} if isinstance(value, wire.Unsupported) else wire.pack(value)

    index = {
        "about": "A script's run, recorded from a real Octave by pyport.",
        "key": key(exercise),
        "version": run.version,
        "stop": run.stop and astuple(run.stop),
        "moments": [
            [each.line, each.printed, [[name, held.shape, packed(held.array)] for name, held in each.values.items()]]
            for each in run.moments
        ],
        "calls": [
            [c.function, c.line, [*map(packed, c.arguments)], [*map(packed, c.outputs)], c.asked, c.seconds]
            for c in run.calls
        ],
    }
    named = {f"array{number}": array for number, array in enumerate(arrays.values())}
    with atomically(file) as temporary, temporary.open("wb") as stream:
        text = np.frombuffer(json.dumps(index).encode(), np.uint8)
        (np.savez_compressed if compressed else np.savez)(stream, index=text, **named)


def load(exercise: Exercise, file: Path | None) -> Run | None:
    """None if it is absent, damaged or stale."""
    try:
        with np.load(file or "") as stored:
            index = json.loads(stored["index"].tobytes())
            if index["key"] != key(exercise):
                return None
            arrays = {name: stored[name] for name in stored.files}

        def unpacked(packed: Any) -> Any:
            return wire.unpack(packed, arrays=arrays)

        moments = [
            Moment(line, {name: Numbers(tuple(shape), unpacked(array)) for name, shape, array in values}, printed)
            for line, printed, values in index["moments"]
        ]
        calls = [
            RecordedCall(function, line, [*map(unpacked, arguments)], [*map(unpacked, outputs)], asked, seconds)
            for function, line, arguments, outputs, asked, seconds in index["calls"]
        ]
        return Run(index["version"], moments, calls, index["stop"] and Stop(*index["stop"]))
    except (OSError, KeyError, ValueError, EOFError, TypeError, zipfile.BadZipFile, zlib.error):
        return None
