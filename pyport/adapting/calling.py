"""Examine one definition: first as its author calls it, and otherwise as its signature suggests."""

from itertools import filterfalse

from pyport.adapting import inferring, names, own_calls, own_data, own_results, ranking
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.evidence import Evidence
from pyport.adapting.looping import can_be_a_loop
from pyport.adapting.own_calls import OwnCall
from pyport.adapting.portions import Kind, kinds, name_of, position
from pyport.adapting.ranking import Standing
from pyport.adapting.search import Subject
from pyport.adapting.trial import Trial
from pyport.running.model import Failure, Scene

_MARKING_ARGUMENTS = 5  # so many, all there to see, mark a function as surely as its name does


def examine(subject: Subject) -> Evidence:
    function, definition = subject.function, subject.definition
    name = f"{definition.owner}.{definition.name}" if definition.owner else definition.name
    programs = frozenset(scene.program for scene in subject.scenes)
    evidence = Evidence(function, definition, name, programs, tried=subject.tried, helpers=subject.reach.helpers)

    own: list[OwnCall] = []
    readings = own_calls.readings(subject)
    for scene, recognised, adapters in readings:
        if _lacks_its_count(adapters[0]):
            return evidence  # it takes one step, or as many as it likes, so only its loop can be judged
        if not subject.bench.is_spent(adapters[0]):
            own.append(own_calls.replay(subject, scene, recognised, [*filterfalse(_lacks_its_count, adapters)]))
            if own[-1].run and own[-1].is_on_main_data and own[-1].trial.mainly_right():
                break
    # A right run on the exercise's further data does not make up for a wrong one on its main data.
    counting = [call for call in own if call.run]
    counting = [call for call in counting if call.is_on_main_data] or counting
    if right := next((call for call in counting or own if call.trial.mainly_right()), None):
        evidence.trial, evidence.own_run = right.trial, right.run
        evidence.stray_runs = [call.trial for call in counting if not call.is_right]
        evidence.stray_runs += own_calls.strays(subject, readings) if can_be_a_loop(function) else []
    elif counting:
        _weigh_own_call(subject, evidence, min(counting, key=lambda c: (not c.is_right, ranking.rank(c.trial))))
    else:
        trials = [*filter(None, [inferring.infer(subject, inferring.bindings(subject))]), *(call.trial for call in own)]
        evidence.trial = min(trials, key=ranking.rank, default=None)
        if evidence.trial and subject.by_name and not evidence.is_recognised:
            evidence.needs_other_call = inferring.needs_other_call(subject, evidence.trial)

    if evidence.trial and function.meaning:
        from pyport.adapting import beyond  # ex1 does not wait for it

        had_numbers = bool(evidence.trial.seen())
        beyond.pursue(subject, evidence, evidence.trial)
        # The other call may have been found, as when it only wanted its labels from 0.
        is_found = (
            not had_numbers and evidence.trial.is_usual and ranking.standing(evidence.trial) <= Standing.PLAUSIBLE
        )
        evidence.needs_other_call &= not (is_found or any(evidence.trial.right()))
    if evidence.trial:
        adapter = evidence.trial.adapter
        assert isinstance(adapter, CallAdapter)
        is_marked = subject.by_name or (len(kinds(function)) >= _MARKING_ARGUMENTS and definition.facts.computes)
        evidence.sure = (is_marked and adapter.sure) or _is_borne_out(evidence, evidence.trial, subject.by_name)
        if evidence.is_mainly_right and not counting and function.knowledge.has_one_data_set:
            evidence.misused = own_data.misuse(subject, adapter)
        elif evidence.is_mainly_right and evidence.own_run and adapter.scene.caller and can_be_a_loop(function):
            evidence.misused = own_data.spoilt_in(function, evidence.own_run, adapter.scene.caller)
        if evidence.is_mainly_right and len(function.outputs) > 1:
            evidence.mixed_up = own_results.mix_up(subject, evidence.trial)
        if function.meaning and any(isinstance(each.value, Scene) for each in adapter.fixed):
            evidence.sure = False  # the function that it was passed is our guess
        evidence.spoilt = _spoilt(subject, evidence.trial, adapter)
    return evidence


def _is_borne_out(evidence: Evidence, trial: Trial, by_name: bool) -> bool:
    """Whether a known mistake gives the very numbers of the author's own call, read by the usual names."""
    function = evidence.function
    given = [slot for slot in trial.adapter.slots if slot.portion.covers]
    is_plain = all(
        slot.spot[0] != "global"
        and names.value_rank(function, name_of(function, slot.portion), slot.spot[-1]) is not None
        for slot in given
    )
    is_marked = by_name or len(kinds(function)) >= _MARKING_ARGUMENTS
    return is_marked and evidence.own_run is not None and is_plain and ranking.is_explained(trial)


def _lacks_its_count(adapter: CallAdapter) -> bool:
    return can_be_a_loop(adapter.function) and position(adapter.function, Kind.COUNT) in adapter.unreached


def _weigh_own_call(subject: Subject, evidence: Evidence, call: OwnCall) -> None:
    """No call of the author's is right both as it stands and with our values. Is the function or the call at fault?"""
    trial, own_run = call.trial, call.run
    assert own_run
    evidence.trial, evidence.own_run = trial, own_run
    ours = [case for case in trial.cases if case is not own_run]
    if call.is_right and not trial.failure():
        return
    if trial.mainly_right(ours):
        evidence.right_otherwise = Trial(trial.exercise, trial.adapter, ours)
        return
    other = inferring.infer(subject, [*filterfalse(_lacks_its_count, inferring.bindings(subject))], only_if_right=True)
    if other is None or not other.mainly_right():
        return
    # An error may come from the version of a library, or from how we imitated the author's containers.
    failed = trial.failure([own_run])
    is_plain = all(slot.holder in ("array", "matrix") for slot in trial.adapter.slots)
    if call.is_right or (failed and not (is_plain and failed[1].cause == "misfit")):
        evidence.trial, evidence.own_run = other, None
    elif not (trial.adapter.indirect and other.adapter.indirect):
        evidence.right_otherwise = other


def _spoilt(subject: Subject, trial: Trial, adapter: CallAdapter) -> Failure | None:
    """The failed statement behind a variable that it reads. A failed `import *` may be behind any name."""
    spoilt, failed = adapter.scene.spoilt_globals, trial.failure()
    given = {slot.spot[1] for slot in adapter.slots if slot.spot[0] == "global" and not slot.as_seen}
    read = sorted(subject.reach.outer_names - given) + ["*"] * bool(failed and failed[1].cause == "undefined")
    return min((spoilt[name] for name in read if name in spoilt), key=lambda each: each.cause == "cut", default=None)
