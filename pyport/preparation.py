"""From a user's options to an exercise with Octave's answers in it."""

import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from pyport import cache
from pyport.bridge import protocol
from pyport.bridge.locate import require_octave
from pyport.errors import PyportError, PyportWarning
from pyport.exercise import answers
from pyport.exercise.model import Exercise, Function
from pyport.sandbox.host import Sandbox, Settings, run_own_code

_NOT_REDRAWN = "--seed has nothing to redraw."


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
        if exercise.built_in:
            from pyport.exercises.ex1.definition import with_knowledge

            exercise = with_knowledge(exercise)
        if exercise.script and (recorded := _recorded(exercise)):  # its parts are known only from its run
            exercise = replace(exercise, functions=recorded.functions)
    if seed is not None and exercise.answered_by:
        warnings.warn(f"{_NOT_REDRAWN} A handout has only its recorded cases.", PyportWarning, stacklevel=3)
        seed = None
    return _with_points(exercise if seed is None else answers.seeded(exercise, seed), points or {})


def _with_points(exercise: Exercise, points: Mapping[str, float]) -> Exercise:
    scored = exercise.points
    if exercise.script:
        exercise = replace(exercise, script=replace(exercise.script, points=points))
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


def answered_alone(exercise: Exercise, settings: Settings) -> Exercise:
    """For a caller with no sandbox. Recorded answers need none, so they serve on any system."""
    if recorded := _recorded(exercise):
        return _examined(exercise, recorded, None)
    return run_own_code(settings, partial(with_answers, exercise))


def _recorded(exercise: Exercise) -> Exercise | None:
    if exercise.script and not exercise.answered_by:
        from pyport.scripts import answering

        return answering.recorded(exercise)
    return exercise if exercise.answered_by else answers.load(exercise, exercise.answers_file)


def _say_what_stays(seeded: Exercise, unseeded: Exercise) -> None:
    """Going by the values, since a setup may draw nothing, or set a seed of its own."""

    def arguments(function: Function) -> list[str]:
        return [protocol.literal(case.arguments) for case in function.cases]

    pairs = zip(seeded.functions, unseeded.functions, strict=True)
    same = [new.name for new, old in pairs if new.scored and arguments(new) == arguments(old)]
    why = "Draw arguments with rand, randn or randi, and set no seed in the setup."
    if len(same) == sum(function.scored for function in seeded.functions):
        warnings.warn(f"{_NOT_REDRAWN} Every case is as it was. {why}", PyportWarning, stacklevel=4)
    elif same:
        warnings.warn(f"--seed has nothing to redraw for {', '.join(same)}. {why}", PyportWarning, stacklevel=4)


def with_answers(exercise: Exercise, sandbox: Sandbox, progress: Callable[[str], object] = str) -> Exercise:
    """The exercise with Octave's answers, and with what else the original shows."""
    return _examined(exercise, _answered(exercise, sandbox, progress), sandbox)


def _examined(exercise: Exercise, answered: Exercise, sandbox: Sandbox | None) -> Exercise:
    if exercise.answered_by or not any(function.meaning for function in answered.functions):
        return answered
    from pyport.examining.examination import examined
    from pyport.running import reference

    # A class's marks must not depend on whether its machine has Octave.
    if sandbox is None or (exercise.answers_file is not None and _recorded(exercise) is not None):
        return examined(answered, None)
    return examined(answered, partial(reference.replies, sandbox))


def _answered(exercise: Exercise, sandbox: Sandbox, progress: Callable[[str], object] = str) -> Exercise:
    """Take the answers from the exercise's recording, else from an earlier run, else from a live Octave."""
    if exercise.unseeded:
        seeded = _answered(replace(exercise, unseeded=None), sandbox)
        _say_what_stays(seeded, _answered(exercise.unseeded, sandbox))
        return seeded
    if recorded := _recorded(exercise):
        return recorded
    if exercise.script:
        from pyport.scripts.answering import with_run

        return with_run(exercise, sandbox, progress)
    need = "These cases have no recorded answers."
    if exercise.answers_file:
        state = "are stale, since the exercise has changed" if exercise.answers_file.exists() else "are missing"
        need = f"The answers in {exercise.answers_file} {state}; `pyport record` makes them, with Octave."
    cached = answers.in_cache(answers.key(exercise))
    if (sandbox.confines_octave or not answers.reaches_out(exercise)) and (known := answers.load(exercise, cached)):
        cache.mark_used(cached)
        return known
    require_octave(need)
    from pyport.running import reference

    live = answers.live(exercise, partial(reference.replies, sandbox))
    cache.prune()
    return live
