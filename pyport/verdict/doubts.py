"""Reasons not to hold a failure against a hand-in. Each makes a function `unchecked`."""

import re
from dataclasses import replace

from pyport.adapting import names, ranking
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.evidence import Dossier, Evidence
from pyport.adapting.ranking import Standing
from pyport.adapting.trial import Trial
from pyport.exercise.model import Function
from pyport.findings import finding
from pyport.handin.code import Code, Definition
from pyport.result import Finding, Place
from pyport.running.model import Failure
from pyport.values.cases import Role
from pyport.verdict import beyond

_NOT_CODE = re.compile(r"\"\"\".*?\"\"\"|'''.*?'''|[#%][^\n]*", re.DOTALL)


def about(evidence: Evidence, code: Code) -> Finding | None:
    trial, place = evidence.trial, evidence.block.place
    if trial is None:
        return _unknown_interface(evidence)
    if found := beyond.doubt(evidence, trial, code):
        return found
    if trial.mainly_right():
        if not evidence.needs_other_call:
            return None
        why = f"The loop at {place} gives Octave's numbers, but none of its values could be varied."
        return finding("unknown-interface", place, why)
    recognised = evidence.is_recognised
    # Unless the mistake is plain, the author's own convention may be one that could not run.
    plausible = ranking.standing(trial) <= Standing.PLAUSIBLE or any(all(trial.right([case])) for case in trial.tried)
    others = [] if recognised or evidence.own_run else [t for t in evidence.tried if t.is_usual or not plausible]
    for outcome in (outcome for each in (trial, *others) for outcome in each.outcomes.values()):
        for failure in (outcome.failure, outcome.stand_in if _may_explain(outcome.stand_in, recognised) else None):
            if failure and (found := of_surroundings(failure, code, place)):
                return found
    if _is_only_slow(trial):
        return finding("too-slow", place, name=evidence.name)
    spoilt = evidence.spoilt
    if spoilt and spoilt.cause != "syntax" and (_may_explain(spoilt, recognised) or _may_be_its_effect(evidence)):
        error = spoilt.text or {"timeout": "it took too long"}.get(spoilt.cause, "it was stopped")
        at = spoilt.frames[-1] if spoilt.frames else place
        return of_surroundings(spoilt, code, place) or finding("top-level-failed", at, name=evidence.name, error=error)
    if _is_in_doubt(evidence, trial, code):
        return _unknown_interface(evidence)
    return _about_own_failure(evidence, trial) if evidence.own_run else None


def with_its_cause(doubt: Finding, evidence: Evidence, dossier: Dossier) -> Finding:
    """A function is often not understood because its program could not get as far as calling it."""
    failures = (
        each for watched in dossier.watched if watched.program in evidence.programs for each in watched.failures
    )
    absent = next((each for each in failures if each.cause == "absent"), None)
    scenes = (scene for watched in dossier.watched for scene in watched.scenes)
    was_called = any(s.definition is evidence.block and s.caller and not s.spoilt_arguments for s in scenes)
    if doubt.code != "unknown-interface" or evidence.own_run or was_called or absent is None:
        return doubt
    cause = of_surroundings(absent, dossier.code, doubt.place) or doubt
    return replace(cause, message=f"How to call {evidence.name} could not be seen. {cause.message}")


def _about_own_failure(evidence: Evidence, trial: Trial) -> Finding | None:
    """The author's own call may fail here for reasons that it did not have where it was written."""
    failed = trial.failure()
    if failed is None or not failed[1].frames:
        return None
    place, error = failed[1].frames[-1], failed[1].text.split("\n")[0]
    if failed[1].cause in ("misfit", "container") and any(slot.holder == "pandas" for slot in trial.adapter.slots):
        why = f"{evidence.name} fails here ({error}). It may need an earlier pandas, or a data file with a header."
        return finding("unknown-interface", place, why)
    if evidence.right_otherwise and place.cell and trial.failure([evidence.own_run or failed[0]]):
        why = (
            f"{evidence.name} is right for other arrays, but fails on the notebook's own ({error}). Its cells may "
            "have been run in another order, or one deleted since."
        )
        return finding("unknown-interface", place, why)
    return None


def _may_explain(mishap: Failure | None, recognised: bool) -> bool:
    """A known mistake is the author's, unless a library that has changed since is what makes it."""
    return not recognised or (mishap is not None and mishap.cause == "outdated")


def _may_be_its_effect(evidence: Evidence) -> bool:
    """A wrong factor is what a variable with a wrong value would give."""
    return any(each.code.endswith("-scale") for each in evidence.diagnoses)


def _is_in_doubt(evidence: Evidence, trial: Trial, code: Code) -> bool:
    """Whether its wrong results may come from how we called it."""
    if _reads_an_unknown_size(evidence, trial) and (not evidence.is_recognised or _may_be_its_effect(evidence)):
        return True
    if evidence.is_recognised or evidence.varied:
        return False
    return not evidence.sure or evidence.needs_other_call or _wants_labels(evidence, trial, code)


def _reads_an_unknown_size(evidence: Evidence, trial: Trial) -> bool:
    """A function that is never called may be meant for a moment at which its variables have other values."""
    adapter = trial.adapter
    if not isinstance(adapter, CallAdapter) or adapter.scene.caller:
        return False
    spots = set(adapter.scene.values) - {slot.spot for slot in adapter.slots}
    return any(names.counts_rows(str(spot[1])) and spot[1] in evidence.block.facts.outer_names for spot in spots)


def _wants_labels(evidence: Evidence, trial: Trial, code: Code) -> bool:
    """Whether it fails where it asks for a column by the author's own name for it, which nothing shows us."""
    failures = (failed[1] for each in (trial, *evidence.tried) if (failed := each.failure()))
    lines = (code.line(failure.frames[-1]) for failure in failures if failure.frames)
    return not (evidence.own_run or trial.seen()) and any(re.search(r"[\w)\]]\[+\s*['\"]", line) for line in lines)


def _is_only_slow(trial: Trial) -> bool:
    failed, short = (
        trial.failure(),
        [case for case in trial.cases if case.role is Role.SHORT and case in trial.outcomes],
    )
    if failed is None or failed[1].cause != "timeout":
        return False
    return bool(short) and failed[0] not in short and trial.mainly_right(short)


def _unknown_interface(evidence: Evidence) -> Finding:
    function, block = evidence.function, evidence.block
    theirs = f"({', '.join(each.name for each in block.parameters)})" if isinstance(block, Definition) else ""
    why = (
        "no way of running it gave Octave's numbers or a known mistake"
        if evidence.trial
        else "neither its parameters nor any call in the program show how to give it those"
    )
    original = f"{function.name}({', '.join(function.parameters)})"
    return finding(
        "unknown-interface", block.place, f"{evidence.name}{theirs} could not be matched to {original}: {why}."
    )


def of_surroundings(failure: Failure, code: Code, otherwise: Place) -> Finding | None:
    """The finding for a failure that this machine, and not the code, is to blame for."""
    place = failure.frames[-1] if failure.frames else otherwise
    match failure.cause:
        case "absent" if failure.name in code.left_beside or code.language == "octave":
            return finding("missing-file", place, name=failure.name + (".py" if code.language == "python" else ".m"))
        case "absent":
            return finding("missing-package", place, name=failure.name or "a module")
        case "guessed":
            return finding("missing-file", place, name=failure.name)
        case "blocked":
            return finding("blocked", place, error=failure.text)
        case "outdated":
            return finding("older-library", place, error=failure.text.split("\n")[0])
        case "reference":
            return finding("imports-reference", place, "It imports pyport's own port")
    return None


def about_absence(function: Function, dossier: Dossier) -> Finding | None:
    """Nothing stands for a function. That is the author's omission only if the job is not done in some other way."""
    code = dossier.code
    failures = [failure for watched in dossier.watched for failure in watched.failures]
    text = _NOT_CODE.sub("", "\n".join(code.texts.values()))
    is_named = re.search(rf"(?i)\b{'_?'.join(names.plain(function.name))}\b", text)
    for failure in failures:
        is_its_module = failure.cause == "absent" and names.function_rank(function, failure.name) is not None
        if failure.cause == "reference":
            return of_surroundings(failure, code, Place())
        if is_its_module:
            return finding(
                "missing-file", failure.frames[-1] if failure.frames else Place(), name=f"the module {failure.name}"
            )
    if is_named and (code.left_beside or code.language == "octave"):
        return finding("missing-file", name=f"the file that defines {function.name}")
    if code.problems:
        return code.problems[0]
    if function.knowledge.done_otherwise and re.search(function.knowledge.done_otherwise, _unexplained(dossier)):
        hindrances = (of_surroundings(failure, code, Place()) for failure in failures)
        why = f"Nothing that it runs behaves like {function.name}, but the work may be there in another form."
        if stopped := next((failure for failure in failures if failure.text and failure.frames), None):
            why += f" Its program fails at {stopped.frames[-1]} ({stopped.text})."
        return next(filter(None, hindrances), None) or finding("unknown-interface", Place(), why)
    return None


def _unexplained(dossier: Dossier) -> str:
    """The code, without the functions that are known to do another job."""
    known = [each.block for found in dossier.candidates.values() for each in found.main if each.is_recognised]
    lines = (
        line
        for (file, cell), text in dossier.code.texts.items()
        for number, line in enumerate(text.split("\n"), 1)
        if not any(block.holds(Place(file, cell, number)) for block in known)
    )
    return _NOT_CODE.sub("", "\n".join(lines))
