"""One hand-in's path from files to a result: read, watch and vary, decide."""

import contextlib
import hashlib
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pyport.adapting import edited_data
from pyport.adapting.bench import Bench
from pyport.adapting.evidence import Dossier
from pyport.adapting.gathering import gather
from pyport.bridge import mfile
from pyport.bridge.locate import OctaveUnusable
from pyport.errors import Interrupted, PyportError
from pyport.exercise import hiding
from pyport.exercise.model import Exercise
from pyport.findings import finding
from pyport.handin import python
from pyport.handin.code import Block, Code
from pyport.handin.files import HandIn, Refused
from pyport.result import Finding, Place, Result, Status
from pyport.running.model import Patch, Runner
from pyport.sandbox.host import OctaveUnconfined
from pyport.sandbox.scratch import DISK_FULL
from pyport.verdict.assessment import Assessment
from pyport.verdict.decision import assessments, decide, unchecked
from pyport.verdict.excerpts import with_code, with_files

Mended = dict[Block, list[Patch]]  # the edits that were proved to mend each function


def judge(
    handin: HandIn,
    exercise: Exercise,
    runner: Runner,
    draw: bool = False,
    explain: bool = False,
    show_fix: bool = False,
    progress: Callable[[str], object] = str,
    in_class: bool = False,
) -> Result:
    """With `draw`, charts show the path of a right descent too. With `explain`, the result has a log.

    With `show_fix`, a finding that an edit has proved holds that edit. `in_class`, fewer edits are tried.
    """
    try:
        try:
            return _judge(handin, exercise, runner, draw, explain, show_fix, progress, in_class)
        except Interrupted:
            return _judge(handin, exercise, runner, draw, explain, show_fix, progress, in_class)
    except Interrupted:
        return unjudged(handin, exercise, finding("interrupted"))
    except Refused as refusal:
        return unchecked(handin.name, exercise, finding("refused", Place(), refusal))
    except OctaveUnusable as error:
        return unjudged(handin, exercise, finding("no-octave", Place(), error))
    except OctaveUnconfined:
        return unjudged(handin, exercise, finding("octave-unconfined"))
    except PyportError:
        raise
    except Exception as error:  # one strange hand-in must not stop a class, nor be blamed for our fault
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            return unjudged(handin, exercise, finding("interrupted"))
        reason = finding("internal-error", error=f"{type(error).__name__}: {str(error)[:200]}")
        result = unjudged(handin, exercise, reason)
        result.log = traceback.format_exc().splitlines()
        return result


def unjudged(handin: HandIn, exercise: Exercise, reason: Finding) -> Result:
    return with_files(unchecked(handin.name, exercise, reason), handin)


def _judge(
    handin: HandIn,
    whole: Exercise,
    runner: Runner,
    draw: bool,
    explain: bool,
    show_fix: bool,
    progress: Callable[[str], object],
    in_class: bool,
) -> Result:
    exercise = hiding.visible(whole)  # what is never given to the judge cannot be in its findings
    if handin.refusal:
        raise Refused(handin.refusal)
    if not (handin.code or handin.functions):
        others = ", ".join([*handin.others, *handin.data][:5])
        why = f"There is no .py, .ipynb or .m file, only {others}." if others else "It is empty."
        return unchecked(handin.name, exercise, finding("no-code", Place(), why))
    code = _read(handin, exercise)
    if exercise.needs_python and code.language != "python":
        parts: dict[str, Status] = dict.fromkeys(exercise.points, "missing")
        result = unchecked(handin.name, exercise, finding("needs-python"))
        return with_code(replace(result, verdict="unfinished", parts=parts), exercise, code)
    if _is_the_reference(code, whole):
        why = "Its functions are the exercise's own .m files, handed back"
        return with_code(unchecked(handin.name, exercise, finding("imports-reference", Place(), why)), exercise, code)
    seed = hashlib.sha256("\0".join(code.texts.values()).encode(errors="replace")).digest()
    if exercise.script and not exercise.script.only:
        return _judge_program(handin.name, code, exercise, runner, seed, explain, show_fix, progress)
    session = runner.open(code)
    try:
        bench = Bench(exercise, code, session, runner.limits, seed, engine=runner.replies)
        dossier = gather(bench, draw)
        if data := edited_data.expected(dossier):
            session.close()
            supplied = replace(handin, data={**handin.data, data.name: data.content})
            result = _judge(supplied, whole, runner, draw, explain, show_fix, progress, in_class)
            result.findings.append(finding("data-supplied", name=data.name, how=data.how))
            return result
        scored = assessments(dossier)
        result = decide(handin.name, dossier, scored)
        mended: Mended = {}
        if result.verdict in ("wrong", "partial"):
            result, mended = _located(result, scored, dossier, bench, runner, show_fix, draw, in_class)
        result = _with_hidden_cases(result, whole, bench, dossier, mended)
    finally:
        session.close()
    if exercise.script:
        result.findings.append(finding("cases-from", Place(), exercise.script.file))
    return _finished(result, bench, dossier, explain)


def _judge_program(
    name: str,
    code: Code,
    exercise: Exercise,
    runner: Runner,
    seed: bytes,
    explain: bool,
    show_fix: bool,
    progress: Callable[[str], object],
) -> Result:
    """Against a script: first the whole run, then each function on the script's calls, then the top level."""
    from pyport.scripts import whole

    code = whole.with_one_program(code, exercise)
    with contextlib.closing(runner.open(code)) as session:
        bench = Bench(exercise, code, session, runner.limits, seed)
        runs = whole.compare(bench, progress)
        dossier = gather(bench, draw=False)
        every = assessments(dossier)
        scored = whole.settled(every, runs, bench)
        result = decide(name, dossier, scored) if scored else replace(unchecked(name, exercise), parts={})
        if any("fail" in each.statuses for each in scored):
            result, _ = _located(result, scored, dossier, bench, runner, show_fix, draw=False, in_class=False)
    narrow = partial(judge, runner=runner, show_fix=show_fix)
    return _finished(whole.decided(result, bench, runs, every, scored, runner.replies, narrow), bench, dossier, explain)


def _finished(result: Result, bench: Bench, dossier: Dossier, explain: bool) -> Result:
    if result.verdict in ("wrong", "partial"):
        result.findings = [
            replace(each, located=each.located or "result") if each.place.line and not each.note else each
            for each in result.findings
        ]
    if explain:
        from pyport.adapting.log import log_of

        result.log = [*bench.log, *log_of(dossier)]
    return with_code(result, bench.exercise, bench.code)


def _located(
    result: Result,
    scored: list[Assessment],
    dossier: Dossier,
    bench: Bench,
    runner: Runner,
    show_fix: bool,
    draw: bool,
    in_class: bool,
) -> tuple[Result, Mended]:
    """The verdict stands, whatever happens here."""
    try:
        from pyport.locating.locator import Locator

        locator = Locator(bench, dossier, runner, show_fix, draw, in_class)
        result = locator.located(result, scored)
        edited = ((each.evidence, passages) for each, passages in locator.mended.items())
        return result, {of.block: [Patch(p.place, p.text) for p in passages] for of, passages in edited if of}
    except Interrupted:
        raise
    except Exception:
        bench.log += ["Locating failed:", *traceback.format_exc().splitlines()]
        return result, {}


def _with_hidden_cases(result: Result, whole: Exercise, bench: Bench, dossier: Dossier, mended: Mended) -> Result:
    """This must be the last use of the session."""
    functions = {each.name: each for each in whole.functions if each.name in hiding.hidden_cases(whole)}
    if not functions:
        return result
    from pyport.adapting.hidden import statuses
    from pyport.verdict.hidden import amended, passed_outputs

    bench.session.close()  # so that nothing is left of the ways and edits that were tried
    for evidence in (each for found in dossier.candidates.values() for each in (*found.main, *found.variants)):
        if evidence.function.name in functions and (outputs := passed_outputs(result, evidence)):
            patches = [patch for helper in evidence.helpers for patch in mended.get(helper, ())]
            found = statuses(bench, evidence, functions[evidence.function.name], outputs, patches)
            result = amended(result, evidence, dict(zip(outputs, found, strict=True)))
    return result


def _read(handin: HandIn, exercise: Exercise) -> Code:
    """The course's own .m files often lie beside a port, and must not pass for it."""
    if handin.functions:
        from pyport.running.live import source

        return source.read(handin.functions, exercise.data)
    in_octave = [file.lower().endswith(".m") for file in handin.code]
    code = None if all(in_octave) else python.read(handin, exercise.data)
    if code is None or (any(in_octave) and not code.texts and not code.problems):
        from pyport.handin import octave

        return octave.read(handin, exercise.data)
    if any(in_octave):
        code.passed_over = "Only its Python was read; to check its .m files, put them in a folder of their own."
    return code


def _is_the_reference(code: Code, exercise: Exercise) -> bool:
    originals = [exercise.sources.get(function.name, "") for function in exercise.functions if function.scored]
    texts = code.texts.values() if code.language == "octave" else ()
    return bool(originals) and all(
        any(original and mfile.same_code(original, text) for text in texts) for original in originals
    )
