"""What was run, seen and tried, in words, for --explain."""

from collections.abc import Iterator

from pyport.adapting import ranking
from pyport.adapting.adapter import spot_name
from pyport.adapting.evidence import Dossier, Evidence
from pyport.adapting.trial import Trial
from pyport.running.model import Failure, Seen, Watched

_MOST_TRIALS = 12


def log_of(dossier: Dossier) -> Iterator[str]:
    for watched in dossier.watched:
        yield from _of_program(watched)
    for function, found in dossier.candidates.items():
        yield f"For {function.name}:" + " nothing was found" * (not found.main)
        for evidence in (*found.main, *found.variants):
            yield from _of_candidate(evidence, "second version" if evidence in found.variants else "candidate")


def _of_program(watched: Watched) -> Iterator[str]:
    yield f"Ran {watched.program}" + "".join(f", as {dialect}" for dialect in sorted(watched.dialects))
    for failure in watched.failures:
        yield f"  {failure.frames[-1] if failure.frames else 'a statement'}: {_failure(failure)}"
    for scene in (scene for scene in watched.scenes if scene.caller):
        given = (f"{spot_name(spot)}={_value(seen)}" for spot, seen in scene.values.items() if spot[0] == "argument")
        spoilt = f", after a failure ({_failure(scene.spoilt_arguments)})" if scene.spoilt_arguments else ""
        yield f"  {scene.caller}: saw {scene.definition.name}({', '.join(given)}){spoilt}"
    for sighting in watched.loops:
        yield f"  {sighting.loop.place}: saw a loop make {sighting.passes} passes"


def _value(seen: Seen) -> str:
    array = seen.array
    return f"{array.item():.6g}" if not array.ndim else f"{seen.holder} {array.shape} of {array.dtype}"


def _failure(failure: Failure) -> str:
    words = {
        "cut": "a long loop was left early",
        "absent": "a stand-in for",
        "guessed": "the exercise's data stood in for",
    }
    return failure.text.split("\n")[0] or f"{words.get(failure.cause, failure.cause)} {failure.name}".rstrip()


def _of_candidate(evidence: Evidence, role: str) -> Iterator[str]:
    yield f"  {role}: {evidence.name} ({evidence.block.place})" + ", which could not be called" * (not evidence.trial)
    others = [trial for trial in evidence.tried if trial is not evidence.trial]
    for trial in others[:_MOST_TRIALS]:
        failed = trial.failure()
        yield f"    tried {trial.adapter}: {_failure(failed[1]) if failed else ranking.standing(trial).name.lower()}"
    if len(others) > _MOST_TRIALS:
        yield f"    tried {len(others) - _MOST_TRIALS} more ways"
    if evidence.trial:
        yield from _of_trial(evidence.trial)


def _of_trial(trial: Trial) -> Iterator[str]:
    outputs = trial.function.outputs
    places = "".join(f"; {name} from {pick or 'nowhere'}" for name, pick in zip(outputs, trial.picks, strict=False))
    yield f"    judged as {trial.adapter}{places}"
    for case, outcome in trial.outcomes.items():
        wrong = [name for name, ok in zip(outputs, trial.right([case]), strict=True) if not ok]
        result = (
            _failure(outcome.failure) if outcome.failure else f"{' and '.join(wrong)} not right" if wrong else "right"
        )
        yield f"      {case.label}{' (answered by the port)' * case.by_port}: {result}"
    for case, _ in trial.confirmed:
        yield f"      {case.label}: nothing new"
