"""Put the hidden cases to what was judged right. Only a status for each output comes back.

A hand-in that has seen them could put them in an error, a value, a line number or a later answer. So this runs last,
and nothing else that the hand-in does from here on is kept.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pyport.adapting import conventions
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.bench import Bench
from pyport.adapting.evidence import Evidence
from pyport.errors import PyportError
from pyport.result import Status
from pyport.running.model import Patch
from pyport.values.cases import Case

_NOT_ITS_FAULT = ("absent", "guessed", "blocked", "outdated", "reference", "timeout")


def statuses(
    bench: Bench, evidence: Evidence, hidden: Sequence[Case], outputs: Sequence[int], patches: Sequence[Patch]
) -> list[Status]:
    """For these outputs. `patches` mend the helpers whose faults have been charged already."""
    found = []
    try:
        for adapter in _adapters(evidence, hidden):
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
    trial = bench.trial(adapter)
    trial.cases, trial.tolerances = [*shown, *hidden], evidence.trial.tolerances
    calls = [replace(adapter.call(case, bench.limits), patches=patches) for case in trial.cases]
    for case, outcome in zip(trial.cases, bench.session.call(calls), strict=False):
        trial.record(case, outcome)
    if not all(trial.right(shown)[k] for k in outputs):
        return None

    def is_in_doubt(case: Case) -> bool:
        outcome = trial.outcomes.get(case)
        failure = outcome and (outcome.stand_in or outcome.failure)
        return outcome is None or bool(failure and failure.cause in _NOT_ITS_FAULT)

    sure = [case for case in hidden if not is_in_doubt(case)]
    return [
        "pass" if trial.right(hidden)[k] else "fail" if sure and not trial.right(sure)[k] else "unchecked"
        for k in outputs
    ]
