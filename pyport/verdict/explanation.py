"""The findings for a function whose results are not Octave's."""

import re
from dataclasses import replace

import numpy as np

from pyport import findings
from pyport.adapting import portions
from pyport.adapting.adapter import CallAdapter, spot_name
from pyport.adapting.evidence import Dossier, Evidence
from pyport.adapting.trial import Trial
from pyport.findings import finding
from pyport.handin.code import Code, Definition
from pyport.result import Finding, Place
from pyport.running.model import Failure
from pyport.values import comparison
from pyport.values.cases import Case, Diagnosis, Observation, Role


def explain(evidence: Evidence, trial: Trial, dossier: Dossier) -> list[Finding]:
    """A finding for each root cause."""
    if evidence.right_otherwise and evidence.own_run:
        return [_of_own_run(evidence, trial, evidence.own_run, evidence.right_otherwise)]
    function, found, code = evidence.function, evidence.diagnoses, dossier.code
    failed = trial.failure()
    # A descent that diverges for a known reason may well overflow too, and any may give up where the cost rises.
    is_expected = failed and (failed[1].cause == "overflow" or (failed[0].may_stop and not failed[1].fatal))
    if failed and not (found and is_expected) and not _differs_before(trial, failed[0]):
        case, failure = failed
        fault = _fault(evidence, failure, case, dossier)
        known = function.knowledge.diagnose_error(failure.text, case) or next(iter(evidence.experiments), None)
        return [
            replace(_known(known, fault.place, code), message=f"{known.message} {fault.message}") if known else fault
        ]

    listed: dict[str, Finding] = {}
    for each in found:
        listed.setdefault(each.code, _known(each, _site(each, evidence, trial, code), code))
    seen = trial.seen([*trial.cases, *function.cases_for(Role.DRAWN)])
    unexplained = [k for k, ok in enumerate(trial.right()) if not ok and not any(k in each.outputs for each in found)]
    absent = [k for k in unexplained if all(outputs[k] is None for _, outputs in seen)]
    if absent:
        names = " or ".join(function.outputs[k] for k in absent)
        place = _place_of_output(evidence, trial, absent[0])
        listed["output-missing"] = finding("output-missing", place, name=evidence.name, outputs=names)
    unexplained = [k for k in unexplained if k not in absent]
    main = [k for k in unexplained if not function.parts[k].minor]
    if main or unexplained:
        difference = _first_difference(evidence, trial, main or unexplained, seen)
        listed[difference.code] = difference
    return list(listed.values())


def _differs_before(trial: Trial, failing: Case) -> bool:
    """A script's later calls may be of a sort that its port never makes, so the first that goes wrong is told."""
    earlier = trial.cases[: trial.cases.index(failing)] if trial.exercise.script and failing in trial.cases else []
    return bool(earlier and trial.seen(earlier)) and not all(trial.right(earlier))


def _known(found: Diagnosis, place: Place, code: Code) -> Finding:
    """An Octave author is spared the sentences on Python."""
    whole = finding(found.code, place, *found.details)
    first, *rest = re.split(r"(?<=\.) (?=[A-Z])", whole.message)
    kept = (sentence for sentence in rest if code.language == "python" or not re.search(r"Python|NumPy|np\.", sentence))
    return replace(whole, message=" ".join([first, *kept]))


def _site(found: Diagnosis, evidence: Evidence, trial: Trial, code: Code) -> Place:
    block = evidence.block
    if found.site == "loop":
        return next((loop.place for loop in code.loops if block.holds(loop.place)), block.place)
    return block.place if found.site == "function" else _place_of_output(evidence, trial, found.outputs[0])


def _place_of_output(evidence: Evidence, trial: Trial, k: int) -> Place:
    if not isinstance(evidence.block, Definition):
        return evidence.block.place
    if isinstance(trial.adapter, CallAdapter) and k in trial.adapter.partners:
        return trial.adapter.partners[k].block.place_of_result(0)
    pick = trial.picks[k] if trial.picks else None
    spot = pick.spots[0] if pick and pick.is_returned else ()
    return evidence.block.place_of_result(int(spot[1]) if spot[1:] else k)


def _facts(trial: Trial, outputs: list[int], observation: Observation) -> str:
    case, actual = observation
    differences = ((k, comparison.difference(actual[k], case.expected[k], trial.tolerance(case))) for k in outputs)
    return "; ".join(difference.describe(trial.function.outputs[k]) for k, difference in differences if difference)


def _first_difference(evidence: Evidence, trial: Trial, outputs: list[int], seen: list[Observation]) -> Finding:
    """Nothing known fits, so give the facts of the smallest case that shows it."""

    def size(observation: Observation) -> int:
        values = (*observation[0].arguments, *observation[0].expected)
        return sum(value.size for value in values if isinstance(value, np.ndarray))

    failing = [pair for pair in seen if not all(trial.right([pair[0]])[k] for k in outputs)]
    smallest = min(failing, key=size)
    more = f"{trial.function.knowledge.locate(seen, trial.agrees)} No known mistake explains it.".lstrip()
    part = trial.function.parts[outputs[0]]
    code = f"{part.name}-differs" if part.minor and f"{part.name}-differs" in findings.CATALOGUE else "differs"
    place = _place_of_output(evidence, trial, outputs[0])
    return finding(code, place, case=smallest[0].label, facts=_facts(trial, outputs, smallest), more=more)


def _of_own_run(evidence: Evidence, trial: Trial, own_run: Case, other: Trial) -> Finding:
    """The function is right, and the program's own arguments are at fault."""
    adapter, function = trial.adapter, evidence.function
    assert isinstance(adapter, CallAdapter)
    theirs = {slot.spot: slot for slot in other.adapter.slots}

    def passed(slot: portions.Slot) -> str:
        array = adapter.scene.values[slot.spot].array
        more = " and no column of ones" if slot in bare else " and integer type" * (array.dtype.kind in "iu")
        return f"{spot_name(slot.spot)} with shape {array.shape}{more}"

    given = [slot for slot in adapter.slots if slot.portion.covers]
    arrays = [slot for slot in given if adapter.scene.values[slot.spot].array.ndim]
    moved = [s for s in given if s.spot in theirs and theirs[s.spot].portion.argument != s.portion.argument]
    bare = [s for s in arrays if s.spot in theirs and theirs[s.spot].portion.cut != s.portion.cut == "features"]
    unlike = bare or [
        s for s in arrays if s.spot in theirs and (theirs[s.spot].shape, theirs[s.spot].holder) != (s.shape, s.holder)
    ]
    integers = [slot for slot in arrays if adapter.scene.values[slot.spot].array.dtype.kind in "iu"]
    arguments = " and ".join(f"{function.parameters[s.portion.argument]} for {spot_name(s.spot)}" for s in moved)
    failed, seen = trial.failure([own_run]), trial.seen([own_run])
    wrong = [k for k, ok in enumerate(trial.right([own_run])) if not ok and not function.parts[k].minor]
    caller = adapter.scene.caller or evidence.block.place
    whole = finding(
        "own-run",
        caller,
        name=evidence.name,
        others=other.adapter.convention or "Octave's shapes" if other.adapter is not adapter else "floats",
        caller=caller,
        arguments=arguments or " and ".join(map(passed, unlike or integers or arrays)),
        facts=f"it fails ({failed[1].text})" if failed else _facts(trial, wrong, seen[0]),
    )
    knowledge = function.knowledge
    known = [knowledge.diagnose_error(failed[1].text, own_run)] if failed else []
    known += [*trial.diagnoses, *(knowledge.diagnose(seen, trial.agrees) if seen else ())]
    cause = next((each for each in known if each and each.modelled and wrong[0] in each.outputs), None)
    if cause is None:
        return whole
    named = finding(cause.code, caller, *cause.details)
    return replace(named, message=f"{whole.message} {named.message}")


def _fault(evidence: Evidence, failure: Failure, case: Case, dossier: Dossier) -> Finding:
    """A failure that is the function's own."""
    if evidence.spoilt and evidence.spoilt.cause == "syntax" and failure.cause == "undefined":
        failure = evidence.spoilt
    place = failure.frames[-1] if failure.frames else evidence.block.place
    details = {"name": evidence.name, "case": case.label}
    match failure.cause:
        case "timeout":
            return finding("timeout", _endless_loop(failure, dossier.code) or place, **details)
        case "memory":
            return finding("memory", place, megabytes=dossier.limits.megabytes, **details)
        case "syntax":
            return finding("syntax-error", place, name=evidence.name, error=failure.text)
        case "ended":
            return finding("raised", place, trace=f" It never returned: {failure.text}.", **details)
    trace = "".join(f"\n  {frame}: {dossier.code.line(frame).strip()[:200]}" for frame in failure.frames)
    return finding("raised", place, trace=f"{trace}\n  {failure.text}", **details)


def _endless_loop(failure: Failure, code: Code) -> Place | None:
    """The line on which it was stopped is a matter of chance, but the loop around that is not."""
    around = [loop.place for frame in failure.frames for loop in code.loops if loop.holds(frame)]
    return min(around, key=lambda place: not code.line(place).lstrip().startswith(("while", "do")), default=None)
