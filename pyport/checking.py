"""check, compare and record.

Each makes its sandbox first and imports the rest afterwards, so that both load NumPy at the same time.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from pyport.result import Result
from pyport.sandbox.host import Sandbox, Settings
from pyport.sandbox.limits import Limits

PathLike = str | os.PathLike[str]


def settings(python: PathLike | None, trust: bool, timeout: float, memory: int, *private: PathLike | None) -> Settings:
    hidden = tuple(os.fspath(path) for path in private if path is not None)
    return Settings(None if python is None else os.fspath(python), trust, Limits(timeout, memory), hidden)


def check(
    path: PathLike,
    *,
    exercise: PathLike | None = None,
    python: PathLike | None = None,
    trust: bool = False,
    seed: int | None = None,
    points: Mapping[str, float] | None = None,
    timeout: float = Limits.seconds,
    memory: int = Limits.megabytes,
    draw: bool = False,
) -> Result:
    """Judge one hand-in: a file, a notebook, a folder or a zip. `draw` gets a right descent's path for a page."""
    with Sandbox(settings(python, trust, timeout, memory, path, exercise)) as sandbox:
        from pyport.handin.files import open_handin
        from pyport.judge.verdict import judge
        from pyport.preparation import chosen_exercise, with_answers

        handin = open_handin(Path(path))
        return judge(handin, with_answers(chosen_exercise(exercise, seed, points), sandbox), sandbox, draw)


def compare(
    reference: PathLike,
    port: PathLike,
    calls: str | Sequence[str],
    *,
    setup: str = "",
    rtol: float = 1e-9,
    atol: float = 1e-12,
    python: PathLike | None = None,
    trust: bool = False,
    timeout: float = Limits.seconds,
    memory: int = Limits.megabytes,
) -> Result:
    """Judge the translation of any Octave function, on calls written in Octave."""
    with Sandbox(settings(python, trust, timeout, memory, reference, port)) as sandbox:
        from pyport.exercise.model import Tolerance
        from pyport.exercise.reference import from_reference
        from pyport.handin.files import open_handin
        from pyport.judge.verdict import judge
        from pyport.preparation import with_answers

        listed = [calls] if isinstance(calls, str) else calls
        exercise = from_reference(Path(reference), listed, setup, Tolerance(rtol, atol))
        handin = open_handin(Path(port), with_neighbours=True)
        return judge(handin, with_answers(exercise, sandbox), sandbox)


def record(exercise: PathLike | None = None, *, trust: bool = False, timeout: float = Limits.seconds) -> list[Path]:
    """Record a live Octave's answers into an exercise folder or, without one, into pyport itself."""
    from pyport.exercise import answers
    from pyport.exercise.ex1.definition import parity_exercise
    from pyport.preparation import chosen_exercise
    from pyport.sandbox.runner import Runner

    written = []
    with Sandbox(settings(None, trust, timeout, Limits.megabytes)) as sandbox:
        for each in [chosen_exercise(exercise), *([] if exercise else [parity_exercise()])]:
            replies = answers.ask(each, Runner(sandbox).replies)
            answers.answered(each, replies, "live")  # raises if Octave failed anywhere
            assert each.answers_file
            answers.save(each, replies, each.answers_file)
            written.append(each.answers_file)
    return written
