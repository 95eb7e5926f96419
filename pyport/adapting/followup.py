"""The last questions for what was chosen: how far a right function holds, and why a wrong one is wrong."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pyport.adapting import conventions
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.bench import Bench
from pyport.adapting.evidence import Candidates, Evidence
from pyport.adapting.portions import Kind, kinds
from pyport.adapting.trial import Trial
from pyport.exercise.model import Function
from pyport.values import diagnosis
from pyport.values.cases import Case, Role


def complete(bench: Bench, found: dict[Function, Candidates], draw: bool) -> None:
    every = [each for candidates in found.values() for each in candidates.main]
    for evidence in every:
        for caller in every:
            _reconsider(bench, evidence, caller)
    for evidence in every:
        trial = evidence.trial
        if trial is None or not isinstance(trial.adapter, CallAdapter):
            continue
        # Long cases take most of the time. They are wanted if anything is right so far, or nothing has come back.
        if (any(trial.right()) or not any(trial.picks)) and not trial.failure():
            unsettled = [case for case in trial.later if not _holds_on_few_rows(bench, trial, case)]
            trial.cases += unsettled
            bench.run(trial, unsettled)
        if not trial.adapter.unreached and not trial.failure() and trial.cases[0].role is Role.SHORT:
            roles = [Role.EXTRA] * trial.mainly_right() + [Role.DRAWN] * (draw or not trial.mainly_right())
            bench.run(trial, evidence.function.cases_for(*roles))
        if not all(trial.right()) and evidence.function.scored and not evidence.function.knowledge.models_every_mistake:
            _experiment(bench, evidence, trial)


def _holds_on_few_rows(bench: Bench, trial: Trial, case: Case) -> bool:
    """Whether all that is right so far stays so on a quicker twin of a long case. A failure there proves nothing."""
    twin = trial.function.knowledge.condensed(case)
    if twin is None or not any(trial.right()):
        return False
    spare = Trial(trial.exercise, trial.adapter, [twin], picks=trial.picks)
    bench.run_together([(spare, [twin])], hurried=True)
    return trial.is_confirmed_by(spare)


def _reconsider(bench: Bench, helper: Evidence, caller: Evidence) -> None:
    """A helper that is right only for another table than its failing caller hands it is not right."""
    if helper is caller or helper.block not in caller.helpers or helper.own_run or caller.is_right:
        return
    if not (helper.trial and caller.trial and isinstance(helper.trial.adapter, CallAdapter)):
        return
    adapter = helper.trial.adapter
    tables = [s for s in adapter.slots if s.portion.covers and kinds(helper.function)[s.portion.argument] is Kind.TABLE]
    unexplained = not any(each.outputs == (len(caller.function.outputs) - 1,) for each in caller.diagnoses)
    if unexplained and any(slot.portion.cut != "whole" or slot.shape == "turned" for slot in tables):
        for slots in conventions.carried_over(adapter, [caller.trial.adapter]):
            if [(s.portion, s.shape) for s in tables] != [
                (s.portion, s.shape) for s in slots if s.spot == tables[0].spot
            ]:
                helper.trial = bench.trial(replace(adapter, slots=slots, own={}))
                bench.run(helper.trial, helper.trial.cases)


def _experiment(bench: Bench, evidence: Evidence, trial: Trial) -> None:
    """Change the arguments in the ways that would undo a mistake."""
    function, rerun = evidence.function, partial(_rerun, bench, trial)
    if function.knowledge.diagnose(trial.seen(), trial.agrees) if trial.seen() else False:
        return
    if failed := trial.failure():
        if failed[1].cause == "misfit" and Kind.TABLE not in kinds(function):
            found = diagnosis.of_index_error(failed[0], function.outputs, trial.agrees, rerun)
            evidence.experiments = [found] if found else []
    elif not evidence.right_otherwise:
        evidence.experiments = diagnosis.diagnose(function.outputs, trial.seen(), trial.agrees, rerun)


def _rerun(bench: Bench, trial: Trial, case: Case, arguments: tuple[Any, ...]) -> Sequence[Any] | None:
    """The outputs for other arguments, outside the record."""
    if bench.is_spent(trial.adapter):
        return None
    meaning = trial.function.meaning
    numbers = {k for k, old in enumerate(case.arguments) if arguments[k] is not old and np.size(old) == 1}
    if meaning and numbers - meaning.index_arguments:
        return None  # a lambda that is one less can look like an index that is
    changed = replace(case, arguments=arguments)
    spare = Trial(trial.exercise, trial.adapter, [changed], picks=trial.picks)
    try:
        bench.run(spare, [changed])
    except (ValueError, IndexError):  # the changed arguments cannot be laid out as the author holds them
        return None
    return next((outputs for _, outputs in spare.seen()), None)
