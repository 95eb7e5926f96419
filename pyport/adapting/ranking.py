"""Which of several failing trials is likeliest to be how the author means the code to be used."""

from enum import IntEnum, auto
from typing import Any

import numpy as np

from pyport.adapting.adapter import CallAdapter
from pyport.adapting.portions import Kind, kinds
from pyport.adapting.trial import Trial
from pyport.values import comparison
from pyport.values.cases import Diagnosis


class Standing(IntEnum):
    RIGHT = auto()
    EXPLAINED = auto()  # a known mistake gives these numbers
    PLAUSIBLE = auto()  # numbers of the right shape
    BROADCAST = auto()  # which a wrong convention causes as easily as a mistake does
    RETURNED = auto()
    FAILED = auto()  # with an error that no convention would cause
    MISFIT = auto()


def rank(trial: Trial) -> tuple[Any, ...]:
    """Its standing, then the tie-breaks. Lower is likelier."""
    failed = trial.failure()
    line_reached = (failed[1].frames[0].line or 0) if failed and failed[1].frames else 0
    ties = not trial.is_usual, -len(trial.seen()), -line_reached, is_a_guess(trial)
    return standing(trial), -sum(trial.right(trial.tried)), *ties


def is_a_guess(trial: Trial) -> bool:
    return isinstance(trial.adapter, CallAdapter) and not trial.adapter.sure


def standing(trial: Trial) -> Standing:
    if trial.mainly_right(trial.tried):
        return Standing.RIGHT
    function, usual, seen = trial.function, trial.is_usual, trial.seen()
    if failed := trial.failure():
        case, failure = failed
        if usual and function.knowledge.diagnose_error(failure.text, case):
            return Standing.BROADCAST
        if not (seen and usual):
            return Standing.MISFIT if failure.cause in ("misfit", "container") or not usual else Standing.FAILED
    if not seen:
        return Standing.MISFIT
    wrong = {k for k, right in enumerate(trial.right(trial.tried)) if not (right or function.parts[k].minor)}
    worst = max(_error(outputs[k], case.expected[k]) for case, outputs in seen for k in wrong)
    found = [each for each in trial.diagnoses if each.modelled and wrong & set(each.outputs)]
    if any(each.code == "broadcast" for each in found):
        return Standing.BROADCAST if usual else Standing.MISFIT
    if found and wrong <= {k for each in found for k in each.outputs} and (found[0].distinctive or usual):
        return Standing.EXPLAINED
    # Unusual conventions are many, and most of them make nonsense of any function.
    if worst < (np.inf if usual else 0.5):
        return Standing.PLAUSIBLE
    return Standing.RETURNED if usual else Standing.MISFIT


def is_recognised(trial: Trial) -> bool:
    """Whether it behaves like the function: rightly, or with a mistake that no wrong call would give."""
    return trial.mainly_right() or (any(each.distinctive for each in _main_mistakes(trial)) and is_explained(trial))


def is_explained(trial: Trial) -> bool:
    """A value that cannot be passed in is the author's to choose, and may only look like a mistake."""
    unreached = {trial.function.parameters[k] for k in trial.adapter.unknown}
    return not any(each.mimics in unreached for each in _main_mistakes(trial)) and standing(trial) == Standing.EXPLAINED


def _main_mistakes(trial: Trial) -> list[Diagnosis]:
    return [each for each in trial.diagnoses if not trial.function.parts[each.outputs[0]].minor]


def is_near(trial: Trial) -> bool:
    """Whether most of each output is within 1%, so that no other layout need be tried.

    Among examples, a layout that broadcasts can come as near, unless an optimiser has had to work with it.
    """
    meaning, seen = trial.function.meaning, trial.seen()
    if meaning is None or not seen or trial.failure() or not trial.is_usual or is_a_guess(trial):
        return False

    def is_mostly(actual: Any, expected: Any) -> bool:
        array = comparison.aligned(actual, expected) if isinstance(expected, np.ndarray) else None
        if array is None or expected.dtype.kind != "f":
            return False
        return bool(2 * (abs(array * 1.0 - expected) < 0.01 * abs(expected)).sum() > np.count_nonzero(expected))

    may_broadcast = Kind.TABLE in kinds(trial.function) and not meaning.optimised
    return not may_broadcast and all(all(map(is_mostly, outputs, case.expected)) for case, outputs in seen)


def error(trial: Trial) -> float:
    """The worst relative error in the output that comes nearest."""
    seen = trial.seen()
    errors = ([_error(got[k], case.expected[k]) for case, got in seen] for k in range(len(trial.function.outputs)))
    return min(max(each, default=np.inf) for each in errors)


def _error(actual: Any, expected: Any) -> float:
    array = comparison.aligned(actual, expected) if isinstance(expected, np.ndarray) else None
    return np.inf if array is None else min(comparison.worst_error(array, expected), 1e300)
