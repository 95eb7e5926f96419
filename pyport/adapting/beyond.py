"""Take one definition beyond Octave's own conventions, and beyond the calls that were given."""

import re
from dataclasses import replace

import numpy as np

from pyport.adapting import optima, otherwise, ranking, splitting
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.evidence import Evidence
from pyport.adapting.portions import is_whole
from pyport.adapting.search import Subject
from pyport.adapting.trial import Trial
from pyport.exercise.model import Varied
from pyport.values.cases import Case, Role

_OWN_ERRORS = ("raised", "misfit", "container", "undefined", "unwritten")  # an overflow is the input's doing
# What a port may leave to its caller, and how code does that.
_STEPS = {
    "with ones": ("adds the column of ones", r"\b(ones|insert|add_constant)\("),
    "indicators": (
        "makes the labels one-hot",
        r"\b(eye|identity|OneHotEncoder|LabelBinarizer|get_dummies|to_categorical)\(|\]\s*=\s*1\b|==.*arange|arange.*==",
    ),
}


def pursue(subject: Subject, evidence: Evidence, trial: Trial) -> None:
    bench = subject.bench
    if not evidence.own_run:  # which leaves no doubt of how it is called
        trial = _in_its_own_way(subject, trial)
    trial = splitting.completed(subject, trial)
    optima.weigh(bench, trial)
    if splitting.gives_only_right(trial):
        trial = _with_varied(subject, evidence, trial)
    evidence.trial = trial
    evidence.own_run = evidence.own_run if evidence.own_run in trial.cases else None
    evidence.optimum_in_doubt = optima.is_undecided(bench, trial)
    evidence.left_to_nobody = _left_to_nobody(subject, trial)
    if all(trial.right()):
        evidence.unrefused = _unrefused(subject, trial)
        evidence.with_integers = _with_integers(subject, trial)


def _in_its_own_way(subject: Subject, trial: Trial) -> Trial:
    if not all(trial.right()):
        trial = _with_most_right(subject, trial)
    near = [
        each for each in (trial, *subject.tried) if ranking.is_near(each) and sum(each.right()) >= sum(trial.right())
    ]
    for each in near[:1]:
        subject.bench.run(trial := each, each.cases)
    if not splitting.gives_only_right(trial):
        trial = otherwise.afresh(subject, trial)
    return trial if near or splitting.gives_only_right(trial) else otherwise.best(subject, trial)


def _with_most_right(subject: Subject, trial: Trial) -> Trial:
    """A way of calling it that makes one output right is the author's, whatever becomes of the others."""
    hopeful = [each for each in subject.tried if each.tried and sum(each.right(each.tried)) > sum(trial.right())]
    subject.bench.run_together([(each, each.cases) for each in hopeful])
    return max([trial, *hopeful], key=lambda each: sum(each.right()))


def _with_varied(subject: Subject, evidence: Evidence, trial: Trial) -> Trial:
    """The smallest varied case that it fails joins those that decide, unless another way of calling it mends that."""
    failing = _failing(subject, trial)
    if deciding := [varied.case for varied, decides in failing if decides]:
        failed = _joined(subject, trial, deciding[0])
        other = otherwise.best(subject, failed, deciding[:1])
        other = splitting.completed(subject, other)
        if other is failed or not splitting.gives_only_right(other) or sum(other.right()) < sum(trial.right()):
            evidence.varied = deciding[0]
            return failed
        trial, failing = other, _failing(subject, other)
        if deciding := [varied.case for varied, decides in failing if decides]:
            evidence.varied = deciding[0]
            return _joined(subject, trial, deciding[0])
    evidence.doubtful = next((varied for varied, _ in failing), None)
    return trial


def _joined(subject: Subject, trial: Trial, case: Case) -> Trial:
    joined = Trial(trial.exercise, trial.adapter, [*trial.cases, case], later=trial.later, picks=trial.picks)
    joined.accepted = trial.accepted
    for each, outcome in trial.outcomes.items():
        joined.record(each, outcome)
    subject.bench.run(joined, [case])
    return joined


def _failing(subject: Subject, trial: Trial) -> list[tuple[Varied, bool]]:
    """Smallest first, each with whether it decides."""
    bench, found = subject.bench, []
    varied = sorted(subject.function.varied, key=lambda each: (bool(each.doubt), len(each.case.label)))
    trials = [Trial(trial.exercise, trial.adapter, [each.case], picks=trial.picks) for each in varied]
    # They are small, so one that takes long has met an endless loop, which a made-up input may well cause.
    bench.run_together([(each, each.cases) for each in trials if not trial.adapter.unreached], hurried=True)
    for each, tried in zip(varied, trials, strict=True):
        if not tried.outcomes or trial.holds_in(tried):
            trial.readings |= tried.readings
            continue
        if optima.is_undecided(bench, tried):
            continue
        doubt, failed = each.doubt, tried.failure()
        if failed and not doubt and (failed[1].cause not in _OWN_ERRORS or not each.keeps_form):
            doubt = "the port may be meant only for the sizes and options given" if failed[1].text else "it was stopped"
        found.append((replace(each, doubt=doubt), not doubt))
    return found


def _unrefused(subject: Subject, trial: Trial) -> Case | None:
    """A call that Octave refuses, and to which the port gives an answer."""
    refused = [case for case in subject.function.refused if case.role in (Role.SHORT, Role.FULL)]
    for case in refused:
        try:
            outcome = trial.adapter.run(subject.bench.session, [case], subject.bench.limits)[0]
        except (ValueError, IndexError, TypeError, AttributeError):  # it cannot be laid out as the port holds things
            continue
        if outcome.failure is None:
            return case
    return None


def _with_integers(subject: Subject, trial: Trial) -> Trial | None:
    """A failing trial with integer arrays, which np.array makes of [1 2; 3 4] as it is typed."""
    adapter, meaning = trial.adapter, subject.function.meaning
    if (
        not isinstance(adapter, CallAdapter)
        or subject.bench.code.language != "python"
        or (meaning and meaning.keeps_state)
    ):
        return None

    def has_integers(case: Case) -> bool:
        arrays = (value for value in case.arguments if isinstance(value, np.ndarray) and value.size > 1)
        return bool(re.search(r"\[[-+\d\s,;]+\]|\d:\d", case.source)) and any(map(is_whole, arrays))

    cases = [case for case in trial.cases if has_integers(case)]
    sizes = {k for case in cases for k, value in enumerate(case.arguments) if np.size(value) > 1}
    slots = tuple(
        replace(slot, holder="whole") if slot.holder == "array" and slot.portion.argument in sizes else slot
        for slot in adapter.slots
    )
    if slots == adapter.slots:
        return None
    other = Trial(trial.exercise, replace(adapter, slots=slots), cases, picks=trial.picks)
    subject.bench.run_together([(other, cases)], hurried=True)
    return None if all(other.right()) or optima.is_undecided(subject.bench, other) else other


def _left_to_nobody(subject: Subject, trial: Trial) -> str:
    """A port that leaves a step to its caller looks just like one that forgot it, unless other code takes that step."""
    steps = [_STEPS[slot.portion.cut] for slot in trial.adapter.slots if slot.portion.cut in _STEPS]
    if not steps:
        return ""
    code, inside = subject.bench.code, {subject.definition, *subject.reach.helpers}
    own = {line for block in inside for line in code.excerpt(block).lines}
    lines = [line.partition("#")[0] for text in code.texts.values() for line in text.split("\n") if line not in own]
    return next((step for step, sign in steps if not any(re.search(sign, line) for line in lines)), "")
