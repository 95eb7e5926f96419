"""The verdict on a whole hand-in: a pure function of its dossier."""

from dataclasses import replace
from itertools import islice, product
from pathlib import PurePosixPath

from pyport.adapting import names, ranking
from pyport.adapting.evidence import Dossier, Evidence
from pyport.adapting.ranking import Standing
from pyport.exercise.model import Absence, Exercise
from pyport.findings import finding
from pyport.findings.notes import DIFFERENCES
from pyport.handin.code import Loop
from pyport.result import Finding, Place, Result, Status, Verdict
from pyport.running.model import Failure, Watched
from pyport.verdict.assessment import Assessment, assess, from_record, of_absence, uniform

Version = list[Assessment]  # one for each scored function
_FAULTS = ("raised", "timeout", "memory", "syntax-error")
_BEST_FIRST: tuple[Verdict, ...] = ("faithful", "equivalent", "partial", "wrong", "unchecked", "unfinished")
_MOST_VERSIONS, _MOST_FAILURES_TOLD = 64, 2


def unchecked(name: str, exercise: Exercise, *reasons: Finding) -> Result:
    """The result where nothing could be compared."""
    parts: dict[str, Status] = dict.fromkeys(exercise.points, "unchecked")
    return Result(
        name,
        "unchecked",
        parts,
        exercise.points,
        list(reasons),
        answered_by=exercise.answered_by,
        exercise=exercise.title,
    )


def assessments(dossier: Dossier) -> Version:
    """Those that count."""
    return _with_variants(_chosen(_versions(dossier)), dossier)


def decide(name: str, dossier: Dossier, scored: Version) -> Result:
    exercise, code = dossier.exercise, dossier.code
    if not any(each.evidence for each in scored) and (reason := _without_any(dossier, scored)):
        return unchecked(name, exercise, reason)
    optional = [e for f, found in dossier.candidates.items() if not f.scored for e in found.main]
    extra = [each for each in (assess(evidence, dossier) for evidence in optional) if not each.blank]
    verdict = _verdict(scored)
    found = _root_causes(scored) + _remarks(dossier, scored)
    found += [replace(problem, note=True) for problem in code.problems if problem not in found]
    found += [
        replace(each, message=f"In {assessed.function.name}, which is not scored: {each.message}", note=True)
        for assessed in extra
        for each in assessed.findings
        if not each.note
    ]
    return Result(
        submission=name,
        verdict=verdict,
        parts={part.name: got for e in scored for part, got in zip(e.function.parts, e.statuses, strict=True)},
        points=exercise.points,
        findings=found,
        extras={e.function.name: "unchecked" if e.unchecked else "pass" if e.right else "fail" for e in extra},
        used=[used for each in scored + extra if (used := each.used)],
        answered_by=exercise.answered_by,
        exercise=exercise.title,
        charts=[chart for each in scored for chart in each.charts],
    )


def _versions(dossier: Dossier) -> list[Version]:
    """Each way to take one candidate for every function. Those that share a program belong together."""
    assessed = [
        [assess(evidence, dossier) for evidence in found.main] or [of_absence(function, dossier)]
        for function, found in dossier.candidates.items()
        if function.scored
    ]

    def belongs_together(version: tuple[Assessment, ...]) -> bool:
        programs = [each.evidence.programs for each in version if each.evidence]
        return not programs or bool(frozenset.intersection(*programs))

    every = list(islice(product(*assessed), _MOST_VERSIONS))
    together = list(filter(belongs_together, every))
    alone = {each for version in every for each in version} - {each for version in together for each in version}
    versions = together + [version for version in every if alone.intersection(version)]
    return [[from_record(each, [*version]) for each in version] for version in versions]


def _chosen(versions: list[Version]) -> Version:
    """The best version counts, unless another is plainly wrong and nothing shows which is meant."""
    best = min(versions, key=lambda v: (_BEST_FIRST.index(_verdict(v)), -sum(e.statuses.count("pass") for e in v)))
    if _verdict(best) not in _BEST_FIRST[:3]:
        return best
    for version in (version for version in versions if _verdict(version) == "wrong"):
        for k, (ours, theirs) in enumerate(zip(best, version, strict=True)):
            if (
                theirs.wrong
                and _gives_numbers(theirs)
                and ours.evidence
                and theirs.evidence
                and (_is_plainly_meant(theirs) or _is_a_later_loop(theirs.evidence, ours.evidence))
            ):
                right, wrong = (f"{e.name} in {e.block.place}" for e in (ours.evidence, theirs.evidence))
                why = f"{right} is right, but {wrong} is not, and nothing shows which is meant."
                doubt = finding("rival-definitions", theirs.evidence.block.place, why)
                return [*best[:k], uniform(ours.function, "unchecked", doubt, ours.evidence), *best[k + 1 :]]
    return best


def _gives_numbers(assessed: Assessment) -> bool:
    """Code that does not run at all is a draft, where other code does the job."""
    trial = assessed.evidence and assessed.evidence.trial
    if not trial or trial.failure() or assessed.idle:
        return False
    return ranking.standing(trial) < Standing.RETURNED


def _is_plainly_meant(assessed: Assessment) -> bool:
    assert assessed.evidence
    rank = names.function_rank(assessed.function, assessed.evidence.name)
    return assessed.evidence.is_recognised or (rank is not None and rank <= names.MISSPELT)


def _is_a_later_loop(evidence: Evidence, other: Evidence) -> bool:
    return isinstance(evidence.block, Loop) and evidence.sure and evidence.programs == other.programs


def _with_variants(version: Version, dossier: Dossier) -> Version:
    """A second version that gives wrong numbers is not hidden by a right one. One that only fails gets a note."""
    merged = []
    for assessed in version:
        for evidence in dossier.candidates[assessed.function].variants:
            variant = assess(evidence, dossier)
            faults = [each for each in variant.findings if not each.note]
            is_worse = variant.wrong or ("fail" in variant.statuses and assessed.right)
            # Several features need a vector beside the intercept, which is none of the ways that we have to call it.
            is_split = evidence.trial and any(slot.portion.cut == "element" for slot in evidence.trial.adapter.slots)
            is_firm = _gives_numbers(variant) and (evidence.is_recognised or not is_split)
            # It is not asked for, so it is enough if it is right as its author runs it.
            run, trial = evidence.own_run, evidence.trial
            if (
                is_worse
                and is_firm
                and not (run and trial and all(trial.right([run])))
                and not (assessed.wrong or assessed.unchecked or assessed.blank)
            ):
                assessed = variant
            elif not (variant.blank or variant.unchecked):
                told = [replace(each, message=f"In {evidence.name}: {each.message}", note=True) for each in faults]
                assessed = replace(assessed, findings=assessed.findings + told)
        merged.append(assessed)
    return merged


def _without_any(dossier: Dossier, scored: Version) -> Finding | None:
    """Why a hand-in with none of the functions cannot be judged; nothing if it only got as far as the data."""
    code, exercise = dossier.code, dossier.exercise
    if reason := next((each.findings[0] for each in scored if each.unchecked), None):
        return reason
    text = "\n".join(code.texts.values())
    if not text.strip():
        return finding("no-code", Place(), "It is empty, or a notebook in another language than Python.")
    began = any(PurePosixPath(name).stem in text for name in exercise.data)
    if began and not code.passed_over and any(function.knowledge.done_otherwise for function in exercise.functions):
        return None
    wanted = " or ".join(each.function.name for each in scored)
    return finding("no-functions", wanted=wanted, more=code.passed_over and f" {code.passed_over}")


def _verdict(version: Version) -> Verdict:
    if any(each.unchecked for each in version):
        return "unchecked"
    if any(set(e.statuses) == {"missing"} and e.function.absence is Absence.UNFINISHED for e in version):
        return "unfinished"
    found = _root_causes(version)
    if any(each.wrong for each in version) and any(f.code != "unfinished" and not f.note for f in found):
        return "wrong"
    if any(each.blank for each in version):
        return "unfinished"
    if not all(each.right for each in version):
        return "partial"
    return "equivalent" if any(each.code in DIFFERENCES for each in found) else "faithful"


def _root_causes(version: Version) -> list[Finding]:
    """Leave out what only follows from a fault in a function that another one calls."""
    found: list[Finding] = []
    for position, assessed in enumerate(version):
        faulty = [helper for helper in version[:position] if not helper.right and assessed.calls(helper)]
        consequences = {each.code for helper in faulty for each in helper.findings} - {*_FAULTS, "differs"}
        if faulty:
            consequences |= {f"{part.name}-differs" for part in assessed.function.parts}
            if any(helper.idle for helper in faulty):
                consequences |= {f"{part.name}-unfilled" for part in assessed.function.parts}
            if not any(part.minor for part in assessed.function.parts):
                consequences.add("differs")
            if any(_fails_at_its_call(assessed, helper) for helper in faulty):
                consequences.add("raised")
        told = {(each.code, each.place) for each in found}
        found += [
            each
            for each in assessed.findings
            if (each.code, each.place) not in told and (each.note or assessed.blank or each.code not in consequences)
        ]
    return sorted(found, key=lambda each: each.note)


def _fails_at_its_call(caller: Assessment, helper: Assessment) -> bool:
    """An error in a faulty helper, or on the line that calls it, comes from that helper."""
    called = f"{getattr(helper.evidence and helper.evidence.block, 'name', '')}("
    return any(called in line for line in caller.failing_lines)


def _remarks(dossier: Dossier, scored: Version) -> list[Finding]:
    """What only informs: rivals, older dialects, and statements that failed without harm."""
    found = []
    for assessed in scored:
        candidates, evidence = dossier.candidates[assessed.function], assessed.evidence
        others = [(each.name, each.block.place) for each in candidates.main if each is not evidence]
        others += [(rival.name, rival.place) for rival in candidates.rivals]
        if evidence and others and not assessed.unchecked:
            listed = "; ".join(f"{name} in {place}" for name, place in others[:5])
            message = f"{evidence.name} in {evidence.block.place} was judged. Also defined: {listed}."
            found.append(Finding("rival-definitions", message, evidence.block.place, note=True))
    trials = [each.evidence.trial for each in scored if each.evidence and each.evidence.trial]
    watched = [each for each in dossier.watched if any(trial.adapter.program == each.program for trial in trials)]
    dialects = {dialect for trial in trials for outcome in trial.outcomes.values() for dialect in outcome.dialects}
    found += [finding(dialect) for dialect in sorted(dialects.union(*(each.dialects for each in watched)))]
    if all(each.right for each in scored):
        crashes = [failure for each in watched for failure in _own_crashes(each)]
        crashes.sort(key=lambda each: each.cause != "syntax")  # Python itself would run nothing of such a file
        found += [
            finding("statement-failed", each.frames[-1], error=each.text) for each in crashes[:_MOST_FAILURES_TOLD]
        ]
    return found


def _own_crashes(watched: Watched) -> list[Failure]:
    """A name that is missing may be in a module that was imported with a star, and is not here."""
    lacks_names = any("*" in scene.spoilt_globals for scene in watched.scenes)
    crashes = [each for each in watched.failures if each.text and each.frames]
    return [each for each in crashes if not (lacks_names and each.cause == "undefined")]
