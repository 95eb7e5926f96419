"""From a user's options to an exercise with Octave's answers in it."""

import contextlib
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from pyport import cache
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
    if exercise.script:  # its parts are known only after its run
        exercise = replace(exercise, script=replace(exercise.script, points=points))
    for name, amount in points.items():
        if name not in scored and not exercise.script:
            raise PyportError(f"There is no part {name!r} to give points to. The parts are {', '.join(scored)}.")
        if not 0 <= amount < 1e300:
            raise PyportError(f"The points for {name} must be a number from 0 up.")
    functions = tuple(
        replace(f, parts=tuple(replace(part, points=points.get(part.name, part.points)) for part in f.parts))
        for f in exercise.functions
    )
    return replace(exercise, functions=functions)


def with_answers(exercise: Exercise, sandbox: Sandbox, progress: Callable[[str], object] = str) -> Exercise:
    """Take the answers from the exercise's recording, else from an earlier run, else from a live Octave."""
    if exercise.script:
        from pyport.scripts.answering import with_run

        return with_run(exercise, sandbox, progress)
    if recorded := answers.load(exercise, exercise.answers_file):
        return recorded
    need = "These cases have no recorded answers."
    if exercise.answers_file:
        state = "are stale, since the exercise has changed" if exercise.answers_file.exists() else "are missing"
        need = f"The answers in {exercise.answers_file} {state}; `pyport record` makes them, with Octave."
    cached = cache_folder() / "answers" / f"{answers.key(exercise)}.json"
    if not (sandbox.settings.trust and answers.reaches_out(exercise)) and (known := answers.load(exercise, cached)):
        cache.mark_used(cached)
        return known
    require_octave(need)
    from pyport.running import reference

    replies = answers.ask(exercise, partial(reference.replies, sandbox))
    live = answers.answered(exercise, replies, "live")
    with contextlib.suppress(OSError):  # a read-only home costs only time
        answers.save(exercise, replies, cached)
    cache.prune()
    return live
