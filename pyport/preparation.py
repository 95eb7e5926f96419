"""From a user's options to an exercise with Octave's answers in it."""

import contextlib
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from pyport.bridge.locate import require_octave
from pyport.errors import PyportError
from pyport.exercise import answers
from pyport.exercise.model import Exercise
from pyport.resources import cache_folder
from pyport.sandbox.host import Sandbox


def chosen_exercise(
    folder: str | os.PathLike[str] | None, seed: int | None = None, points: Mapping[str, float] | None = None
) -> Exercise:
    """The exercise in a folder, or ex1."""
    if folder is None:
        from pyport.exercises.ex1.definition import ex1_exercise

        exercise = ex1_exercise()
    else:
        from pyport.exercise.folder import read_exercise

        exercise = read_exercise(Path(folder))
    return _with_points(exercise if seed is None else answers.seeded(exercise, seed), points or {})


def _with_points(exercise: Exercise, points: Mapping[str, float]) -> Exercise:
    scored = exercise.points
    for name, amount in points.items():
        if name not in scored:
            raise PyportError(f"There is no part {name!r} to give points to. The parts are {', '.join(scored)}.")
        if not 0 <= amount < 1e300:
            raise PyportError(f"The points for {name} must be a number from 0 up.")
    functions = tuple(
        replace(f, parts=tuple(replace(part, points=points.get(part.name, part.points)) for part in f.parts))
        for f in exercise.functions
    )
    return replace(exercise, functions=functions)


def with_answers(exercise: Exercise, sandbox: Sandbox) -> Exercise:
    """The exercise with Octave's answers, and with what else the original shows."""
    answered = _answered(exercise, sandbox)
    if not any(function.meaning for function in answered.functions):
        return answered
    from pyport.examining.examination import examined
    from pyport.running import reference

    # A class's marks must not depend on whether its machine has Octave.
    is_recorded = answers.load(exercise, exercise.answers_file) is not None
    return examined(answered, None if is_recorded else partial(reference.replies, sandbox))


def _answered(exercise: Exercise, sandbox: Sandbox) -> Exercise:
    """Take the answers from the exercise's recording, else from an earlier run, else from a live Octave."""
    if recorded := answers.load(exercise, exercise.answers_file):
        return recorded
    need = "These cases have no recorded answers."
    if exercise.answers_file:
        state = "are stale, since the exercise has changed" if exercise.answers_file.exists() else "are missing"
        need = f"The answers in {exercise.answers_file} {state}; `pyport record` makes them, with Octave."
    cached = cache_folder() / "answers" / f"{answers.key(exercise)}.json"
    # Unconfined, Octave can read files that the key knows nothing of.
    code = "\n".join(
        [exercise.setup, *exercise.sources.values(), *(c.source for f in exercise.functions for c in f.cases)]
    )
    reaches_out = sandbox.settings.trust and re.search(r"""['"\s(](/\w|~/|[A-Za-z]:[/\\])|getenv|addpath""", code)
    if not reaches_out and (known := answers.load(exercise, cached)):
        return known
    require_octave(need)
    from pyport.running import reference

    replies = answers.ask(exercise, partial(reference.replies, sandbox))
    live = answers.answered(exercise, replies, "live")
    with contextlib.suppress(OSError):  # a read-only home costs only time
        answers.save(exercise, replies, cached)
    return live
