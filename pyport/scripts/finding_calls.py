"""The exercise for a `compare` that was given no call."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from pyport.bridge import mfile
from pyport.errors import PyportError
from pyport.exercise.model import Exercise, signature_of
from pyport.exercise.script import Script
from pyport.exercise.script_file import from_script, read_script, scripts_that_call
from pyport.handin import python
from pyport.handin.files import HandIn
from pyport.running.model import Runner
from pyport.scripts import own_calls
from pyport.values.tolerance import Tolerance

_MOST_SCRIPTS = 3


def answered(
    file: Path, setup: str, tolerance: Tolerance, handin: HandIn, runner: Runner, answer: Callable[[Exercise], Exercise]
) -> Exercise:
    """A script is its own exercise. A function takes its calls from the first source that makes any."""
    if script := read_script(file):
        return answer(replace(from_script(script, file.parent, tolerance), setup=setup))
    signature = signature_of(mfile.read_folder(file.parent), file.stem)
    stopped = ""
    for script in _sources(file, signature, handin, runner):
        exercise = answer(replace(from_script(script, file.parent, tolerance), title=file.name, setup=setup))
        if exercise.functions:
            return exercise
        if stop := exercise.script and exercise.script.run and exercise.script.run.stop:
            stopped = f" {stop.file} stops at line {stop.line} ({stop.reason})."
    raise PyportError(
        f"No call of {file.stem} that can be repeated was found in its %!test blocks, a script beside it or the port's "
        f'own run.{stopped} Give at least one call, such as --call "{file.stem}(1)".'
    )


def _sources(file: Path, signature: mfile.Signature, handin: HandIn, runner: Runner) -> Iterator[Script]:
    yield from scripts_that_call(file)[:_MOST_SCRIPTS]
    code = python.read(handin, {})
    session = runner.open(code)
    try:
        script = own_calls.as_script(code, session, file.stem, signature)
    finally:
        session.close()
    yield from filter(None, [script])
