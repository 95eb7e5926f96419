"""Judge a whole hand-in."""

from dataclasses import replace
from pathlib import PurePosixPath

from pyport.bridge.locate import OctaveUnusable
from pyport.errors import PyportError
from pyport.exercise.model import Absence, Exercise
from pyport.handin import octave, python
from pyport.handin.definition import Contents
from pyport.handin.files import HandIn, Refused
from pyport.judge.choice import Chooser
from pyport.judge.examination import Examination
from pyport.result import Excerpt, Finding, Result, Status, Verdict
from pyport.sandbox.host import Sandbox
from pyport.sandbox.runner import Runner

_FAULTS = ("raised", "timeout", "memory", "syntax-error")


def judge(handin: HandIn, exercise: Exercise, sandbox: Sandbox, draw: bool = False) -> Result:
    """With `draw`, charts show the path of a right descent too."""
    try:
        return _judge(handin, exercise, sandbox, draw)
    except Refused as refusal:
        return _unchecked(handin, exercise, Finding("refused", str(refusal)))
    except OctaveUnusable as error:
        return _unchecked(handin, exercise, Finding("no-octave", str(error)))
    except PyportError:
        raise
    except Exception as error:  # one strange hand-in must not stop a class, nor be blamed for our fault
        message = f"pyport itself failed on this hand-in ({type(error).__name__}: {str(error)[:200]})."
        return _unchecked(handin, exercise, Finding("internal-error", message))


def _judge(handin: HandIn, exercise: Exercise, sandbox: Sandbox, draw: bool) -> Result:
    if handin.refusal:
        raise Refused(handin.refusal)
    if not handin.code:
        others = ", ".join([*handin.others, *handin.data][:5])
        message = f"There is no .py, .ipynb or .m file, only {others}." if others else "It is empty."
        return _unchecked(handin, exercise, Finding("no-code", message))
    # The course's own .m files often lie beside a port, and must not pass for it.
    is_python = any(not file.lower().endswith(".m") for file in handin.code)
    contents = (python if is_python else octave).read(handin, exercise.data)
    for definition in contents.definitions:
        definition.age = handin.ages[definition.place.file or ""]
    if not is_python:  # Octave has no import to show that a file was left out
        called = {f.name for f in exercise.functions if any(f.name in d.needs for d in contents.definitions)}
        contents.left_beside = {*contents.left_beside, *called} - {d.name for d in contents.definitions}
    with Runner(sandbox) as runner:
        examinations = Chooser(exercise, contents, runner, draw).examine_all()
    if not any(e.definition for e in examinations if e.function.scored):
        obstacles = _without_functions(handin, exercise, contents, examinations)
        if obstacles:
            return _unchecked(handin, exercise, *obstacles)
    return _result(handin, exercise, contents, examinations)


def _unchecked(handin: HandIn, exercise: Exercise, *findings: Finding) -> Result:
    points = exercise.points
    parts: dict[str, Status] = dict.fromkeys(points, "unchecked")
    return Result(handin.name, "unchecked", parts, points, list(findings), answered_by=exercise.answered_by)


def _without_functions(
    handin: HandIn, exercise: Exercise, contents: Contents, examinations: list[Examination]
) -> list[Finding]:
    """Why a hand-in with none of the functions cannot be judged; nothing if it only got as far as the data."""
    reasons = [e.findings[0] for e in examinations if e.unchecked and e.findings[0].code != "unknown-interface"]
    if contents.problems or reasons:
        return contents.problems or reasons[:1]
    if not contents.text.strip():
        return [Finding("no-code", "It is empty.")]
    began = any(PurePosixPath(name).stem in contents.text for name in exercise.data) and not contents.definitions
    if began and any(f.knowledge.signs for f in exercise.functions) and not any(e.unchecked for e in examinations):
        return []
    wanted = " or ".join(f.name for f in exercise.functions if f.scored)
    message = f"No function like {wanted} was found. Classes and scripts without functions are not checked."
    if len({file.lower().endswith(".m") for file in handin.code}) > 1:
        message += " Only its Python was read; to check its .m files, put them in a folder of their own."
    return [Finding("no-functions", message)]


def _result(handin: HandIn, exercise: Exercise, contents: Contents, examinations: list[Examination]) -> Result:
    scored = [e for e in examinations if e.function.scored]
    extra = [e for e in examinations if not e.function.scored and not e.blank]
    findings = _root_causes(scored)
    verdict = _verdict(scored, findings)
    findings += [replace(problem, note=verdict != "unchecked") for problem in contents.problems]
    findings += [
        replace(finding, message=f"In {e.function.name}, which is not scored: {finding.message}", note=True)
        for e in extra
        for finding in e.findings
        if not finding.note
    ]
    shown = [e for e in scored + extra if e.definition]
    return Result(
        submission=handin.name,
        verdict=verdict,
        parts={part.name: got for e in scored for part, got in zip(e.function.parts, e.statuses, strict=True)},
        points=exercise.points,
        findings=findings,
        extras={e.function.name: "unchecked" if e.unchecked else "pass" if e.right else "fail" for e in extra},
        used=[used for e in shown if (used := e.used)],
        answered_by=exercise.answered_by,
        excerpts=_excerpts([e.definition.excerpt for e in shown if e.definition], findings, contents),
        charts=[chart for e in scored for chart in e.charts],
    )


def _verdict(examinations: list[Examination], findings: list[Finding]) -> Verdict:
    if any(e.unchecked for e in examinations):
        return "unchecked"
    if any(set(e.statuses) == {"missing"} and e.function.absence is Absence.UNFINISHED for e in examinations):
        return "unfinished"
    if any(e.wrong for e in examinations) and any(f.code != "unfinished" and not f.note for f in findings):
        return "wrong"
    if any(e.blank for e in examinations):
        return "unfinished"
    if not all(e.right for e in examinations):
        return "partial"
    return "faithful" if all(finding.code == "rival-definitions" for finding in findings) else "equivalent"


def _root_causes(examinations: list[Examination]) -> list[Finding]:
    """Leave out what only follows from a fault in a function that another one calls."""
    findings: list[Finding] = []
    for position, examination in enumerate(examinations):
        faulty = [helper for helper in examinations[:position] if not helper.right and examination.calls(helper)]
        consequences = {finding.code for helper in faulty for finding in helper.findings} - {*_FAULTS, "differs"}
        if faulty:
            consequences |= {f"{part.name}-differs" for part in examination.function.parts}
            if any(helper.idle for helper in faulty):
                consequences |= {f"{part.name}-unfilled" for part in examination.function.parts}
            if not any(part.minor for part in examination.function.parts):
                consequences.add("differs")
        # An error on the line that calls a faulty helper comes from what that helper returned.
        trace = "".join(f.message.partition("\n")[2] for f in examination.findings if f.code == "raised")
        if any(helper.definition and f"{helper.definition.name}(" in trace for helper in faulty):
            consequences.add("raised")
        told = {(finding.code, finding.place) for finding in findings}
        findings += [
            finding
            for finding in examination.findings
            if finding.note
            or ((finding.code, finding.place) not in told and (examination.blank or finding.code not in consequences))
        ]
    return sorted(findings, key=lambda finding: finding.note)


def _excerpts(excerpts: list[Excerpt], findings: list[Finding], contents: Contents) -> list[Excerpt]:
    """The judged definitions, and a few lines around each finding that lies outside them."""
    for place in (finding.place for finding in findings):
        if place.line and not any(excerpt.holds(place) for excerpt in excerpts):
            first = max(place.line - 3, 1)
            lines = contents.texts.get((place.file or "", place.cell), "").split("\n")[first - 1 : place.line + 3]
            excerpts.append(Excerpt(replace(place, line=first), lines))
    return [excerpt for excerpt in excerpts if excerpt.lines]
