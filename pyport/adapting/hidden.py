"""Put the hidden cases to what was judged right. Only a status for each output comes back.

A hand-in that has seen them could put them in an error, a value, a line number or a later answer. So this runs last,
and nothing else that the hand-in does from here on is kept.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from pyport.adapting import conventions, optima
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.bench import Bench
from pyport.adapting.evidence import Evidence
from pyport.adapting.trial import Trial
from pyport.errors import PyportError
from pyport.exercise.model import Function
from pyport.result import Status
from pyport.running.model import Patch
from pyport.values.cases import Case, Role

_NOT_ITS_FAULT = ("absent", "guessed", "blocked", "outdated", "reference", "timeout")


def statuses(
    bench: Bench, evidence: Evidence, whole: Function, outputs: Sequence[int], patches: Sequence[Patch]
) -> list[Status]:
    """For these outputs of a function, given `whole`, with its hidden cases.

    `patches` mend the helpers whose faults have been charged already.
    """
    found, hidden = [], whole.cases_for(Role.HIDDEN)
    function = replace(evidence.function, for_handles=whole.for_handles)
    try:
        for adapter in (replace(each, function=function) for each in _adapters(evidence, hidden)):
            if got := _tried(bench, evidence, adapter, hidden, outputs, patches):
                found.append(got)
                if "fail" not in got:
                    break
    except PyportError:
        raise
    except Exception:  # its text could quote a hidden value
        found = []
    unchecked: list[Status] = ["unchecked"] * len(outputs)
    return min(found, key=lambda got: got.count("fail"), default=unchecked)


def _adapters(evidence: Evidence, hidden: Sequence[Case]) -> Iterator[CallAdapter]:
    """The one that was judged; then, as the visible cases may not tell them apart, its other usual conventions."""
    adapter = evidence.trial.adapter if evidence.trial else None
    if isinstance(adapter, CallAdapter):
        covered = {k for slot in adapter.slots for k in slot.portion.covers}
        if all(covered.issuperset(range(len(case.arguments))) for case in hidden):
            yield adapter
            others = [] if evidence.own_run else dict.fromkeys(conventions.usual(adapter))
            yield from (replace(adapter, slots=slots, own={}) for slots in others if slots != adapter.slots)


def _tried(
    bench: Bench,
    evidence: Evidence,
    adapter: CallAdapter,
    hidden: Sequence[Case],
    outputs: Sequence[int],
    patches: Sequence[Patch],
) -> list[Status] | None:
    """The visible cases come first, as they did in Octave. None if this adapter does not pass those."""
    assert evidence.trial
    shown = evidence.trial.cases
    trial = Trial(bench.exercise, adapter, [*shown, *hidden], tolerances=evidence.trial.tolerances)
    trial.accepted = set(evidence.trial.accepted)
    calls = [[replace(call, patches=patches) for call in adapter.calls(case, bench.limits)] for case in trial.cases]
    outcomes = iter(bench.session.call([call for listed in calls for call in listed]))
    for case, listed in zip(trial.cases, calls, strict=True):
        if ran := list(islice(outcomes, len(listed))):
            trial.record(case, adapter.joined(ran))
    optima.weigh(bench, trial)
    if not all(trial.right(shown)[k] for k in outputs):
        return None

    def is_in_doubt(case: Case) -> bool:
        outcome = trial.outcomes.get(case)
        failure = outcome and (outcome.stand_in or outcome.failure)
        if outcome is None or (failure and failure.cause in _NOT_ITS_FAULT):
            return True
        return optima.is_undecided(bench, replace(trial, cases=[case]))

    sure = [case for case in hidden if not is_in_doubt(case)]
    return [
        "pass" if trial.right(hidden)[k] else "fail" if sure and not trial.right(sure)[k] else "unchecked"
        for k in outputs
    ]
