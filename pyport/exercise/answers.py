"""Octave's answers to an exercise: asked for once, then recorded under a key made of everything they rest on."""

import contextlib
import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pyport.bridge import mfile, protocol
from pyport.errors import PyportError
from pyport.exercise.model import Exercise, Function
from pyport.files import write_atomically
from pyport.guest.wire import Handle, Unsupported
from pyport.resources import cache_folder
from pyport.values.cases import Case, Role
from pyport.values.comparison import Unasked

FORMAT = 1
# Runs code beside .m sources and data files, and returns its replies.
Engine = Callable[[Mapping[str, str], Mapping[str, bytes], str], list[str]]
_COMPARABLE = "Numbers, logicals, strings, structs and cells can be compared."


def key(exercise: Exercise) -> str:
    """A digest of the .m files, the data, the setup and the calls, whatever their line ends."""
    if exercise.recorded_as:
        return exercise.recorded_as
    data = {name: hashlib.sha256(b.replace(b"\r\n", b"\n")).hexdigest() for name, b in exercise.data.items()}
    calls = [[f.name, case.source, *_fewer(f, case, exercise)] for f in exercise.functions for case in f.cases]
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


def _fewer(function: Function, case: Case, exercise: Exercise) -> list[int]:
    """The number of outputs that a call asks for, if that is not all of them."""
    signature = mfile.signature(exercise.sources.get(function.name, "")) if case.asked else None
    return [case.asked] if case.asked and signature and case.asked < len(signature.outputs) else []


def ask(exercise: Exercise, engine: Engine) -> list[str]:
    """Octave's version, then the arguments and the outputs of each case."""
    code = [protocol.call("@version", 1, "{}"), seeding(0), protocol.guarded(exercise.setup)]
    code.append(protocol.call("@pyport_list", 1, "{}"))  # shows that the setup has run
    for function in exercise.functions:
        for case in function.cases:
            code += [
                protocol.guarded(f"pyport_args = pyport_list({case.source}\n);"),
                protocol.call("@pyport_list", 1),
                protocol.call(f"@{function.name}", case.asked or len(function.outputs)),
            ]
    return engine(exercise.sources, exercise.data, "\n".join(code))


def in_cache(key: str) -> Path:
    return cache_folder() / "answers" / f"{key}.json"


def live(exercise: Exercise, engine: Engine) -> Exercise:
    """With the engine's answers, which are kept in the cache."""
    replies = ask(exercise, engine)
    found = answered(exercise, replies, "live")
    with contextlib.suppress(OSError):  # a read-only home costs only time
        save(exercise, replies, in_cache(key(exercise)))
    return found


def remembered(engine: Engine, sources: Mapping[str, str], data: Mapping[str, bytes], code: str) -> list[str]:
    """An engine's replies, from the cache if it has been asked the same before."""
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in data.items()}
    basis = json.dumps([dict(sources), digests, code], sort_keys=True)
    file = in_cache(hashlib.sha256(basis.encode()).hexdigest())
    with contextlib.suppress(OSError, ValueError):
        return list(json.loads(file.read_bytes()))
    replies = engine(sources, data, code)
    with contextlib.suppress(OSError):  # a read-only home costs only time
        write_atomically(file, json.dumps(replies).encode())
    return replies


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
        """`names` are those of the outputs, if this is a call of the original."""
        try:
            values = protocol.outputs(next(unread), names)
        except StopIteration:
            raise PyportError(f"Octave stopped in {what}.") from None
        except protocol.OctaveError as error:
            # A function that is not there says nothing about the input.
            is_refusal = names and error.identifier not in ("Octave:undefined-function", "Octave:syntax-error")
            raise (_Refusal if is_refusal else PyportError)(f"Octave failed in {what}: {error}") from error
        are_arguments = not names and values and isinstance(values[0], list)
        if unsupported := unsupported_in(passed_on(values[0]) if are_arguments else values):
            raise PyportError(f"{what} involves {unsupported.what}. {_COMPARABLE}")
        return values

    def fill(function: Function, case: Case) -> Case:
        arguments = tuple(read(f"the arguments of {case.label}")[0])
        try:
            expected = tuple(read(case.label, function.outputs))
        except _Refusal as refusal:
            return replace(case, arguments=arguments, refusal=str(refusal.__cause__))
        if len(expected) < (case.asked or len(function.outputs)):
            unset = function.outputs[len(expected)]
            raise PyportError(f"In Octave, {case.label} never sets its output {unset}.")
        unasked = (Unasked("not asked for"),) * (len(function.outputs) - len(expected))
        return replace(case, arguments=arguments, expected=expected + unasked)

    def filled(function: Function) -> Function:
        cases = [fill(function, case) for case in function.cases]
        refused, rest = (tuple(case for case in cases if bool(case.refusal) is wanted) for wanted in (True, False))
        if not any(case.role in (Role.SHORT, Role.FULL) for case in rest):
            raise PyportError(f"Octave failed in {refused[0].label}: {refused[0].refusal}")
        return replace(function, cases=rest, refused=refused)

    version = read("its start")[0]
    read("the setup")
    functions = tuple(map(filled, exercise.functions))
    return replace(exercise, functions=functions, answered_by=f"Octave {version} ({how})")


class _Refusal(PyportError):
    """The original raised an error for an input."""


def passed_on(arguments: Sequence[Any]) -> list[Any]:
    """The values that arguments carry. A handle can be an argument, but not a result or a part of something."""
    inner = (passed_on([*each.captured.values()]) if isinstance(each, Handle) else [each] for each in arguments)
    return [value for values in inner for value in values]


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
