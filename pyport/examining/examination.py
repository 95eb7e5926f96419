"""Examine all of an exercise's functions in one run of Octave, and keep what that shows."""

import contextlib
import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pyport.bridge import mfile, protocol
from pyport.errors import OutOfTime, PyportError
from pyport.examining import storing, thresholds
from pyport.examining.inquiry import Inquiry
from pyport.examining.meanings import meaning_of
from pyport.exercise import answers, probing
from pyport.exercise.model import Exercise, Function, handle_texts
from pyport.files import write_atomically

FILE = "examined.json"  # beside the recorded answers
_FORMAT = 1
_EDITION = 4  # of the questions. An exercise's recording outlives it, and the cache does not.
_VARIED_SECONDS, _RECORDED_SECONDS = 0.6, 4  # of Octave's time for the varied cases of all the functions


def examined(exercise: Exercise, engine: answers.Engine | None) -> Exercise:
    """An answered exercise, with each function's meaning and varied cases.

    They are recorded or cached, or else come from the engine. With none, only the original's text is read.
    """
    exercise = replace(exercise, functions=tuple(_with_handles(exercise, each) for each in exercise.functions))
    key = _key(exercise)
    cached = answers.in_cache(f"{key}-{_EDITION}")
    for file in (exercise.answers_file.with_name(FILE), cached) if exercise.answers_file else (cached,):
        if known := _load(exercise, key, file):
            return known
    if engine:
        with contextlib.suppress(PyportError):
            live = _ask(exercise, engine, _VARIED_SECONDS)
            with contextlib.suppress(OSError):  # a read-only home costs only time
                _save(live, key, cached)
            return live
    return replace(exercise, functions=tuple(_from_text(exercise, function) for function in exercise.functions))


def record(exercise: Exercise, engine: answers.Engine) -> Path:
    assert exercise.answers_file
    file = exercise.answers_file.with_name(FILE)
    _save(_ask(exercise, engine, _RECORDED_SECONDS), _key(exercise), file)
    return file


def _with_handles(exercise: Exercise, function: Function) -> Function:
    given = (value for case in (*function.cases, *function.refused) for value in case.arguments)
    texts = [text for value in given for text in handle_texts(value)]
    return replace(function, for_handles=mfile.needed(exercise.sources, texts))


def _from_text(exercise: Exercise, function: Function) -> Function:
    """Nothing then shows which small values are mere rounding, so any may be."""
    meaning = meaning_of(function, mfile.needed(exercise.sources, [function.name]))
    return replace(function, meaning=replace(meaning, rounding=frozenset(range(len(function.outputs)))))


def _ask(exercise: Exercise, engine: answers.Engine, seconds: float) -> Exercise:
    inquiries = [Inquiry(exercise, function) for function in exercise.functions]
    given = [(inquiry, question) for inquiry in inquiries for question in (*inquiry.given, *inquiry.hidden)]
    # The functions take turns, so that each has some varied cases when the time is up.
    turns = [(k, inquiry, question) for inquiry in inquiries for k, question in enumerate(inquiry.varied)]
    varied = [(inquiry, question) for _, inquiry, question in sorted(turns, key=lambda turn: turn[0])]
    if varied or any(question.modes for _, question in given):
        code = [probing.opening(exercise), *(inquiry.code(question) for inquiry, question in given)]
        # No case is begun after the deadline, and the last one has a second more.
        code += [protocol.within(seconds + 1), f"pyport_deadline = cputime() + {seconds};"]
        code += [f"if cputime() < pyport_deadline\n{inquiry.code(question)}\nend" for inquiry, question in varied]
        sources = thresholds.marked(exercise.sources, [each for inquiry in inquiries for each in inquiry.thresholds])
        try:
            replies = iter(engine(probing.watched(sources), exercise.data, "\n".join(code)))
        except OutOfTime as stop:  # the original is not made for some varied argument
            replies = iter(stop.replies)
        for inquiry, question in (*given, *varied):
            inquiry.hear(question, replies)
    return replace(exercise, functions=tuple(inquiry.examined() for inquiry in inquiries))


def _key(exercise: Exercise) -> str:
    """A digest of all that the examination rests on."""
    digest = hashlib.sha256(f"{_FORMAT} {answers.key(exercise)}".encode())
    for function in exercise.functions:
        settings = storing.packed_meaning(function.meaning), function.may_vary, exercise.tolerance_of(function)
        digest.update(repr((settings, function.outputs, [case.role.name for case in function.cases])).encode())
        for case in (*function.cases, *function.slow):
            if not case.source:  # it comes from a script's run
                _add(digest, case.arguments)
    return digest.hexdigest()


def _add(digest: Any, values: Sequence[Any]) -> None:
    for value in values:
        digest.update(value.tobytes() if hasattr(value, "tobytes") else protocol.literal(value).encode())


def _save(exercise: Exercise, key: str, file: Path) -> None:
    about = "What a real Octave showed of the original, recorded by pyport. Do not edit."
    functions = [storing.packed(function) for function in exercise.functions]
    content = {"format": _FORMAT, "about": about, "key": key, "functions": functions}
    write_atomically(file, json.dumps(content).encode() + b"\n")


def _load(exercise: Exercise, key: str, file: Path) -> Exercise | None:
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, IndexError, AttributeError):
        content = json.loads(file.read_bytes())
        if content["key"] == key:
            pairs = zip(exercise.functions, content["functions"], strict=True)
            return replace(exercise, functions=tuple(storing.unpacked(*pair) for pair in pairs))
    return None
