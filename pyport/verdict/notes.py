"""How code with Octave's numbers still differs from the original, and what else its author may want to know."""

import keyword
from collections.abc import Iterator

import numpy as np

from pyport.adapting.adapter import CallAdapter, LoopAdapter, spot_name
from pyport.adapting.evidence import Evidence
from pyport.adapting.outputs import WHOLE
from pyport.adapting.portions import Kind, position
from pyport.adapting.trial import Trial
from pyport.findings import finding
from pyport.result import Finding
from pyport.values.cases import Role
from pyport.verdict import beyond


def notes(evidence: Evidence, trial: Trial) -> list[Finding]:
    adapter = trial.adapter
    found = list(_of_mutation(evidence, trial))
    if any(trial.right()):
        if isinstance(adapter, CallAdapter):
            found = [
                *_of_interface(evidence, adapter),
                *found,
                *_of_outputs(evidence, trial),
                *_of_limits(evidence, trial),
            ]
        else:
            found = [
                finding("other-form", adapter.block.place, f"The work of {evidence.function.name} is done by a loop.")
            ]
    return [*found, *_of_own_run(evidence, trial), *beyond.notes(evidence, trial)]


def _of_interface(evidence: Evidence, adapter: CallAdapter) -> Iterator[Finding]:
    function, definition, name = evidence.function, adapter.block, evidence.name
    place = definition.place
    if definition.owner:
        yield finding("other-form", place, f"The work of {function.name} is done by the method {name}.")
    else:
        if function.name not in (definition.name, *adapter.scene.names):
            yield finding("other-name", place, original=function.name, name=name)
        bound = {slot.spot[1] for slot in adapter.slots if slot.spot[0] == "argument"}
        theirs = [each for each in definition.parameters if not each.optional or each.name in bound]
        ours = function.parameters[: max(len(theirs), len(function.usual_case.arguments), len(bound))]
        # Python cannot call a parameter lambda.
        alike = (a.name == b or keyword.iskeyword(b) for a, b in zip(theirs, ours, strict=True))
        if len(theirs) != len(ours) or not all(alike) or any(each.keyword_only for each in theirs):
            listed = ", ".join(each.name for each in theirs)
            yield finding("other-parameters", place, name=name, theirs=listed, ours=", ".join(function.parameters))
    if adapter.convention:
        yield finding("array-convention", place, name=name, words=adapter.convention)
    if variables := [spot_name(slot.spot) for slot in adapter.slots if slot.spot[0] == "global"]:
        yield finding("uses-global", place, name=name, variables=", ".join(variables))


def _of_mutation(evidence: Evidence, trial: Trial) -> Iterator[Finding]:
    given = {slot.spot for slot in trial.adapter.slots if slot.is_parameter and slot.portion.covers}
    changed = sorted({spot_name(spot) for outcome in trial.outcomes.values() for spot in outcome.left if spot in given})
    if changed:
        yield finding("mutates-input", evidence.block.place, name=evidence.name, arguments=" and ".join(changed))


def _of_outputs(evidence: Evidence, trial: Trial) -> Iterator[Finding]:
    name, place, outputs = evidence.name, evidence.block.place, evidence.function.outputs
    moved: list[str] = []
    shapes: dict[int, str] = {}
    for k in (k for k, ok in enumerate(trial.right()) if ok):
        pick = trial.picks[k]
        if pick and (pick.spots not in ((WHOLE,), (("returned", k),)) or pick.part):
            moved.append(f"{outputs[k]} as {pick}")
        for case, actual in trial.seen():
            ours, theirs = case.expected[k], actual[k]
            if isinstance(ours, np.ndarray) and pick and len(pick.spots) == 1:
                shape = theirs.shape if isinstance(theirs, np.ndarray) else (len(theirs),)
                if (shape or (1, 1)) != ours.shape:
                    shapes.setdefault(
                        k, f"{outputs[k]} has shape {shape}, where Octave's is {' x '.join(map(str, ours.shape))}"
                    )
    value = trial.outcomes[trial.cases[0]].value
    is_whole = any(pick and pick.spots == (WHOLE,) for pick in trial.picks)
    has_more = not is_whole and (isinstance(value, dict) or (isinstance(value, list) and len(value) > len(outputs)))
    if moved or has_more:
        theirs = " and ".join(moved) or "other values too"
        yield finding("other-outputs", place, name=name, theirs=theirs, ours=", ".join(outputs))
    if shapes:
        yield finding("return-shape", place, name=name, shapes="; ".join(shapes.values()))
    if trial.keeps_state:
        yield finding("keeps-state", place, name=name, output=outputs[-1])


def _of_limits(evidence: Evidence, trial: Trial) -> Iterator[Finding]:
    name, place, function = evidence.name, evidence.block.place, evidence.function
    if not trial.mainly_right():
        return
    count = position(function, Kind.COUNT)
    takes_steps = count is not None and count not in trial.adapter.unreached
    if takes_steps and function.cases_for(Role.SHORT) and all(case.role is Role.FULL for case in trial.cases):
        yield finding("fixed-size", place, name=name, case="only a few steps")
    failing = [c for c in function.cases_for(Role.EXTRA) if c in trial.outcomes and not trial.mainly_right([c])]
    for case in failing:
        yield finding("fixed-size", place, name=name, case=case.label)
    for case in trial.stopped_early[:1]:
        yield finding("stops-early", place, name=name, case=case.label)


def _of_own_run(evidence: Evidence, trial: Trial) -> Iterator[Finding]:
    function, adapter, own_run = evidence.function, trial.adapter, evidence.own_run
    place = (adapter.scene.caller if isinstance(adapter, CallAdapter) else None) or evidence.block.place
    # An own run that only confirms what Octave's own cases show is not worth a word.
    confirms = isinstance(adapter, CallAdapter) and not evidence.right_otherwise
    if any(case.by_port and not (case is own_run and confirms) for case in trial.cases):
        fixed = [function.parameters[k] for k in adapter.unreached]
        settings = " and ".join(fixed) if fixed and not isinstance(adapter, LoopAdapter) else "values"
        yield finding("answered-by-port", evidence.block.place, name=evidence.name, settings=settings)
    for stray in evidence.stray_runs[:1]:
        assert isinstance(stray.adapter, CallAdapter)
        yield finding("stray-call", stray.adapter.scene.caller or place, name=evidence.name)
    table = position(function, Kind.TABLE)
    if own_run is None or table is None:
        return
    if function.knowledge.diverges(own_run):
        yield finding("diverges", place)
    used, rows = len(own_run.arguments[table]), len(function.usual_case.arguments[table])
    if used == rows - 1:
        yield finding("rows-dropped", place, used=used, rows=rows)
