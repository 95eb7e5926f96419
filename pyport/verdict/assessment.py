"""What the evidence on one function comes to: the status of each of its outputs, and why."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pyport.adapting import names
from pyport.adapting.adapter import LoopAdapter
from pyport.adapting.evidence import Dossier, Evidence
from pyport.adapting.trial import Trial
from pyport.exercise.model import Absence, Function
from pyport.findings import finding
from pyport.guest.wire import Unsupported
from pyport.handin.code import Definition
from pyport.result import Chart, Finding, Place, Status, Used
from pyport.values.cases import Case, Role
from pyport.verdict import doubts, templates
from pyport.verdict.explanation import explain
from pyport.verdict.notes import notes


@dataclass(eq=False)
class Assessment:
    function: Function
    statuses: list[Status]
    findings: list[Finding]
    evidence: Evidence | None = None
    blank: bool = False
    idle: bool = False  # it gives nothing or zeros, blank or not
    charts: list[Chart] = field(default_factory=list)
    failing_lines: list[str] = field(default_factory=list)  # the source of each frame of its error

    @property
    def unchecked(self) -> bool:
        return "unchecked" in self.statuses

    @property
    def right(self) -> bool:
        return set(self.statuses) == {"pass"}

    @property
    def wrong(self) -> bool:
        return any(
            got == "fail" and not part.minor for got, part in zip(self.statuses, self.function.parts, strict=True)
        )

    def calls(self, other: "Assessment") -> bool:
        if other is self or self.evidence is None or other.evidence is None:
            return False
        return other.evidence.block in self.evidence.helpers

    @property
    def used(self) -> Used | None:
        evidence = self.evidence
        if evidence is None:
            return None
        if evidence.trial is None or self.unchecked:
            return Used(self.function.name, evidence.name, evidence.block.place, "not found", "Found")
        adapter = evidence.trial.adapter
        verb = "Ran" if isinstance(adapter, LoopAdapter) else "Called"
        return Used(
            self.function.name, evidence.name, evidence.block.place, adapter.convention or "Octave's shapes", verb
        )


def uniform(function: Function, status: Status, reason: Finding, evidence: Evidence | None = None) -> Assessment:
    return Assessment(function, [status] * len(function.parts), [reason], evidence)


def assess(evidence: Evidence, dossier: Dossier) -> Assessment:
    function, block, trial = evidence.function, evidence.block, evidence.trial
    idle = trial is None or _is_idle(trial)
    # A template may hand its learner the steps ready-made, and leave only the gradient to write.
    unwritten = [
        each for each in evidence.helpers if each.facts.result_lines and trial and trial.seen() and _steps(trial)
    ]
    blanks = [
        each for each in (block, *reversed(unwritten)) if isinstance(each, Definition) and not each.facts.computes
    ]
    is_unmodelled = function.meaning or not function.scored
    if is_unmodelled and isinstance(block, Definition):
        blanks = templates.blanks(evidence, dossier.code, idle)
    if blanks and (idle or is_unmodelled):
        blank = finding("unfinished", blanks[0].place, f"{blanks[0].name} is still a blank template.")
        return replace(uniform(function, "missing", blank, evidence), blank=True, idle=True)
    if isinstance(block, Definition) and block.syntax_error:
        frames = (f.frames[-1] for w in dossier.watched for f in w.failures if f.cause == "syntax" and f.frames)
        place = next((frame for frame in frames if block.holds(frame)), block.place)
        return uniform(
            function, "fail", finding("syntax-error", place, name=block.name, error=block.syntax_error), evidence
        )
    if doubt := doubts.about(evidence, dossier.code):
        return uniform(function, "unchecked", doubts.with_its_cause(doubt, evidence, dossier), evidence)
    assert trial
    if evidence.misused:
        caller, how = evidence.misused
        return uniform(function, "fail", finding("wrong-data", caller, name=evidence.name, how=how), evidence)
    if case := evidence.unrefused:
        details = {"name": evidence.name, "case": case.label, "error": case.refusal.split("\n")[0]}
        return uniform(function, "fail", finding("not-refused", block.place, **details), evidence)
    right, seen = trial.right(), trial.seen([*trial.cases, *function.cases_for(Role.DRAWN)])
    absent = [bool(seen) and all(outputs[k] is None for _, outputs in seen) for k in range(len(right))]
    statuses: list[Status] = [
        "pass" if ok else "missing" if lacking and (part.minor or any(right)) else "fail"
        for ok, lacking, part in zip(right, absent, function.parts, strict=True)
    ]
    found = [] if all(right) else explain(evidence, trial, dossier)
    if evidence.mixed_up:
        caller, how = evidence.mixed_up
        statuses[0], found = "fail", [finding("results-swapped", caller, name=evidence.name, how=how), *found]
    failed = trial.failure()
    lines = [dossier.code.line(frame) for frame in failed[1].frames] if failed else []
    charts = function.knowledge.charts([*seen, *trial.confirmed])
    return Assessment(function, statuses, found + notes(evidence, trial), evidence, False, idle, charts, lines)


def of_absence(function: Function, dossier: Dossier) -> Assessment:
    if doubt := doubts.about_absence(function, dossier):
        return uniform(function, "unchecked", doubt)
    if function.absence is Absence.UNFINISHED:
        return uniform(
            function, "missing", finding("unfinished", Place(), f"There is no function like {function.name}.")
        )
    return uniform(function, "missing", finding("function-missing", name=function.name))


def from_record(assessed: Assessment, others: list[Assessment]) -> Assessment:
    """A script or a class may work out a value where it records it, with no function of its own for that."""
    function = assessed.function
    name, output = function.knowledge.recorded_by
    recorder = next((other for other in others if other.function.name == name), None)
    unknown = assessed.unchecked and assessed.findings[0].code == "unknown-interface"
    if not (assessed.evidence is None or unknown) or recorder is None or recorder.unchecked or recorder.blank:
        return assessed
    evidence = recorder.evidence
    if evidence is None or evidence.trial is None:
        return assessed
    adapter = evidence.trial.adapter
    # In the exercise's own form, the function itself is asked for.
    if assessed.evidence is None and not adapter.indirect and not getattr(adapter.block, "owner", ""):
        return assessed
    is_right = recorder.statuses[recorder.function.outputs.index(output)] == "pass"
    is_right_here = is_right or function.knowledge.is_right_in_record(evidence.trial.seen(), evidence.diagnoses)
    if is_right_here is None and _is_wrong_in_record(assessed, evidence, evidence.trial):
        is_right_here = False
    if is_right_here is None:
        if not (own := assessed.evidence):
            return assessed
        why = f"{own.name} could not be called as {function.name}, and {output} does not show that it is right."
        return uniform(function, "missing", Finding("function-missing", why, own.block.place))
    how = f"There is no function that could be called as {function.name}, so it was judged by the values in {output}."
    return uniform(function, "pass" if is_right_here else "fail", finding("other-form", evidence.block.place, how))


def _is_wrong_in_record(assessed: Assessment, recorder: Evidence, trial: Trial) -> bool:
    """The record's own name says what it is meant to hold, or that of a function which the recorder calls."""
    knowledge, own = assessed.function.knowledge, assessed.evidence
    pick = trial.picks[trial.function.outputs.index(knowledge.recorded_by[1])] if trial.picks else None
    called = [own.name.rpartition(".")[2]] if own and own.block in recorder.helpers else []
    meant = [*called, *(str(spot[-1]) for spot in (pick.spots if pick else ()))]
    return trial.mainly_right() and any(knowledge.is_wrong_in_record(trial.seen(), names.plain(n)) for n in meant)


def _steps(trial: Trial) -> bool:
    return trial.function.outputs[0] in trial.function.parameters


def _is_idle(trial: Trial) -> bool:
    """Whether its main outputs are nothing, zeros or an argument, as a template's are."""
    if trial.mainly_right():
        return False
    if failed := trial.failure():
        return failed[1].cause in ("undefined", "unwritten", "syntax")
    function = trial.function

    def is_trivial(value: Any, k: int, case: Case) -> bool:
        given = dict(zip(function.parameters, case.arguments, strict=False)).get(function.outputs[k])
        zeros = isinstance(value, np.ndarray) and value.size > 0 and not value.any()
        return (
            value is None
            or isinstance(value, Unsupported)
            or zeros
            or (given is not None and trial.agrees(value, given))
        )

    main = [k for k, part in enumerate(function.parts) if not part.minor]
    return all(is_trivial(outputs[k], k, case) for case, outputs in trial.seen() for k in main)
