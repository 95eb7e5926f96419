"""One hand-in's path from files to a result: read, watch and vary, decide."""

import hashlib
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pyport.adapting.bench import Bench
from pyport.adapting.gathering import gather
from pyport.bridge import mfile
from pyport.bridge.locate import OctaveUnusable
from pyport.errors import Interrupted, PyportError
from pyport.exercise.model import Exercise
from pyport.findings import finding
from pyport.handin import python
from pyport.handin.code import Code
from pyport.handin.files import HandIn, Refused
from pyport.result import Place, Result
from pyport.running.model import Runner
from pyport.verdict.assessment import Assessment
from pyport.verdict.decision import assessments, decide, unchecked
from pyport.verdict.excerpts import with_code


def judge(
    handin: HandIn,
    exercise: Exercise,
    runner: Runner,
    draw: bool = False,
    explain: bool = False,
    show_fix: bool = False,
    progress: Callable[[str], object] = str,
) -> Result:
    """With `draw`, charts show the path of a right descent too. With `explain`, the result has a log.

    With `show_fix`, a finding that an edit has proved holds that edit.
    """
    try:
        try:
            return _judge(handin, exercise, runner, draw, explain, show_fix, progress)
        except Interrupted:
            return _judge(handin, exercise, runner, draw, explain, show_fix, progress)
    except Interrupted:
        return unchecked(handin.name, exercise, finding("interrupted"))
    except Refused as refusal:
        return unchecked(handin.name, exercise, finding("refused", Place(), refusal))
    except OctaveUnusable as error:
        return unchecked(handin.name, exercise, finding("no-octave", Place(), error))
    except PyportError:
        raise
    except Exception as error:  # one strange hand-in must not stop a class, nor be blamed for our fault
        reason = finding("internal-error", error=f"{type(error).__name__}: {str(error)[:200]}")
        result = unchecked(handin.name, exercise, reason)
        result.log = traceback.format_exc().splitlines()
        return result


def _judge(handin: HandIn, exercise: Exercise, runner: Runner, draw: bool, explain: bool, show_fix: bool, progress: Callable[[str], object]) -> Result:
    if handin.refusal:
        raise Refused(handin.refusal)
    if not handin.code:
        others = ", ".join([*handin.others, *handin.data][:5])
        why = f"There is no .py, .ipynb or .m file, only {others}." if others else "It is empty."
        return unchecked(handin.name, exercise, finding("no-code", Place(), why))
    code = _read(handin, exercise)
    if _is_the_reference(code, exercise):
        why = "Its functions are the exercise's own .m files, handed back"
        return with_code(unchecked(handin.name, exercise, finding("imports-reference", Place(), why)), exercise, code)
    seed = hashlib.sha256("\0".join(code.texts.values()).encode(errors="replace")).digest()
    is_whole = bool(exercise.script and not exercise.script.only)
    if is_whole:
        from pyport.scripts import whole

        code = whole.with_one_program(code, exercise)
    session = runner.open(code)
    try:
        bench = Bench(exercise, code, session, runner.limits, seed)
        runs = whole.compare(bench, progress) if is_whole else None
        dossier = gather(bench, draw)
        every = assessments(dossier)
        scored = whole.settled(every, runs) if is_whole else every
        result = decide(handin.name, dossier, scored) if scored else whole.without_functions(handin.name, exercise)
        if any("fail" in each.statuses for each in scored) and (is_whole or result.verdict in ("wrong", "partial")):
            result = _located(result, scored, bench, runner, show_fix)
        if is_whole or result.verdict in ("wrong", "partial"):
            result.findings = [
                replace(each, located=each.located or "result") if each.place.line and not each.note else each
                for each in result.findings
            ]
    finally:
        session.close()
    if is_whole:
        narrow = partial(judge, runner=runner, show_fix=show_fix)
        result = whole.decided(result, bench, runs, every, scored, runner.replies, narrow)
    elif exercise.script:
        result.findings.append(finding("cases-from", Place(), exercise.script.file))
    if explain:
        from pyport.adapting.log import log_of

        result.log = [*bench.log, *log_of(dossier)]
    return with_code(result, exercise, code)


def _located(result: Result, scored: list[Assessment], bench: Bench, runner: Runner, show_fix: bool) -> Result:
    """The verdict stands, whatever happens here."""
    try:
        from pyport.locating.locator import Locator

        return Locator(bench, runner, show_fix).located(result, scored)
    except Interrupted:
        raise
    except Exception:
        bench.log += ["Locating failed:", *traceback.format_exc().splitlines()]
        return result


def _read(handin: HandIn, exercise: Exercise) -> Code:
    """The course's own .m files often lie beside a port, and must not pass for it."""
    in_octave = [file.lower().endswith(".m") for file in handin.code]
    code = None if all(in_octave) else python.read(handin, exercise.data)
    if code is None or (any(in_octave) and not code.texts and not code.problems):
        from pyport.handin import octave

        return octave.read(handin, exercise.data)
    if any(in_octave):
        code.passed_over = "Only its Python was read; to check its .m files, put them in a folder of their own."
    return code


def _is_the_reference(code: Code, exercise: Exercise) -> bool:
    originals = [exercise.sources[function.name] for function in exercise.functions if function.scored]
    texts = code.texts.values() if code.language == "octave" else ()
    return bool(originals) and all(any(mfile.same_code(original, text) for text in texts) for original in originals)
