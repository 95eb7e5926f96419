"""One mistake is charged once: a part that fails only through another scored function keeps its points."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from pyport.adapting.adapter import CallAdapter
from pyport.adapting.bench import Bench
from pyport.adapting.trial import Trial
from pyport.findings import finding
from pyport.handin.code import Code
from pyport.locating.edits.proposing import Draft
from pyport.locating.syntax.passage import Passage
from pyport.result import Finding, Result
from pyport.values import comparison
from pyport.values.cases import Role
from pyport.verdict.assessment import Assessment

_MOST_ENTRIES = 50  # of a record that is checked entry by entry


def excused(
    result: Result, assessed: Assessment, right: Sequence[bool], helpers: Sequence[Assessment]
) -> list[Finding]:
    """Pass the parts that are `right` but for these helpers, and give the note that says so."""
    parts = [
        p.name for p, ok in zip(assessed.function.parts, right, strict=True) if ok and result.parts[p.name] == "fail"
    ]
    if not (parts and helpers and assessed.evidence) or assessed.evidence.misused:
        return []
    result.parts.update(dict.fromkeys(parts, "pass"))
    names = " and ".join(each.evidence.name for each in helpers if each.evidence)
    evidence = assessed.evidence
    return [finding("faulty-helper", evidence.block.place, parts=" and ".join(parts), name=evidence.name, helper=names)]


def mended_helpers(
    assessed: Assessment, written: Draft, mended: Mapping[Assessment, Sequence[Passage]], code: Code
) -> list[Assessment]:
    """The scored functions whose edits are in the draft; none if one edit is of code that it uses directly."""
    helpers = [each for each, edited in mended.items() if set(edited) & set(written.changed)]
    names = {each.evidence.name for each in helpers if each.evidence}
    edited = {each.name for each in code.definitions if any(passage.holds(each.place) for passage in written.changed)}
    used_directly = assessed.evidence and (edited - names) & assessed.evidence.block.facts.names
    return helpers if all(map(assessed.calls, helpers)) and not used_directly else []


def records_faithfully(bench: Bench, recorder: Assessment, helper: Assessment) -> int | None:
    """The position of an output that holds just what a faulty helper gives for the right arguments.

    This needs no edit of the helper, but only an exercise that knows those arguments.
    """
    name, output = helper.function.knowledge.recorded_by
    trial, its_trial = (each.evidence and each.evidence.trial for each in (recorder, helper))
    if name != recorder.function.name or not (trial and its_trial and helper.wrong and recorder.calls(helper)):
        return None
    if not isinstance(its_trial.adapter, CallAdapter) or trial.failure() or not trial.mainly_right():
        return None
    k = recorder.function.outputs.index(output)
    seen = trial.seen()
    checked = [pair for pair in seen if pair[0].role is Role.SHORT and pair[0].expected[k].size <= _MOST_ENTRIES][:2]
    if not checked or any(comparison.aligned(outputs[k], case.expected[k]) is None for case, outputs in seen):
        return None
    for case, outputs in checked:
        listed = helper.function.knowledge.recorded_arguments(case)
        calls = Trial(
            bench.exercise, its_trial.adapter, [replace(its_trial.cases[0], arguments=each) for each in listed]
        )
        bench.run(calls, calls.cases)
        given, record = [np.ravel(values[0]) for _, values in calls.seen()], np.ravel(outputs[k])
        is_same = len(given) == len(record) and all(
            trial.agrees(np.array([a]), b) for a, b in zip(record, given, strict=True)
        )
        if not is_same or len(set(record)) < 2:  # a record of zeros shows nothing
            return None
    return k
