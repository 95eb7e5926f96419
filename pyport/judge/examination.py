"""Judge one definition: the status of each of its outputs, and why."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from pyport.exercise.model import Case, Diagnosis, Function, Observation, Role
from pyport.handin import conventions
from pyport.handin.binding import bindings
from pyport.handin.conventions import Convention
from pyport.handin.definition import Definition
from pyport.judge import comparison, diagnosis, failures, notes
from pyport.judge.attempt import Attempt
from pyport.judge.search import EXPLAINED, Search
from pyport.result import Chart, Finding, Place, Status, Used


@dataclass
class Examination:
    function: Function
    statuses: list[Status]
    findings: list[Finding]
    definition: Definition | None = None
    attempt: Attempt | None = None
    blank: bool = False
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
        return uniform(function, "unchecked", _unknown_interface(search), definition)
    attempt = search.best(ways, first)
    deciding = search.deciding(attempt.binding)
    if _is_blank(attempt, deciding) and not definition.computes:
        finding = Finding("unfinished", f"{definition.name} is still a blank template.", definition.place)
        return Examination(function, ["missing"] * len(function.parts), [finding], definition, attempt, blank=True)
    standing = search.rank(attempt)[0]
    found = [] if all(attempt.right(deciding)) else search.diagnoses(attempt, with_reruns=standing > EXPLAINED)
    recognised = attempt.mainly_right(deciding) or (
        standing == EXPLAINED and any(d.telling and not function.parts[d.outputs[0]].minor for d in found)
    )
    if obstacle := _obstacle(search, attempt, recognised):
        garbled = obstacle.code == "syntax-error" and definition.is_garbled
        examination = uniform(function, "fail" if garbled else "unchecked", obstacle, definition)
        examination.recognised = recognised
        if attempt.old_numpy and recognised and not attempt.failure(deciding):  # the person who looks should know
            examination.findings += _explain(search, attempt, found, attempt.seen(deciding))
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
    findings = _explain(search, attempt, found, seen) if not all(right) else []
    findings += [note for note in notes.differences(search, attempt) if any(right) or note.code == "mutates-input"]
    charts = function.knowledge.charts(seen)
    return Examination(function, statuses, findings, definition, attempt, False, recognised, charts)


def _unknown_interface(search: Search) -> Finding:
    function, definition = search.function, search.definition
    theirs = ", ".join(parameter.name for parameter in definition.parameters)
    message = (
        f"{definition.name}({theirs}) could not be matched to {function.name}({', '.join(function.parameters)}): "
        "no way of calling it gave Octave's numbers or a known mistake."
    )
    return Finding("unknown-interface", message, definition.place)


def _is_blank(attempt: Attempt, cases: list[Case]) -> bool:
    """Whether its main outputs are nothing, zeros or an argument, as a template's are."""
    if attempt.mainly_right(cases):
        return False
    if failed := attempt.failure(cases):
        return bool({"NotImplementedError", "NameError"} & set(failed[1].types))

    function = attempt.function

    def trivial(value: Any, k: int, case: Case) -> bool:
        given = dict(zip(function.parameters, case.arguments, strict=False)).get(function.outputs[k])
        zeros = isinstance(value, np.ndarray) and not value.any()
        return value is None or zeros or (given is not None and attempt.agrees(value, given))

    main = [k for k, part in enumerate(function.parts) if not part.minor]
    return all(trivial(outputs[k], k, case) for case, outputs in attempt.seen(cases) for k in main)


def _obstacle(search: Search, attempt: Attempt, recognised: bool) -> Finding | None:
    """Why what the attempt showed must not be held against the hand-in."""
    definition, deciding = search.definition, search.deciding(attempt.binding)
    if attempt.old_numpy:
        return failures.old_numpy(attempt.old_numpy, definition)
    if attempt.mainly_right(deciding):
        return None
    # Unless the mistake is plain, the author's own convention may be one that could not run.
    for each in [attempt] if recognised else [attempt, *search.attempts]:
        for outcome in each.outcomes.values():
            if finding := failures.obstacle(outcome, definition, search.contents):
                return finding
    failed = attempt.failure(deciding)
    earlier = [case for case, _ in attempt.seen(deciding) if case.role is Role.SHORT]
    if (
        failed
        and "Timeout" in failed[1].types
        and failed[0].role is Role.FULL
        and earlier
        and attempt.mainly_right(earlier)
    ):
        message = f"{definition.name} is right on short cases, but too slow for the long one. Raise --timeout."
        return Finding("too-slow", message, definition.place)
    errors = [o.failure for a in search.attempts for o in a.outcomes.values() if o.failure and failed]
    named_columns = any("KeyError" in error.types and failures.is_wrong_container(error) for error in errors)
    if failed and search.contents.uses_pandas and (named_columns or failures.is_wrong_container(failed[1])):
        return _unknown_interface(search)
    misfit = failed and not attempt.seen(deciding) and failures.SHAPE_ERRORS & set(failed[1].types)
    if misfit and search.own_call_works():
        return _unknown_interface(search)
    if finding := failures.doubt(next(iter(attempt.outcomes.values())), definition):
        return finding
    return None if (attempt.binding.sure and not definition.is_nested) or recognised else _unknown_interface(search)


def _explain(search: Search, attempt: Attempt, found: list[Diagnosis], seen: list[Observation]) -> list[Finding]:
    """A finding for each root cause."""
    function, definition, deciding = search.function, search.definition, search.deciding(attempt.binding)
    wrong = [k for k, ok in enumerate(attempt.right(deciding)) if not ok]
    # A descent that diverges for a known reason may well overflow, too.
    if (failed := attempt.failure(deciding)) and not (found and "OverflowError" in failed[1].types):
        case, failure = failed
        fault = failures.fault(failure, case.label, definition, search.contents, search.runner.limits)
        known = function.knowledge.diagnose_error(failure.message, case)
        if "IndexError" in failure.types and not function.knowledge.parameters:
            known = diagnosis.of_index_error(case, function.outputs, attempt.agrees, partial(search.rerun, attempt))
        return [
            Finding(known.code, f"{known.message} {fault.message}", fault.place, guide=known.guide) if known else fault
        ]

    def place(k: int) -> Place:
        pick = attempt.picks[k]
        return definition.place_of_output(pick if isinstance(pick, int) else k)

    findings: dict[str, Finding] = {}
    for each in found:
        sites = {"output": place(each.outputs[0]), "loop": definition.place_of_loop, "function": definition.place}
        findings.setdefault(each.code, Finding(each.code, each.message, sites[each.site], guide=each.guide))
    unexplained = [k for k in wrong if not any(k in each.outputs for each in found)]
    absent = [k for k in unexplained if all(outputs[k] is None for _, outputs in seen)]
    if absent:
        names = " or ".join(function.outputs[k] for k in absent)
        message = f"{definition.name} does not return {names}. Python returns only what a return statement lists."
        findings["output-missing"] = Finding("output-missing", message, place(absent[0]), guide="several-outputs")
    unexplained = [k for k in unexplained if k not in absent]
    if main := [k for k in unexplained if not function.parts[k].minor]:
        unexplained = main
    if unexplained:
        code = "differs" if main else f"{function.parts[unexplained[0]].name}-differs"
        findings[code] = Finding(code, _first_difference(attempt, unexplained, seen), place(unexplained[0]))
    return list(findings.values())


def _first_difference(attempt: Attempt, outputs: list[int], seen: list[Observation]) -> str:
    """Nothing known fits, so give the facts of the smallest case that shows it."""
    exercise, names = attempt.exercise, attempt.function.outputs

    def size(observation: Observation) -> int:
        return sum(
            np.size(v) for v in (*observation[0].arguments, *observation[0].expected) if isinstance(v, np.ndarray)
        )

    failing = [pair for pair in seen if not all(attempt.agrees(pair[1][k], pair[0].expected[k]) for k in outputs)]
    case, actual = min(failing, key=size)
    differences = (
        (
            names[k],
            comparison.difference(actual[k], case.expected[k], exercise.tolerance, exercise.exact_outputs),
        )
        for k in outputs
    )
    facts = "; ".join(difference.describe(name) for name, difference in differences if difference)
    where = attempt.function.knowledge.locate(seen, attempt.agrees)
    return f"On {case.label}, {facts}. {where + ' ' if where else ''}No known mistake explains it."
