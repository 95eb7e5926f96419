"""Octave's answers to an exercise: asked for once, then recorded under a key made of everything they rest on."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pyport.bridge import protocol
from pyport.errors import PyportError
from pyport.exercise.model import Exercise, Function
from pyport.files import write_atomically
from pyport.guest.wire import Unsupported
from pyport.values.cases import Case

FORMAT = 1
# Runs code beside .m sources and data files, and returns its replies.
Engine = Callable[[Mapping[str, str], Mapping[str, bytes], str], list[str]]
_COMPARABLE = "Numbers, logicals, strings, structs and cells can be compared."


def key(exercise: Exercise) -> str:
    """A digest of the .m files, the data, the setup and the calls, whatever their line ends."""
    if exercise.recorded_as:
        return exercise.recorded_as
    data = {name: hashlib.sha256(b.replace(b"\r\n", b"\n")).hexdigest() for name, b in exercise.data.items()}
    calls = [[f.name, case.source] for f in exercise.functions for case in f.cases]
    script = [exercise.script.file, exercise.script.source, exercise.script.only] if exercise.script else []
    basis = json.dumps([dict(exercise.sources), data, exercise.setup, calls, *script], sort_keys=True)
    return hashlib.sha256(basis.encode()).hexdigest()


def reaches_out(exercise: Exercise) -> bool:
    """Whether an unconfined Octave may read files that the key knows nothing of."""
    calls = (case.source for function in exercise.functions for case in function.cases)
    code = "\n".join(
        [exercise.setup, *exercise.sources.values(), *calls, exercise.script.source if exercise.script else ""]
    )
    return bool(re.search(r"""['"\s(](/\w|~/|[A-Za-z]:[/\\])|getenv|addpath""", code))


def ask(exercise: Exercise, engine: Engine) -> list[str]:
    """Octave's version, then the arguments and the outputs of each case."""
    code = [protocol.call("@version", 1, "{}"), seeding(0), protocol.guarded(exercise.setup)]
    code.append(protocol.call("@pyport_list", 1, "{}"))  # shows that the setup has run
    for function in exercise.functions:
        for case in function.cases:
            code += [
                protocol.guarded(f"pyport_args = pyport_list({case.source}\n);"),
                protocol.call("@pyport_list", 1),
                protocol.call(f"@{function.name}", len(function.outputs)),
            ]
    return engine(exercise.sources, exercise.data, "\n".join(code))


def seeding(seed: int) -> str:
    return f"rand('state', {seed}); randn('state', {seed});"


def seeded(exercise: Exercise, seed: int) -> Exercise:
    """The exercise with fresh random numbers, for which nothing is recorded."""
    if not 0 <= seed < 2**32:
        raise PyportError(f"The seed must be from 0 to {2**32 - 1}.")
    return replace(exercise, setup=f"{seeding(seed + 1)}\n{exercise.setup}", answers_file=None, unseeded=exercise)


def answered(exercise: Exercise, replies: list[str], how: str) -> Exercise:
    """The exercise with every case's arguments and expected outputs filled in."""
    unread = iter(replies)

    def read(what: str, names: tuple[str, ...] = ()) -> list[Any]:
        try:
            values = protocol.outputs(next(unread), names)
        except StopIteration:
            raise PyportError(f"Octave stopped in {what}.") from None
        except protocol.OctaveError as error:
            raise PyportError(f"Octave failed in {what}: {error}") from None
        if unsupported := unsupported_in(values):
            raise PyportError(f"{what} involves {unsupported.what}. {_COMPARABLE}")
        return values

    def fill(function: Function, case: Case) -> Case:
        arguments = tuple(read(f"the arguments of {case.label}")[0])
        expected = tuple(read(case.label, function.outputs))
        if len(expected) < len(function.outputs):
            unset = function.outputs[len(expected)]
            raise PyportError(f"In Octave, {case.label} never sets its output {unset}.")
        return replace(case, arguments=arguments, expected=expected)

    version = read("its start")[0]
    read("the setup")
    functions = tuple(replace(f, cases=tuple(fill(f, case) for case in f.cases)) for f in exercise.functions)
    return replace(exercise, functions=functions, answered_by=f"Octave {version} ({how})")


def unsupported_in(value: Any) -> Unsupported | None:
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return next(filter(None, map(unsupported_in, items)), None)
    return value if isinstance(value, Unsupported) else None


def save(exercise: Exercise, replies: list[str], file: Path) -> None:
    about = "Answers recorded from a real Octave by pyport. Do not edit."
    record = {"format": FORMAT, "about": about, "key": key(exercise), "replies": replies}
    write_atomically(file, json.dumps(record, indent=0).encode() + b"\n")


def load(exercise: Exercise, file: Path | None) -> Exercise | None:
    """The exercise with the answers in the file; None if they are absent, damaged or stale."""
    try:
        record = json.loads(file.read_bytes()) if file else None
        if record and record["format"] == FORMAT and record["key"] == key(exercise):
            return answered(exercise, record["replies"], "recorded")
    except (OSError, ValueError, KeyError, TypeError, PyportError):
        pass
    return None
