"""Give each fault of a judged hand-in its line and its cause, and charge it once. The verdict is left as it is."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeVar

from pyport.adapting.adapter import CallAdapter
from pyport.adapting.bench import Bench
from pyport.adapting.evidence import Dossier, Evidence
from pyport.adapting.trial import Trial
from pyport.bridge import mfile, protocol
from pyport.errors import CutShort, Interrupted
from pyport.locating import cause, charging, following, fresh, own_run, passages, sites, telling
from pyport.locating.cause import Cause
from pyport.locating.edits.proposing import Clues, Draft
from pyport.locating.effort import FOR_A_CLASS, FOR_AN_ARGUMENT, SECONDS, SECONDS_IF_MODELLED, THOROUGH, Effort
from pyport.locating.search import Search
from pyport.locating.suspicion import NO_TRACE, Suspicion
from pyport.locating.syntax.passage import Passage
from pyport.locating.testers import Patcher, Rerunner
from pyport.result import Finding, Place, Result
from pyport.running.model import Runner
from pyport.tracing.odds import shares
from pyport.verdict.assessment import Assessment

T = TypeVar("T")
_SECONDS_IN_OCTAVE = 1.5  # for the original's trace and its fresh cases, on which it may never end
_LEAST_SECONDS = 0.2  # for a function, when earlier ones have used up the time
_DOUBT_IF_PASSED = 2
_ONLY_MISSING = ("function-missing", "history-missing")
_NOT_BY_EDITS = (*_ONLY_MISSING, "unfinished", "syntax-error", "hard-coded", "wrong-data")


def _editable(assessed: Assessment) -> list[Finding]:
    return [each for each in assessed.findings if not each.note and each.code not in _NOT_BY_EDITS]


@dataclass
class Locator:
    bench: Bench
    dossier: Dossier
    runner: Runner
    show_fix: bool
    draw: bool = False  # a page is wanted, so the values are too, even where an edit needs no trace
    in_class: bool = False
    mended: dict[Assessment, list[Passage]] = field(default_factory=dict)  # by proved edits
    seconds_left: float = SECONDS

    def located(self, result: Result, scored: Sequence[Assessment]) -> Result:
        result = replace(result, parts=dict(result.parts))
        for assessed in scored:
            evidence = assessed.evidence
            if evidence is None or evidence.trial is None or "fail" not in assessed.statuses:
                continue
            if (failed := evidence.trial.failure()) and failed[1].cause in ("ended", "memory"):
                continue  # each edit that does not mend it would cost a new process
            if failed and failed[1].cause == "timeout" and self.in_class:
                continue  # or its whole time, and how many could be tried would depend on the machine
            if evidence.unrefused or getattr(evidence.trial.adapter, "partners", None):
                continue  # an edit is tested by the outputs of one call
            if self._is_a_faithful_record(assessed, scored, result):
                continue
            found = [each for each in _editable(assessed) if each in result.findings]
            # Points can hang on the proof for a helper, and must be the same in a class as for one hand-in.
            efforts = FOR_A_CLASS if self.in_class and not any(each.calls(assessed) for each in scored) else THOROUGH
            if evidence.right_otherwise:
                told = self._in_arguments(assessed, evidence, evidence.trial, found)
            else:
                told = self._in_code(assessed, evidence, evidence.trial, found, result, efforts)
            at = result.findings.index(found[0]) if found else len(result.findings)
            others = [each for each in result.findings if each not in found]
            known = {(each.code, each.place) for each in others if not each.note}
            result.findings = [*others[:at], *(f for f in told if (f.code, f.place) not in known), *others[at:]]
        # A line to look at comes before what is only missing.
        result.findings.sort(key=lambda each: (each.note, not each.place.line, each.code in _ONLY_MISSING))
        return result

    def _in_code(
        self,
        assessed: Assessment,
        evidence: Evidence,
        trial: Trial,
        found: list[Finding],
        result: Result,
        efforts: Mapping[str, Effort],
    ) -> list[Finding]:
        """The fault is in a function or a loop, or in what it uses."""
        outputs = [k for k, status in enumerate(assessed.statuses) if status != "missing"]
        is_called = isinstance(trial.adapter, CallAdapter)
        tester = (Patcher if is_called else Rerunner)(self.bench, self.runner, trial, outputs)
        own = (
            passages.of_function(self.bench.code, evidence)
            if is_called
            else passages.of_loop(self.bench.code, evidence)
        )
        earlier = {passage.place: passage for listed in self.mended.values() for passage in listed}
        written, notes = Draft(tuple(earlier.get(passage.place, passage) for passage in own)), []
        if written.changed:
            right = tester.right_with(written)
            helpers = charging.mended_helpers(assessed, written, self.mended, self.bench.code)
            notes = charging.excused(result, assessed, right, helpers)
            if all(right[k] for k in outputs):
                return notes
            found = found or _editable(assessed)  # they were put down to the helper, but it has a fault of its own
        if not is_called:
            found = [sites.in_the_loop(each, assessed, own) for each in found]
        if not own or all(sites.lacks_its_record(each, assessed, own) for each in found):
            return found + notes
        tester.fresh = fresh.of_trial(self.bench, trial, self._octave)
        effort = efforts["program" if tester.is_long else self.bench.code.language]
        is_modelled = trial.function.knowledge.models_every_mistake
        seconds = min(self.seconds_left, effort.seconds, SECONDS_IF_MODELLED if is_modelled else SECONDS)
        search = Search(tester, written, seconds)
        doubt = self._doubt if is_called else passages.near_loop(own, evidence)
        clues = replace(self._clues(trial), doubt=doubt)
        known = cause.find(
            search,
            clues,
            found,
            lambda: self._suspicion(trial, evidence),
            effort,
            tester.fresh is not None,
            is_modelled,
        )
        if self.draw and known.is_proved and known.suspicion is NO_TRACE:
            known = replace(known, suspicion=self._suspicion(trial, evidence))
        return self._told(assessed, known, search, found) + notes

    def _in_arguments(
        self, assessed: Assessment, evidence: Evidence, trial: Trial, found: list[Finding]
    ) -> list[Finding]:
        """The function is right, and the fault is in a line that makes one of its arguments."""
        own, suspicion = own_run.suspects(self.bench.code, trial)
        changed = {
            change.place for listed in self.mended.values() for passage in listed for change in passage.changes()
        }
        if not found or not changed.isdisjoint(suspicion.chances):
            return []
        search = Search(own_run.Rejudger(self.bench, self.runner, evidence), Draft(tuple(own)), self.seconds_left)
        if own:
            doubts = {place: suspicion.doubt(place) for place in suspicion.chances}
            search.run(replace(self._clues(trial), doubt=doubts.get, codes=own_run.REMEDIES), FOR_AN_ARGUMENT)
        known = Cause(search.proof, search.proof is not None, suspicion, next(iter(suspicion.chances)))
        return self._told(assessed, known, search, found)

    def _is_a_faithful_record(self, assessed: Assessment, scored: Sequence[Assessment], result: Result) -> bool:
        """Whether it only records the results of a helper that no edit has mended. If so, it is excused."""
        for helper in (each for each in scored if each not in self.mended and each is not assessed):
            if (position := charging.records_faithfully(self.bench, assessed, helper)) is not None:
                right = [k == position for k in range(len(assessed.statuses))]
                kept = [each for each in result.findings if each not in _editable(assessed)]
                result.findings = kept + charging.excused(result, assessed, right, [helper])
                return True
        return False

    def _told(self, assessed: Assessment, known: Cause, search: Search, found: list[Finding]) -> list[Finding]:
        self.seconds_left = max(self.seconds_left - search.tester.seconds, _LEAST_SECONDS)
        outcome = "one of them proved the cause" if known.is_proved else "none proved the cause"
        self.bench.log.append(f"{len(search.tried)} edits of {assessed.function.name} were tried, and {outcome}.")
        if known.draft and known.is_proved:
            self.mended[assessed] = [each for each in known.draft.changed if each not in search.written.passages]
        return telling.told(known, found, self.bench.code.language, self.show_fix)

    def _clues(self, trial: Trial) -> Clues:
        code, place = self.bench.code, trial.adapter.block.place
        originals = mfile.needed(self.bench.exercise.sources, [trial.function.name]).values()
        helpers = passages.helper_names(code, {*code.programs[trial.adapter.program], place.file or ""})
        return Clues(list(originals), passages.numpy_prefix(code, place), helpers)

    @cached_property
    def _passed(self) -> list[Evidence]:
        every = (each for found in self.dossier.candidates.values() for each in (*found.main, *found.variants))
        return [each for each in every if each.is_right]

    def _doubt(self, place: Place) -> int:
        """A helper that has passed is seldom at fault, though it may be for arguments that its own cases lack."""
        return _DOUBT_IF_PASSED * any(each.block.holds(place) for each in self._passed)

    def _suspicion(self, trial: Trial, evidence: Evidence) -> Suspicion:
        trail = self._guarded(following.follow, self.bench, trial, self._octave, evidence.helpers)
        if trail is None:
            return NO_TRACE

        def is_open(place: Place) -> bool:
            return not any(passage.holds(place) for listed in self.mended.values() for passage in listed)

        odds = {place: chance / 5 ** self._doubt(place) for place, chance in trail.chances.items() if is_open(place)}
        parting_at = partial(self._guarded, trail.parting_at)
        return replace(Suspicion.of(trail), chances=shares(odds), parting_at=parting_at)

    def _octave(self, sources: Mapping[str, str], files: Mapping[str, bytes], code: str) -> list[str]:
        """The replies that come in time. If not all do, the search has that much less time."""
        try:
            return self.runner.replies(sources, files, protocol.within(_SECONDS_IN_OCTAVE) + code)
        except CutShort as stop:
            self.seconds_left = max(self.seconds_left - _SECONDS_IN_OCTAVE, _LEAST_SECONDS)
            return stop.replies

    def _guarded(self, step: Callable[..., T], *arguments: object) -> T | None:
        """A fault in tracing loses the trace, and not the edits."""
        try:
            return step(*arguments)
        except Interrupted:
            raise
        except Exception:
            self.bench.log += ["Tracing failed:", *traceback.format_exc().splitlines()]
            return None
