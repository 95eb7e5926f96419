"""Trace a hand-in as `check` and `compare` do, with no search for edits."""

from pyport.adapting.bench import Bench
from pyport.adapting.gathering import gather
from pyport.checking import settings
from pyport.exercise.reference import from_reference
from pyport.handin import octave, python
from pyport.handin.files import open_handin
from pyport.locating.following import follow
from pyport.preparation import chosen_exercise, with_answers
from pyport.running.sandboxed import SandboxRunner
from pyport.sandbox.host import Sandbox
from pyport.values.tolerance import Tolerance


def trail_of(path, reference=None, calls=(), setup="", exercise=None):
    """That of the first function that fails."""
    with Sandbox(settings(None, False, 10, 2048)) as sandbox:
        task = from_reference(reference, calls, setup, Tolerance()) if reference else chosen_exercise(exercise)
        task, handin, runner = with_answers(task, sandbox), open_handin(path), SandboxRunner(sandbox)
        code = (octave if all(file.endswith(".m") for file in handin.code) else python).read(handin, task.data)
        session = runner.open(code)
        bench = Bench(task, code, session, runner.limits, b"")
        found = [each for candidates in gather(bench, False).candidates.values() for each in candidates.main]
        return follow(bench, next(each.trial for each in found if not each.is_right), runner.replies)
