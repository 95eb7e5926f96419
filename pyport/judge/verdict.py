"""Judge a whole hand-in."""

import posixpath
import re
from dataclasses import replace

from pyport.bridge.locate import find_octave
from pyport.exercise.model import Absence, Exercise, Function
from pyport.handin import octave, python, recognition
from pyport.handin.conventions import Convention
from pyport.handin.definition import Contents, Definition
from pyport.handin.files import HandIn
from pyport.judge import failures
from pyport.judge.examination import Examination, examine, uniform
from pyport.judge.search import Search
from pyport.result import Excerpt, Finding, Place, Result, Status, Verdict
from pyport.sandbox.host import Sandbox
from pyport.sandbox.runner import Runner

_MOST_RIVALS = 3


def unchecked(name: str, exercise: Exercise, *findings: Finding) -> Result:
    points = _points(exercise)
    parts: dict[str, Status] = dict.fromkeys(points, "unchecked")
    return Result(name, "unchecked", parts, points, list(findings), answered_by=exercise.answered_by)


def _points(exercise: Exercise) -> dict[str, float]:
    return {p.name: p.points for f in exercise.functions if f.absence is not Absence.NOTHING for p in f.parts}


def judge(handin: HandIn, exercise: Exercise, sandbox: Sandbox, draw: bool = False) -> Result:
    if handin.refusal:
        return unchecked(handin.name, exercise, Finding("refused", handin.refusal))
    if not handin.code:
        others = ", ".join([*handin.others, *handin.data][:5]) or "nothing"
        return unchecked(handin.name, exercise, Finding("no-code", f"There is no .py, .ipynb or .m file, only {others}."))
    # The course's own .m files often lie beside a port, and must not pass for it.
    is_python = any(not file.lower().endswith(".m") for file in handin.code)
    if not is_python and find_octave() is None:
        message = "An Octave hand-in needs Octave, which was not found. Run `pyport install-octave`."
        return unchecked(handin.name, exercise, Finding("no-octave", message))
    contents = (python if is_python else octave).read(handin, exercise.data)
    expected = () if is_python else (function.name for function in exercise.functions)
    contents.absent = frozenset([*handin.left_beside, *expected])

    examinations: list[Examination] = []
    with Runner(sandbox, contents.libraries) as runner:
        for function in exercise.functions:
            if found := _Choice(exercise, function, contents, runner, examinations, draw).examination():
                examinations.append(found)
    if not any(e.definition for e in examinations if e.function.absence is not Absence.NOTHING):
        return _without_functions(handin, exercise, contents)
    return _result(handin.name, exercise, contents, examinations)


class _Choice:
    """Choose among the definitions that may stand for one function."""

    def __init__(
        self, exercise: Exercise, function: Function, contents: Contents, runner: Runner, earlier: list[Examination], draw: bool
    ) -> None:
        self.exercise, self.function, self.contents, self.runner = exercise, function, contents, runner
        self.earlier, self.draw = earlier, draw
        free = [d for d in contents.definitions if all(d is not e.definition for e in earlier)]
        self.candidates = recognition.candidates(function, free, list(exercise.functions))

    def _examine(self, definition: Definition) -> Examination:
        search = Search(self.exercise, self.function, definition, self.contents, self.runner)
        return examine(search, self._convention_so_far(), self.draw)

    def _convention_so_far(self) -> Convention | None:
        """Authors tend to hold an argument of one name in one way."""
        from pyport.handin.conventions import conventions

        for examination in self.earlier:
            if examination.attempt and examination.recognised and self.function.knowledge.parameters:
                forms = dict(zip(examination.function.parameters, examination.attempt.convention, strict=False))
                usual = conventions(self.function).usual[0]
                guess = tuple(forms.get(name, form) for name, form in zip(self.function.parameters, usual, strict=False))
                return guess if self.function.knowledge.layouts else None
        return None

    def examination(self) -> Examination | None:
        groups = self.candidates.named
        if self.function.absence is Absence.NOTHING:
            return self._examine(groups[0][0]) if groups else None
        best = self._best_of(groups[0]) if groups else None
        # A loose name, such as cost_history, may belong to something else, and the function have another.
        if best is None or (not best.recognised and not self._is_exact(best)):
            others = [d for group in groups[1:4] for d in group[:1]] + self.candidates.unnamed
            examined = (self._examine(definition) for definition in others)
            if best is None or best.findings[0].code == "unknown-interface":
                best = next((each for each in examined if each.recognised), best)
        if best is None:
            return self._absent()
        if rivals := [d for d in self.candidates.rivals if d is not best.definition and self._rivals(d, best)]:
            assert best.definition
            listed = "; ".join(f"{d.name} in {d.place}" for d in rivals[:5])
            message = f"{best.definition.name} in {best.definition.place} was judged. Also defined: {listed}."
            best.findings.append(Finding("rival-definitions", message, best.definition.place, note=True))
        return best

    def _is_exact(self, examination: Examination) -> bool:
        return bool(examination.definition and recognition.plain(examination.definition.name) == recognition.plain(self.function.name))

    def _rivals(self, definition: Definition, best: Examination) -> bool:
        names = {recognition.plain(self.function.name), recognition.plain(best.definition.name if best.definition else "")}
        return recognition.plain(definition.name) in names or definition in self.candidates.named[0]

    def _best_of(self, group: list[Definition]) -> Examination:
        distinct = {"\n".join(definition.excerpt.lines): definition for definition in reversed(group)}
        chosen = [definition for definition in group if definition in distinct.values()][:_MOST_RIVALS]
        examined = [self._examine(definition) for definition in chosen]
        best = min(examined, key=lambda e: (not e.recognised, e.unchecked, e.blank, e.wrong, -e.statuses.count("pass")))
        doubts = [e for e in examined if e.wrong and e.definition and (e.recognised or self._is_exact(e))]
        if "pass" in best.statuses and not best.wrong and doubts and best.definition and doubts[0].definition:
            other = doubts[0].definition
            message = (
                f"{best.definition.name} in {best.definition.place} is right, but {other.name} in {other.place} is "
                "not, and nothing shows which is meant. Check one file at a time."
            )
            best = uniform(self.function, "unchecked", Finding("rival-definitions", message, other.place), best.definition)
            best.recognised = True
        return best

    def _absent(self) -> Examination:
        """No definition fits. That is the author's omission only if the job is not done in some other form."""
        name, signs = self.function.name, self.function.knowledge.signs
        for (file, cell), text in self.contents.texts.items():
            if imported := re.search(rf"(?m)^\s*(from|import) +pyport\b", text):
                place = Place(file, cell, text.count("\n", 0, imported.end()) + 1)
                return uniform(self.function, "unchecked", failures.imports_reference(place))
        code = re.sub(r"(?s)\"\"\".*?\"\"\"|'''.*?'''|[#%][^\n]*", "", "\n".join(self.contents.texts.values()))
        indented = re.search(rf"(?im)^[ \t]+def +{'_?'.join(name)}\b", code)
        looping = signs and re.search(signs, code) and re.search(r"(?m)^\s*(for|while)\b|\.fit\(|minimize|fmin", code)
        if self.contents.problems or looping or (indented and self.function.absence is Absence.UNFINISHED):
            message = f"No function like {name} was found, but the work may be there in another form."
            return uniform(self.function, "unchecked", Finding("unknown-interface", message))
        code = "unfinished" if self.function.absence is Absence.UNFINISHED else "function-missing"
        return uniform(self.function, "missing", Finding(code, f"There is no function like {name} at the top level."))


def _without_functions(handin: HandIn, exercise: Exercise, contents: Contents) -> Result:
    for (file, cell), text in contents.texts.items():
        if imported := re.search(r"(?m)^\s*(from|import) +pyport\b", text):
            place = Place(file, cell, text.count("\n", 0, imported.end()) + 1)
            return unchecked(handin.name, exercise, failures.imports_reference(place))
    wanted = " or ".join(f.name for f in exercise.functions if f.absence is not Absence.NOTHING)
    message = f"No function like {wanted} was found. Classes and scripts without functions are not checked."
    if not any(text.strip() for text in contents.texts.values()):
        message = "There is no code in it."
    elif handin.left_beside:
        message += " If they are in other files, check the whole folder."
    elif len({posixpath.splitext(file)[1] == ".m" for file in handin.code}) > 1:
        message += " Only its Python was read; to check its .m files, put them in a folder of their own."
    return unchecked(handin.name, exercise, *(contents.problems or [Finding("no-functions", message)]))


def _result(name: str, exercise: Exercise, contents: Contents, examinations: list[Examination]) -> Result:
    counted = [e for e in examinations if e.function.absence is not Absence.NOTHING]
    extra = [e for e in examinations if e.function.absence is Absence.NOTHING and not e.blank]
    findings = _root_causes(counted)
    parts = {part.name: got for e in counted for part, got in zip(e.function.parts, e.statuses, strict=True)}
    result = Result(name, _verdict(counted, findings), parts, _points(exercise), findings, answered_by=exercise.answered_by)
    result.findings += [replace(problem, note=result.verdict != "unchecked") for problem in contents.problems]
    for e in extra:
        result.extras[e.function.name] = "unchecked" if e.unchecked else "pass" if set(e.statuses) == {"pass"} else "fail"
        result.findings += [
            replace(f, message=f"In {e.function.name}, which is not scored: {f.message}", note=True)
            for f in e.findings
            if not f.note
        ]
    shown = [e for e in counted + extra if e.definition]
    result.used = [used for e in shown if (used := e.used)]
    result.charts = [chart for e in counted for chart in e.charts]
    result.excerpts = _excerpts([e.definition.excerpt for e in shown if e.definition], result.findings, contents)
    return result


def _verdict(examinations: list[Examination], findings: list[Finding]) -> Verdict:
    if any(e.unchecked for e in examinations):
        return "unchecked"
    if any(e.wrong for e in examinations):
        return "wrong"
    if any(e.blank or (e.definition is None and e.function.absence is Absence.UNFINISHED) for e in examinations):
        return "unfinished"
    if any(status != "pass" for e in examinations for status in e.statuses):
        return "partial"
    return "faithful" if all(finding.code == "rival-definitions" for finding in findings) else "equivalent"


def _root_causes(examinations: list[Examination]) -> list[Finding]:
    """Leave out what only follows from a fault in a function that another one calls."""
    findings: list[Finding] = []
    for examination in examinations:
        definition = examination.definition
        called = [
            other
            for other in examinations
            if other is not examination and other.definition and definition and set(other.statuses) != {"pass"}
            and examinations.index(other) < examinations.index(examination) and other.definition.name in definition.needs
        ]
        causes = {finding.code for other in called for finding in other.findings}
        for finding in examination.findings:
            vague = finding.code.endswith("-differs") or (finding.code == "differs" and not examination.function.knowledge.complete)
            placed = finding.code in ("raised", "timeout", "memory")
            follows = called and not finding.note and (vague or (finding.code in causes and not placed) or (finding.code == "history-unfilled" and any(o.blank for o in called)))
            repeated = any((f.code, f.place) == (finding.code, finding.place) and not f.note for f in findings)
            if not (follows or repeated or finding in findings):
                findings.append(finding)
    return sorted(findings, key=lambda finding: finding.note)


def _excerpts(excerpts: list[Excerpt], findings: list[Finding], contents: Contents) -> list[Excerpt]:
    """The judged definitions, and a few lines around each finding that lies outside them."""
    for place in (finding.place for finding in findings):
        if place.line and not any(excerpt.holds(place) for excerpt in excerpts):
            first = max(place.line - 3, 1)
            lines = contents.texts.get((place.file or "", place.cell), "").split("\n")[first - 1 : place.line + 3]
            excerpts.append(Excerpt(replace(place, line=first), lines))
    return [excerpt for excerpt in excerpts if excerpt.lines]
