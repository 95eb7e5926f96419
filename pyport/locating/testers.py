"""Try drafts of a hand-in on its cases: by patching its running functions or, for a loop, by running its program."""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pyport.adapting.adapter import CallAdapter, LoopAdapter
from pyport.adapting.bench import Bench
from pyport.adapting.trial import Trial
from pyport.handin.code import Code
from pyport.locating import passages, standing
from pyport.locating.edits.proposing import Draft
from pyport.locating.standing import Standing
from pyport.running.model import Call, Failure, Outcome, Patch, Runner, Session
from pyport.values.cases import Case, Role

# A draft that takes much longer than the author's own code is taken to be endless.
_SLOWEST = 6
_LEAST_SECONDS, _LEAST_SECONDS_WITH_WHILE, _MOST_SECONDS = 0.2, 0.02, 1.0
_MOST_ENDS = 3  # of the process, in one batch: each costs a wait and a new start, so the rest count as failed
Work = Sequence[tuple[Draft, Case]]


class Timed:
    """It counts the CPU time of this thread and of the sandbox."""

    def __init__(self, bench: Bench, runner: Runner) -> None:
        self.bench, self.runner = bench, runner
        self.began, self.guest_seconds = time.thread_time(), 0.0

    @property
    def seconds(self) -> float:
        return time.thread_time() - self.began + self.guest_seconds

    @contextlib.contextmanager
    def opened(self, code: Code) -> Iterator[Session]:
        self.bench.session.close()  # the sandbox holds one process at a time
        with contextlib.closing(self.runner.open(code)) as session:
            yield session
            self.guest_seconds += session.seconds()


class CaseTester(Timed, ABC):
    def __init__(self, bench: Bench, runner: Runner, trial: Trial, outputs: Sequence[int]) -> None:
        """`outputs` are those that must agree."""
        super().__init__(bench, runner)
        self.trial, self.outputs, self.cases = trial, outputs, _failing_first(trial, outputs)
        self.fresh: Sequence[Case] | None = None  # None if there are none to be had

    @property
    def is_long(self) -> bool:
        """Whether each draft takes a long run: of the whole program, or of a full case where the short ones pass."""
        is_full = self.cases[0].role is Role.FULL and any(case.role is Role.SHORT for case in self.cases)
        return isinstance(self.trial.adapter, LoopAdapter) or is_full

    @abstractmethod
    def run(self, work: Work) -> list[Outcome]: ...

    def try_drafts(self, drafts: Sequence[Draft], known: int) -> list[Standing]:
        """Nearly all fail the first case, so it is put to all of them at once. The longest case comes last."""
        order = [*range(known, len(self.cases)), *range(known)]
        later = sorted(order[1:], key=lambda n: self.cases[n].role is Role.FULL)
        found = []
        for draft, outcome in zip(drafts, self.run([(draft, self.cases[known]) for draft in drafts]), strict=True):
            failed = self._standing(known, self.cases[known], outcome)
            for chosen in (later[:1], later[1:-1], later[1:][-1:]):
                failed = failed or self._first_failure(draft, [(n, self.cases[n]) for n in chosen])
            found.append(failed or Standing(len(self.cases), agrees=True))
            if not failed:
                break
        return found

    def proves(self, draft: Draft) -> bool:
        return self._first_failure(draft, list(enumerate(self.fresh or ()))) is None

    def right_with(self, draft: Draft) -> list[bool]:
        """For each output, whether it agrees in every case."""
        old = self.trial
        trial = Trial(old.exercise, old.adapter, old.cases, picks=self._reader().picks, tolerances=old.tolerances)
        for case, outcome in zip(trial.cases, self.run([(draft, case) for case in trial.cases]), strict=True):
            trial.record(case, outcome)
        return trial.right()

    def _first_failure(self, draft: Draft, cases: Sequence[tuple[int, Case]]) -> Standing | None:
        outcomes = self.run([(draft, case) for _, case in cases]) if cases else []
        standings = (self._standing(*case, outcome) for case, outcome in zip(cases, outcomes, strict=True))
        return next((each for each in standings if each is not None), None)

    def _reader(self) -> Trial:
        """Where the author's code gave no usable outputs, those of each draft have to be found anew."""
        trial = self.trial
        return trial if trial.picks and all(trial.picks[k] for k in self.outputs) else replace(trial, picks=())

    def _is_refused(self, case: Case, failure: Failure) -> bool:
        """Whether it gives up where the author's code did, and may. That counts only while the other cases fail."""
        own = self.trial.outcomes[case].failure if case in self.trial.outcomes else None
        return bool(case.may_stop and own and not (own.fatal or failure.fatal) and self.trial.seen())

    def _standing(self, position: int, case: Case, outcome: Outcome) -> Standing | None:
        trial = self.trial
        if outcome.failure:
            if case in trial.stopped_early or self._is_refused(case, outcome.failure):
                return None
            return standing.of_failure(position, [frame.line or 0 for frame in outcome.failure.frames])
        actual = self._reader().outputs_in(case, outcome)
        pairs = [(actual[k], case.expected[k]) for k in self.outputs]
        failed = standing.of_outputs(position, pairs, trial.tolerance(case), exact=False)
        has_stopped = failed and case.may_stop and trial.function.knowledge.stopped_early(case, actual, trial.agrees)
        return None if has_stopped else failed


class Patcher(CaseTester):
    def __init__(self, bench: Bench, runner: Runner, trial: Trial, outputs: Sequence[int]) -> None:
        super().__init__(bench, runner, trial, outputs)
        self._calls: dict[Case, Call] = {}
        self._limits: dict[Case, float] = {}

    def run(self, work: Work) -> list[Outcome]:
        session, calls, began = self.bench.session, [self._call(*each) for each in work], self.guest_seconds
        outcomes: list[Outcome] = []
        ends = 0
        while len(outcomes) < len(calls):  # a draft may end the process
            before = session.seconds()
            outcomes += session.call(calls[len(outcomes) :])
            after = session.seconds()
            has_ended = bool((after < before or not after) and outcomes[-1].failure and outcomes[-1].failure.fatal)
            self.guest_seconds += _MOST_SECONDS if has_ended else after - before * (after >= before)
            if (ends := ends + has_ended) == _MOST_ENDS:
                outcomes += outcomes[-1:] * (len(calls) - len(outcomes))
        if len(work) == 1 and not work[0][0].edits:
            (draft, case), failure = work[0], outcomes[0].failure
            may_loop = any(passage.by_form["while"] for passage in draft.passages)
            taken = 0 if failure and failure.fatal else _SLOWEST * (self.guest_seconds - began)
            self._limits[case] = max(_LEAST_SECONDS_WITH_WHILE if may_loop else _LEAST_SECONDS, taken)
        return outcomes

    def _call(self, draft: Draft, case: Case) -> Call:
        assert isinstance(self.trial.adapter, CallAdapter)
        if case not in self._calls:
            self._calls[case] = self.trial.adapter.call(case, self.bench.limits)
        # A constant may be made from another, so all of them are set again.
        constants = [each for each in draft.passages if not (each.written or each).by_form["function"]]
        sent = [*constants, *draft.changed] if any(each.written for each in constants) else draft.changed
        patches = [Patch(each.place, each.text) for each in dict.fromkeys(sent or draft.passages[-1:])]
        usual = _MOST_SECONDS if case.role is Role.FULL and len(self._limits) < 2 else _LEAST_SECONDS
        return replace(self._calls[case], seconds=min(self._limits.get(case, usual), _MOST_SECONDS), patches=patches)


class Rerunner(CaseTester):
    def try_drafts(self, drafts: Sequence[Draft], known: int) -> list[Standing]:
        return super().try_drafts(drafts[:1], known)

    def run(self, work: Work) -> list[Outcome]:
        """All of the work is for one draft."""
        adapter, written, draft = self.trial.adapter, self.bench.code, work[0][0]
        assert isinstance(adapter, LoopAdapter)
        if not draft.changed:
            return [self.trial.outcomes[case] for _, case in work]
        code = passages.edited(written, draft.changed)
        if len(code.loops) != len(written.loops):
            return [Outcome(failure=Failure("syntax"))] * len(work)
        loop = code.loops[written.loops.index(adapter.loop)]
        with self.opened(code) as session:
            reruns = (replace(adapter.reruns[case], loop=loop, seconds=_MOST_SECONDS) for _, case in work)
            return [adapter.outcome(session.rerun(rerun)) for rerun in reruns]


def _failing_first(trial: Trial, outputs: Sequence[int]) -> list[Case]:
    """The cases that decide, the quick ones that fail first; before them any smaller one that gives wrong numbers."""

    def is_wrong(case: Case) -> bool:
        return case in trial.outcomes and not all(trial.right([case])[k] for k in outputs)

    drawn = trial.function.cases_for(Role.DRAWN)[:2]
    smaller = [case for case in drawn if is_wrong(case) and not trial.outcomes[case].failure]
    return [*smaller[:1], *sorted(trial.cases, key=lambda case: (not is_wrong(case), case.role is Role.FULL))]
