"""The verdict on a whole port: a pure function of its functions' assessments and of the comparison of the two runs."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from pyport.adapting import names, optima
from pyport.exercise.model import Exercise
from pyport.exercise.script import PART
from pyport.findings import finding
from pyport.findings.notes import DIFFERENCES
from pyport.handin.code import Code
from pyport.result import Finding, Place, Result, Row, Status, Verdict
from pyport.running.model import Failure
from pyport.scripts import octave_flow, table
from pyport.scripts.flow import OPTIMISERS, PINNED, RANDOM
from pyport.scripts.matching import Match
from pyport.scripts.weighing import Comparison
from pyport.verdict import doubts
from pyport.verdict.assessment import Assessment

_MOST_DOUBTS_TOLD, _MOST_NAMES = 3, 4
_OWN_ERRORS = ("raised", "misfit", "undefined", "syntax", "overflow")


def has_counterpart(assessed: Assessment) -> bool:
    """A port need not have the script's functions, so only one that is right or has the name stands for one."""
    evidence = assessed.evidence
    return evidence is not None and (
        assessed.right or names.function_rank(assessed.function, evidence.name) is not None
    )


def is_settled(assessed: Assessment, compared: Comparison, exercise: Exercise, code: Code) -> bool:
    """Whether a function's own verdict counts, given what the port's run shows of it."""
    evidence = assessed.evidence
    if evidence is None or assessed.unchecked or not has_counterpart(assessed):
        return False
    trial, name = evidence.trial, assessed.function.name
    if assessed.blank:  # one that nothing calls is only left over, if the port has done its work elsewhere
        is_called = (
            sum(len(re.findall(rf"\b{re.escape(evidence.name)}\s*\(", text)) for text in code.texts.values()) > 1
        )
        fed = [match.original for match in compared.faults]
        return is_called or not any(name in each.calls for value in fed for each in (value, *value.ancestors))
    if assessed.right:
        return True
    if _optimises(assessed, exercise):  # where an optimiser stops cannot make a port wrong
        shows = any(not match.agrees for match in compared.results if name in match.original.words)
        return shows and trial is not None and optima.is_mostly_far(trial)
    if trial is None or evidence.own_run or any(all(trial.right([case])) for case in trial.cases):
        return True
    if (failed := trial.failure()) and failed[1].cause == "container" and not compared.substance:
        return False  # it takes some other sort of thing, in a program that does something else
    # If it fails whenever we call it, but gives Octave's numbers when its author does, then we call it wrongly.
    heirs = [match for value, match in compared.matches.items() if name in value.own_words]
    unmatched = {match.original.statement.place for match in heirs if not match.agrees and trial.seen()}
    vouching = (match for match in heirs if match in compared.substance)
    return all(match.original.statement.place in unmatched for match in vouching) or any(
        match.differs for match in heirs
    )


def _optimises(assessed: Assessment, exercise: Exercise) -> bool:
    return bool(octave_flow.words_behind(assessed.function.name, exercise.sources) & OPTIMISERS)


@dataclass
class Decision:
    """`settled` are those of the `assessed` functions whose own verdict counts."""

    exercise: Exercise
    code: Code
    compared: Comparison
    assessed: Sequence[Assessment]
    settled: Sequence[Assessment]
    failures: Sequence[Failure]  # of the port's run

    def __post_init__(self) -> None:
        self.faulty = {each.function.name for each in self.settled if not each.right}
        right = {e.function.name: e.evidence.name.rpartition(".")[2] for e in self.settled if e.right and e.evidence}
        called = {name for value in self.compared.original.values for name in value.calls}
        defined = {name for name in called for each in self.code.definitions if names.is_spelt_like(name, each.name)}
        self.missing = self.compared.missing(right, defined | set(right))
        self.failures = sorted(self.failures, key=lambda failure: not self._lost_by(failure))
        # What a faulty function led to is no further fault, but a wrong argument to it would be.
        self.roots = [m for m in self.compared.roots(self.compared.faults) if not m.original.words & self.faulty]

    def result(self, of_functions: Result, told: Sequence[Finding]) -> Result:
        """`told` are the findings for the roots."""
        found = [each for each in of_functions.findings if each.code != "statement-failed"]
        faults = [*(each for each in found if not each.note), *told, *self._crash()]
        obstacles, shortfalls = list(self._obstacles()), list(self._shortfalls())
        notes = [*(each for each in found if each.note), *self._notes()]
        verdict: Verdict = "equivalent" if any(each.code in DIFFERENCES for each in notes) else "faithful"
        if any(each.blank for each in self.settled):
            verdict = "unfinished"
        elif any(each.wrong for each in self.settled) or self.compared.faults or self._crash():
            verdict = "wrong"
        elif obstacles:
            verdict, faults = "unchecked", [*obstacles, *faults, *shortfalls]
        elif shortfalls or self.faulty:
            verdict, faults = "partial", [*faults, *shortfalls]
        if verdict != "unchecked":
            notes[:0] = [replace(each, note=True) for each in obstacles if each.code != "nothing-compared"]
        top: Status = "fail" if self.roots or self._crash() else "pass"
        if top == "pass" and (verdict == "unchecked" or shortfalls or self.compared.faults):
            top = "unchecked" if verdict == "unchecked" else "fail" if self.compared.faults else "missing"
        # A function that is not there to be called keeps its points if the results do without it.
        unjudged: Status = "missing" if top == "fail" else top
        parts = {name: of_functions.parts.get(name, unjudged) for name in self.exercise.points} | {PART: top}
        rows = [
            *map(self._row, self.assessed),
            *self._uncalled(),
            *table.rows(self.compared, self.exercise.tolerance, self.missing),
        ]
        return replace(of_functions, verdict=verdict, parts=parts, findings=[*faults, *notes], rows=rows)

    def told(self, match: Match) -> Finding:
        value, other = match.original, match.port
        assert other
        heirs = [
            m
            for m in self.compared.faults
            if match in self.compared.behind(m) and m.original.name and m not in self.roots
        ]
        verb = "differ" if len({each.original.name for each in heirs}) > 1 else "differs"
        more = f" From there, {_listed(heirs)} {verb} too." if heirs else ""
        more += " The port was given Octave's own optimum, so no optimiser explains this." * (PINNED in value.words)
        if found := table.difference(match, self.exercise.tolerance):
            told = finding("value-differs", other.place, facts=found.describe(other.name), at=value.place, more=more)
        else:
            texts = {"ours": table.text_of(other), "theirs": table.text_of(value)}
            told = finding("print-differs", other.place, at=value.place, more=more, **texts)
        return replace(told, located="traced" if found else "result")

    def _lost_by(self, failure: Failure) -> list[Match]:
        """The missing results that a failed statement, or one that needed it, was to compute."""
        spoilt = [value for value in self.compared.port.values if value.failure == failure]
        unset = {names.plain(value.variable) for value in spoilt}
        return [
            match
            for match in self.missing
            if unset & {names.plain(each.variable) for each in (match.original, *match.original.ancestors)} - {""}
        ]

    def _crash(self) -> list[Finding]:
        """The first failure that costs a result counts, if it is the port's own. Later ones may be its effects."""
        for failure in self.failures[:1] if not self.faulty else ():
            if failure.cause in _OWN_ERRORS and failure.frames and (lost := self._lost_by(failure)):
                told = finding("program-fails", failure.frames[-1], error=failure.text, names=_listed(lost))
                return [replace(told, located="result")]
        return []

    def _obstacles(self) -> Iterator[Finding]:
        for each in self.assessed:
            if has_counterpart(each) and each not in self.settled and not self._is_borne_out(each):
                assert each.evidence
                why = f"{each.evidence.name} could not be called as its author means it, and the runs do not settle it."
                yield (
                    each.findings[0] if each.unchecked else finding("unknown-interface", each.evidence.block.place, why)
                )
        for match in self.compared.far_apart[:1]:
            assert match.port
            yield finding("far-from-optimum", match.port.place, name=_listed([match]))
        solved = [m for m in self.compared.results if m.excuse == "optimiser" and m.original.words & OPTIMISERS]
        solved = [match for match in solved if match not in self.missing]
        is_judged = any(each.right for each in self.settled)
        unreached = self.missing or not (self.compared.substance or is_judged)
        can_be_compared = any(value.is_computed for value in self.compared.matches)
        costly = [failure for failure in self.failures if failure not in self.compared.port.harmless]
        for failure in costly[:1] if unreached and can_be_compared and not self._crash() else ():
            place, error = (failure.frames or [Place()])[-1], failure.text or "it took too long"
            otherwise = finding("top-level-failed", place, name="the rest of the program", error=error)
            yield doubts.of_surroundings(failure, self.code, place) or otherwise
        if not (self.compared.substance or is_judged):
            yield finding("nothing-compared", Place(), self._why_nothing())
        elif solved and not is_judged and not any(m.original.words & OPTIMISERS for m in self.compared.substance):
            why = f"The two solvers do not agree on {_listed(solved)}, and no function could be judged on its own."
            yield finding("nothing-compared", Place(), why)

    def _is_borne_out(self, assessed: Assessment) -> bool:
        """Whether what the script gets from a function that could not be judged is there, and right."""
        heirs = [match for value, match in self.compared.matches.items() if assessed.function.name in value.words]
        excused = ("random", "optimiser") if _optimises(assessed, self.exercise) else ("random",)
        amiss = (m for m in heirs if m in self.missing or (m.port and not m.agrees and m.excuse not in excused))
        return any(m in self.compared.substance for m in heirs) and not any(m in self.compared.results for m in amiss)

    def _why_nothing(self) -> str:
        computed = [value for value in self.compared.matches if value.is_computed]
        if not computed and self.exercise.script and self.exercise.script.run and self.exercise.script.run.stop:
            return "The original stops before it has computed anything."
        if not computed:
            return "The original computes no numbers that could be compared."
        if all(value.words & RANDOM for value in computed):
            return "All that the original computes rests on random draws, which differ between the two languages."
        return "Nothing that the original computes has a counterpart in the port."

    def _shortfalls(self) -> Iterator[Finding]:
        yield from map(self.told, self.compared.roots(self.compared.doubts)[:_MOST_DOUBTS_TOLD])
        if self.missing:
            yield finding("results-missing", names=_listed(self.missing))

    def _notes(self) -> Iterator[Finding]:
        script = self.exercise.script
        assert script
        assert script.run
        if stop := script.run.stop:
            yield finding("original-stopped", at=Place(stop.file, None, stop.line), reason=stop.reason)
        matches = [m for m in self.compared.matches.values() if not m.original.line and m not in self.compared.faults]
        harmless = [match for match in matches if match.differs and match not in self.compared.doubts]
        is_alike = all(m.agrees and not m.remark and m.port and m.port.name == m.original.name for m in matches)
        if harmless and not self.compared.faults:
            why = f"The port holds {_listed(harmless)} otherwise, and no result suffers from that."
            yield finding("other-values", Place(), why)
        elif (stop or not is_alike or len(self.settled) < len(self.assessed)) and not (
            self.faulty or self.compared.faults
        ):
            yield finding("other-values", Place(), "The table shows what has another name or form, or no counterpart.")
        for failure in self.failures[:2] if not self.missing else ():
            if failure.text and failure.frames:
                yield finding("statement-failed", failure.frames[-1], error=failure.text)

    def _row(self, assessed: Assessment) -> Row:
        name, evidence = assessed.function.name, assessed.evidence
        row = Row("no counterpart", "function", name, Place(f"{name}.m"))
        if evidence is None or not has_counterpart(assessed):
            return row
        row = replace(row, port=evidence.name, port_place=evidence.block.place)
        if assessed not in self.settled or evidence.trial is None:
            why = "it uses an optimiser" if _optimises(assessed, self.exercise) else "it could not be called"
            return replace(row, status="not compared", detail=f"{why}; its results are below")
        trial = evidence.trial
        right, count = sum(all(trial.right([case])) for case in trial.cases), len(trial.cases)
        calls = f"{count} call{'s' * (count > 1)}"
        if assessed.right:
            return replace(row, status="agrees", detail=f"in {calls}")
        return replace(row, status="differs", detail=f"in {count - right} of {calls}")

    def _uncalled(self) -> Iterator[Row]:
        """Functions that gave the script a value, but have no cases."""
        judged: Collection[str] = [each.function.name for each in self.assessed]
        for name in sorted({name for value in self.compared.original.variables for name in value.calls} - {*judged}):
            yield Row("not compared", "function", name, Place(f"{name}.m"), detail="its results are below")


def _listed(matches: Sequence[Match]) -> str:
    values = [match.original for match in matches]
    texts = list(dict.fromkeys(value.name for value in values if value.name))
    if lines := list(dict.fromkeys(str(value.place.line) for value in values if not value.name)):
        texts.append(f"what {values[0].place.file} prints on line{'s' * (len(lines) > 1)} {_joined(lines)}")
    return _joined(texts)


def _joined(texts: Sequence[str]) -> str:
    shown = texts if len(texts) <= _MOST_NAMES else [*texts[: _MOST_NAMES - 1], f"{len(texts) - _MOST_NAMES + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
