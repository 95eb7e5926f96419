"""A script's exercise with its run in it: from the exercise's recording, an earlier run, or a live Octave."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from pyport import cache
from pyport.bridge.locate import require_octave
from pyport.errors import PyportError
from pyport.exercise import answers
from pyport.exercise.model import Exercise
from pyport.resources import cache_folder
from pyport.sandbox.host import Sandbox
from pyport.scripts import cases, transcript


def recorded(exercise: Exercise) -> Exercise | None:
    file = exercise.answers_file
    run = transcript.load(exercise, file.with_name(transcript.FILE)) if file else None
    return cases.answered(exercise, run, "recorded") if run else None


def with_run(exercise: Exercise, sandbox: Sandbox, progress: Callable[[str], object]) -> Exercise:
    """Where there is no recording."""
    whole = cache_folder() / "runs" / f"{transcript.key(exercise)}.npz"
    limits = sandbox.settings.limits
    cut_short = whole.with_stem(f"{whole.stem}-{limits.seconds:g}-{limits.megabytes}")  # others may let it go further
    for cached in (whole, cut_short) if sandbox.confines_octave or not answers.reaches_out(exercise) else ():
        if run := transcript.load(exercise, cached):
            cache.mark_used(cached)
            return cases.answered(exercise, run, "recorded")
    missing = f"The exercise's {transcript.FILE} is missing or stale; `pyport record` makes it, with Octave."
    require_octave(missing if exercise.answers_file else "The script has to be run once.")
    from pyport.scripts import recording

    live = sandbox.for_own_octave(lambda own: recording.record(exercise, own, progress))
    with contextlib.suppress(OSError):  # a read-only home costs only time
        transcript.save(exercise, live, cut_short if live.ended else whole)
    return cases.answered(exercise, transcript.read(exercise, live), "live")


def record(exercise: Exercise, sandbox: Sandbox) -> tuple[Exercise, Path]:
    """Into the exercise's folder. A class is not to be judged by a script that stops halfway."""
    from pyport.scripts import recording

    assert exercise.answers_file
    live, file = recording.record(exercise, sandbox, str), exercise.answers_file.with_name(transcript.FILE)
    run = transcript.read(exercise, live)
    if run.stop:
        raise PyportError(f"The script stops at {run.stop.file}, line {run.stop.line} ({run.stop.reason}).")
    transcript.save(exercise, live, file)
    return cases.answered(exercise, run, "live"), file
