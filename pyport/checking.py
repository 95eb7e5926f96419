"""check, compare and record.

Each makes its sandbox first and imports the rest afterwards, so that both load NumPy at the same time.
"""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pyport.errors import PyportError
from pyport.result import Result
from pyport.sandbox.host import Sandbox, Settings, run_own_code
from pyport.sandbox.limits import Limits
from pyport.values.tolerance import Tolerance

if TYPE_CHECKING:
    from pyport.running.model import Runner

PathLike = str | os.PathLike[str]


def settings(
    python: PathLike | None, trust: bool, timeout: float, memory: int, *private: PathLike | None, kind: str = "auto"
) -> Settings:
    hidden = tuple(os.fspath(path) for path in private if path is not None)
    return Settings(None if python is None else os.fspath(python), trust, Limits(timeout, memory), hidden, kind)


def check(
    path: PathLike | Callable[..., object],
    *functions: Callable[..., object],
    exercise: PathLike | None = None,
    python: PathLike | None = None,
    sandbox: str = "auto",
    trust: bool = False,
    seed: int | None = None,
    points: Mapping[str, float] | None = None,
    timeout: float = Limits.seconds,
    memory: int = Limits.megabytes,
    draw: bool = False,
    show_fix: bool = False,
    explain: bool = False,
    show_hidden: bool = False,
) -> Result:
    """Judge one hand-in: a file, a notebook, a folder or a zip; or your own functions, which run in this process.

    `draw` gets a right descent's path for a page.
    """
    is_file = isinstance(path, str | os.PathLike)
    if functions if is_file else not all(map(callable, (path, *functions))):
        raise PyportError("check takes one path, or functions, as in pyport.check(computeCost, gradientDescent).")
    if python and not is_file:
        raise PyportError("Functions run in the Python that holds them, so python= does not apply.")
    options = settings(python, trust, timeout, memory, None if callable(path) else path, exercise, kind=sandbox)
    with contextlib.nullcontext() if callable(path) else Sandbox(options) as box:
        from pyport.handin.files import HandIn, open_handin

        handin = HandIn("Your functions", functions=(path, *functions)) if callable(path) else open_handin(Path(path))
        if box:
            box.expect(handin.code.values())

        from pyport.exercise.hiding import revealed
        from pyport.judging import judge
        from pyport.preparation import answered_alone, chosen_exercise, with_answers
        from pyport.report.presenting import presented
        from pyport.running.sandboxed import SandboxRunner

        runner: Runner
        if callable(path):
            from pyport.running.live.runner import LiveRunner

            runner = LiveRunner(options.limits)
            task = answered_alone(chosen_exercise(exercise, seed, points), options)
            if task.script and not task.functions:
                raise PyportError(f"{task.script.file} has no functions to check. Give the path of your file.")
            task = replace(task, script=None) if task.script else task  # only a file can be run from its top
        else:
            assert box
            runner = SandboxRunner(box)
            task = with_answers(chosen_exercise(exercise, seed, points), box)
        task = revealed(task) if show_hidden else task
        return presented(judge(handin, task, runner, draw or not is_file, explain, show_fix))


def compare(
    reference: PathLike,
    port: PathLike,
    calls: str | Sequence[str] = (),
    *,
    setup: str = "",
    rtol: float = Tolerance.rtol,
    atol: float | None = Tolerance.atol,
    python: PathLike | None = None,
    sandbox: str = "auto",
    trust: bool = False,
    timeout: float = Limits.seconds,
    memory: int = Limits.megabytes,
    explain: bool = False,
    progress: Callable[[str], object] = str,
) -> Result:
    """Judge the translation of an Octave script, or of a function on calls that are written in Octave or found.

    `progress` is told what is being done.
    """
    with Sandbox(settings(python, trust, timeout, memory, reference, port, kind=sandbox)) as box:
        from pyport import cache
        from pyport.exercise.reference import from_reference
        from pyport.handin.files import open_handin
        from pyport.judging import judge
        from pyport.preparation import with_answers
        from pyport.report.presenting import presented
        from pyport.running.sandboxed import SandboxRunner
        from pyport.scripts.data_files import with_data, without_copies

        listed = [calls] if isinstance(calls, str) else calls
        tolerance, runner = Tolerance(rtol, atol), SandboxRunner(box)
        handin = with_data(open_handin(Path(port), with_neighbours=True), Path(port), Path(reference))
        if listed:
            exercise = with_answers(from_reference(Path(reference), listed, setup, tolerance), box)
        else:
            from pyport.scripts import finding_calls

            answer = partial(with_answers, sandbox=box, progress=progress)
            exercise = finding_calls.answered(Path(reference), setup, tolerance, handin, runner, answer)
        handin = without_copies(handin, exercise.data)
        result = judge(handin, exercise, runner, explain=explain, show_fix=True, progress=progress)
        cache.prune()
        return presented(result)


def record(exercise: PathLike | None = None, *, trust: bool = False, timeout: float = Limits.seconds) -> list[Path]:
    """Record a live Octave's answers and traces into an exercise folder or, without one, into pyport itself."""
    from pyport.examining import examination
    from pyport.exercise import answers, hiding
    from pyport.exercises.ex1.definition import parity_exercise
    from pyport.locating import fresh
    from pyport.preparation import chosen_exercise
    from pyport.running import reference
    from pyport.scripts import answering
    from pyport.tracing.originals import Originals

    def record_in(sandbox: Sandbox) -> list[Path]:
        written = []
        engine = partial(reference.replies, sandbox)
        for each in [chosen_exercise(exercise), *([] if exercise else [parity_exercise()])]:
            if each.answered_by:
                raise PyportError(f"{exercise} is a handout, whose answers are recorded already.")
            assert each.answers_file
            if each.script:
                answered, file = answering.record(each, sandbox)
            else:
                replies, file = answers.ask(each, engine), each.answers_file
                answered = answers.answered(each, replies, "live")  # raises if Octave failed anywhere
                answers.save(each, replies, file)
            written.append(file)
            if exercise:
                written.append(examination.record(answered, engine))
            if any(function.parts for function in answered.functions):
                with contextlib.suppress(PyportError):  # a run too slow to trace still has its answers
                    shown = hiding.visible(replace(answered, withheld=False))
                    written += [Originals(shown).record(engine), *fresh.record(shown, engine)]
        return written

    return run_own_code(settings(None, trust, timeout, Limits.megabytes), record_in)
