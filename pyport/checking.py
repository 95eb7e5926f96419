"""check, compare and record.

Each makes its sandbox first and imports the rest afterwards, so that both load NumPy at the same time.
"""

import contextlib
import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from pyport.errors import PyportError
from pyport.result import Result
from pyport.sandbox.host import Sandbox, Settings
from pyport.sandbox.limits import Limits
from pyport.values.tolerance import Tolerance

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
    show_fix: bool = False,
    explain: bool = False,
) -> Result:
    """Judge one hand-in: a file, a notebook, a folder or a zip. `draw` gets a right descent's path for a page."""
    with Sandbox(settings(python, trust, timeout, memory, path, exercise)) as sandbox:
        from pyport.handin.files import open_handin
        from pyport.judging import judge
        from pyport.preparation import chosen_exercise, with_answers
        from pyport.running.sandboxed import SandboxRunner

        handin = open_handin(Path(path))
        task = with_answers(chosen_exercise(exercise, seed, points), sandbox)
        return judge(handin, task, SandboxRunner(sandbox), draw, explain, show_fix)


def compare(
    reference: PathLike,
    port: PathLike,
    calls: str | Sequence[str],
    *,
    setup: str = "",
    rtol: float = Tolerance.rtol,
    atol: float | None = Tolerance.atol,
    python: PathLike | None = None,
    trust: bool = False,
    timeout: float = Limits.seconds,
    memory: int = Limits.megabytes,
    explain: bool = False,
) -> Result:
    """Judge the translation of any Octave function, on calls written in Octave."""
    with Sandbox(settings(python, trust, timeout, memory, reference, port)) as sandbox:
        from pyport.exercise.reference import from_reference
        from pyport.handin.files import open_handin
        from pyport.judging import judge
        from pyport.preparation import with_answers
        from pyport.running.sandboxed import SandboxRunner

        listed = [calls] if isinstance(calls, str) else calls
        exercise = from_reference(Path(reference), listed, setup, Tolerance(rtol, atol))
        handin = open_handin(Path(port), with_neighbours=True)
        return judge(handin, with_answers(exercise, sandbox), SandboxRunner(sandbox), explain=explain, show_fix=True)


def record(exercise: PathLike | None = None, *, trust: bool = False, timeout: float = Limits.seconds) -> list[Path]:
    """Record a live Octave's answers and traces into an exercise folder or, without one, into pyport itself."""
    from pyport.examining import examination
    from pyport.exercise import answers
    from pyport.exercises.ex1.definition import parity_exercise
    from pyport.locating import fresh
    from pyport.preparation import chosen_exercise
    from pyport.running import reference
    from pyport.tracing.originals import Originals

    written = []
    with Sandbox(settings(None, trust, timeout, Limits.megabytes)) as sandbox:
        engine = partial(reference.replies, sandbox)
        for each in [chosen_exercise(exercise), *([] if exercise else [parity_exercise()])]:
            replies = answers.ask(each, engine)
            answered = answers.answered(each, replies, "live")  # raises if Octave failed anywhere
            assert each.answers_file
            answers.save(each, replies, each.answers_file)
            written.append(each.answers_file)
            if exercise:
                written.append(examination.record(answered, engine))
            if any(function.parts for function in each.functions):
                with contextlib.suppress(PyportError):  # a run too slow to trace still has its answers
                    written += [Originals(answered).record(engine), *fresh.record(answered, engine)]
    return written
