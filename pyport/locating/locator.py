"""Give each fault of a judged hand-in its line and its cause, and charge it once. The verdict is left as it is."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from pyport.adapting.adapter import CallAdapter
from pyport.adapting.bench import Bench
from pyport.adapting.evidence import Evidence
from pyport.adapting.trial import Trial
from pyport.bridge import mfile
from pyport.errors import Interrupted
from pyport.findings import finding
from pyport.locating import cause, following, fresh, own_run, passages
from pyport.locating.cause import NO_TRACE, Cause, Suspicion
from pyport.locating.edits.proposing import Clues, Draft
from pyport.locating.search import SECONDS, Search
from pyport.locating.syntax.passage import Passage
from pyport.locating.testers import Patcher, Rerunner
from pyport.result import Finding, Place, Result
from pyport.running.model import Runner
from pyport.verdict.assessment import Assessment

T = TypeVar("T")
_MOST_DRAFTS = {"python": 2400, "octave": 240}
_MOST_RERUNS = 48  # drafts for which the whole program has to be run
_LEAST_SECONDS = 0.2  # for a function, when earlier ones have used up the time
_NOT_BY_EDITS = ("unfinished", "function-missing", "history-missing", "syntax-error", "hard-coded")


def _editable(assessed: Assessment) -> list[Finding]:
    return [each for each in assessed.findings if not each.note and each.code not in _NOT_BY_EDITS]


@dataclass
class Locator:
    bench: Bench
    runner: Runner
    show_fix: bool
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
            found = [each for each in _editable(assessed) if each in result.findings]
            if evidence.right_otherwise:
                told = self._in_arguments(assessed, evidence, evidence.trial, found)
            else:
                told = self._in_code(assessed, evidence, evidence.trial, found, result)
            at = result.findings.index(found[0]) if found else len(result.findings)
            others = [each for each in result.findings if each not in found]
            known = {(each.code, each.place) for each in others}
            result.findings = [*others[:at], *(f for f in told if (f.code, f.place) not in known), *others[at:]]
        # A line to look at comes before what is only missing.
        result.findings.sort(key=lambda each: (each.note, not each.place.line))
        return result

    def _in_code(
        self, assessed: Assessment, evidence: Evidence, trial: Trial, found: list[Finding], result: Result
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
            notes = self._charged_once(assessed, evidence, written, right, result)
            if all(right[k] for k in outputs):
                return notes
            found = found or _editable(assessed)  # they were put down to the helper, but it has a fault of its own
        if not (found and own):
            return found + notes
        tester.fresh = fresh.of_trial(self.bench, trial, self.runner.replies)
        search = Search(tester, written, self.seconds_left)
        clues = self._clues(trial)
        if not is_called:
            clues = replace(clues, doubt=passages.near_loop(own, evidence))
        most = _MOST_DRAFTS[self.bench.code.language] if is_called else _MOST_RERUNS
        known = cause.find(search, clues, found, lambda: self._suspicion(trial), most, tester.fresh is not None)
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
            search.run(replace(self._clues(trial), doubt=doubts.get, codes=own_run.REMEDIES), _MOST_RERUNS)
        return self._told(assessed, Cause(search.proof, search.proof is not None, suspicion), search, found)

    def _charged_once(
        self, assessed: Assessment, evidence: Evidence, written: Draft, right: Sequence[bool], result: Result
    ) -> list[Finding]:
        """A part passes if all that it needs is the mending of a scored function that it calls.

        That function has lost its points. A fault in a helper that both use directly is the fault of both.
        """
        helpers = [each for each, edited in self.mended.items() if set(edited) & set(written.changed)]
        names = {each.evidence.name for each in helpers if each.evidence}
        edited = {d.name for d in self.bench.code.definitions if any(p.holds(d.place) for p in written.changed)}
        if not all(map(assessed.calls, helpers)) or (edited - names) & evidence.block.facts.names:
            return []
        mended = (part.name for part, ok in zip(assessed.function.parts, right, strict=True) if ok)
        parts = [name for name in mended if result.parts[name] == "fail"]
        result.parts.update(dict.fromkeys(parts, "pass"))
        details = {"parts": " and ".join(parts), "name": evidence.name, "helper": " and ".join(sorted(names))}
        return [finding("faulty-helper", evidence.block.place, **details)] if parts else []

    def _told(self, assessed: Assessment, known: Cause, search: Search, found: list[Finding]) -> list[Finding]:
        self.seconds_left = max(self.seconds_left - search.tester.seconds, _LEAST_SECONDS)
        outcome = "one of them proved the cause" if known.is_proved else "none proved the cause"
        self.bench.log.append(f"{len(search.tried)} edits of {assessed.function.name} were tried, and {outcome}.")
        if known.draft and known.is_proved:
            self.mended[assessed] = [each for each in known.draft.changed if each not in search.written.passages]
        return cause.told(known, found, self.bench.code.language, self.show_fix)

    def _clues(self, trial: Trial) -> Clues:
        code, place = self.bench.code, trial.adapter.block.place
        originals = mfile.needed(self.bench.exercise.sources, [trial.function.name]).values()
        helpers = passages.helper_names(code, {*code.programs[trial.adapter.program], place.file or ""})
        return Clues(list(originals), passages.numpy_prefix(code, place), helpers)

    def _suspicion(self, trial: Trial) -> Suspicion:
        trail = self._guarded(following.follow, self.bench, trial, self.runner.replies)
        if trail is None:
            return NO_TRACE

        def is_open(place: Place) -> bool:
            return not any(passage.holds(place) for listed in self.mended.values() for passage in listed)

        chances = {place: chance for place, chance in trail.chances.items() if is_open(place)}
        return Suspicion(chances, trail.sound, partial(self._guarded, trail.parting_at))

    def _guarded(self, step: Callable[..., T], *arguments: object) -> T | None:
        """A fault in tracing loses the trace, and not the edits."""
        try:
            return step(*arguments)
        except Interrupted:
            raise
        except Exception:
            self.bench.log += ["Tracing failed:", *traceback.format_exc().splitlines()]
            return None
