"""Judge one definition: the status of each of its outputs, and why."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyport.exercise.model import Case, Function, Role
from pyport.guest.wire import Unsupported
from pyport.handin import conventions
from pyport.handin.binding import bindings
from pyport.handin.conventions import Convention
from pyport.handin.definition import Definition
from pyport.judge import notes
from pyport.judge.attempt import Attempt
from pyport.judge.explanation import explain
from pyport.judge.obstacles import find_obstacle, unknown_interface
from pyport.judge.ranking import Standing
from pyport.judge.search import Search
from pyport.result import Chart, Finding, Status, Used


@dataclass
class Examination:
    function: Function
    statuses: list[Status]
    findings: list[Finding]
    definition: Definition | None = None
    attempt: Attempt | None = None
    blank: bool = False
    idle: bool = False  # it gives nothing or zeros, blank or not
    recognised: bool = False  # it behaves like the function, rightly or with a known mistake
    charts: list[Chart] = field(default_factory=list)

    @property
    def unchecked(self) -> bool:
        return "unchecked" in self.statuses

    @property
    def right(self) -> bool:
        return set(self.statuses) == {"pass"}

    def calls(self, other: "Examination") -> bool:
        if other is self or self.definition is None or other.definition is None:
            return False
        return other.definition.name in self.definition.needs

    @property
    def wrong(self) -> bool:
        return any(
            got == "fail" and not part.minor for got, part in zip(self.statuses, self.function.parts, strict=True)
        )

    @property
    def used(self) -> Used | None:
        if self.definition is None:
            return None
        words = "not found"
        if self.attempt and not self.unchecked:
            words = conventions.describe(self.function, self.attempt.convention) or "Octave's shapes"
        return Used(self.function.name, self.definition.name, self.definition.place, words)


def uniform(function: Function, status: Status, finding: Finding, definition: Definition | None = None) -> Examination:
    return Examination(function, [status] * len(function.parts), [finding], definition)


def examine(search: Search, first: Convention | None, draw: bool) -> Examination:
    """`first` is a convention that served for another function. With `draw`, charts show even a right path."""
    function, definition = search.function, search.definition
    ways = [way for way in bindings(function, definition) if len(search.deciding(way)) > bool(way.unset)]
    if not ways:
        return uniform(function, "unchecked", unknown_interface(search), definition)
    attempt = search.best(ways, first)
    deciding = search.deciding(attempt.binding)
    idle = _is_idle(attempt, deciding)
    if idle and not definition.computes:
        finding = Finding("unfinished", f"{definition.name} is still a blank template.", definition.place)
        return Examination(
            function, ["missing"] * len(function.parts), [finding], definition, attempt, blank=True, idle=True
        )
    standing = search.rank(attempt)[0]
    found = [] if all(attempt.right(deciding)) else search.diagnoses(attempt, with_reruns=True)
    # A value that cannot be passed in is the author's to choose, and may only look like a mistake.
    lacked = {function.parameters[k] for k in attempt.binding.unset} & {each.mimics for each in found}
    recognised = attempt.mainly_right(deciding) or (
        standing == Standing.EXPLAINED
        and any(d.telling and not function.parts[d.outputs[0]].minor for d in found)
        and not lacked
    )
    if obstacle := find_obstacle(search, attempt, recognised):
        garbled = obstacle.code == "syntax-error" and definition.is_garbled
        examination = uniform(function, "fail" if garbled else "unchecked", obstacle, definition)
        examination.recognised = recognised
        if attempt.old_numpy and recognised and not attempt.failure(deciding):  # the person who looks should know
            examination.findings += explain(search, attempt, found, attempt.seen(deciding))
        return examination

    right = attempt.right(deciding)
    drawn = search.cases(attempt.binding, Role.DRAWN)
    if (draw or not attempt.mainly_right(deciding)) and not attempt.failure(deciding):
        search.complete(attempt, drawn)
    seen = attempt.seen(deciding + drawn)
    absent = [bool(seen) and all(outputs[k] is None for _, outputs in seen) for k in range(len(right))]
    statuses: list[Status] = [
        "pass" if ok else "missing" if lacking and (part.minor or any(right)) else "fail"
        for ok, lacking, part in zip(right, absent, function.parts, strict=True)
    ]
    findings = explain(search, attempt, found, seen) if not all(right) else []
    findings += [note for note in notes.differences(search, attempt) if any(right) or note.code == "mutates-input"]
    charts = function.knowledge.charts(seen)
    return Examination(function, statuses, findings, definition, attempt, False, idle, recognised, charts)


def _is_idle(attempt: Attempt, cases: list[Case]) -> bool:
    """Whether its main outputs are nothing, zeros or an argument, as a template's are."""
    if attempt.mainly_right(cases):
        return False
    if failed := attempt.failure(cases):
        return bool({"NotImplementedError", "NameError", "TypeError"} & set(failed[1].types))

    function = attempt.function

    def trivial(value: Any, k: int, case: Case) -> bool:
        given = dict(zip(function.parameters, case.arguments, strict=False)).get(function.outputs[k])
        zeros = isinstance(value, np.ndarray) and value.size > 0 and not value.any()
        return (
            value is None
            or isinstance(value, Unsupported)
            or zeros
            or (given is not None and attempt.agrees(value, given))
        )

    main = [k for k, part in enumerate(function.parts) if not part.minor]
    return all(trivial(outputs[k], k, case) for case, outputs in attempt.seen(cases) for k in main)
