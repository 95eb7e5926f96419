"""Which of several failing attempts is likeliest to be how the author calls the function."""

import re
from collections.abc import Callable
from enum import IntEnum, auto
from typing import Any

import numpy as np

from pyport.exercise.model import Case, Diagnosis
from pyport.judge import comparison, failures
from pyport.judge.attempt import Attempt

_WANTS_INT = re.compile(r"interpreted as an integer|only integers|must be (of )?integer")


class Standing(IntEnum):
    RIGHT = auto()
    EXPLAINED = auto()  # a known mistake gives these numbers
    PLAUSIBLE = auto()  # numbers of the right shape
    BROADCAST = auto()  # which a wrong convention causes as easily as a mistake does
    RETURNED = auto()
    FAILED = auto()  # with an error that no convention would cause
    MISFIT = auto()
    WANTS_INT = auto()


def rank(attempt: Attempt, ran: list[Case], diagnose: Callable[[], list[Diagnosis]]) -> tuple[Any, ...]:
    """Its standing, then the tie-breaks. Lower is likelier."""
    failed = attempt.failure(ran)
    line_reached = (failed[1].frames[0].line or 0) if failed and failed[1].frames else 0
    return (
        _standing(attempt, ran, diagnose),
        -sum(attempt.right(ran)),
        bool(attempt.old_numpy),
        not attempt.is_usual,
        -len(attempt.seen(ran)),
        -line_reached,
    )


def _standing(attempt: Attempt, ran: list[Case], diagnose: Callable[[], list[Diagnosis]]) -> Standing:
    if attempt.mainly_right(ran):
        return Standing.RIGHT
    function, usual, seen = attempt.function, attempt.is_usual, attempt.seen(ran)
    if failed := attempt.failure(ran):
        case, failure = failed
        if usual and function.knowledge.diagnose_error(failure.message, case):
            return Standing.BROADCAST
        if _WANTS_INT.search(failure.message):
            return Standing.WANTS_INT
        if not (seen and usual):
            in_pandas = any(form.holder == "pandas" for form in attempt.convention)  # it has errors of its own
            return Standing.MISFIT if in_pandas or failures.SHAPE_ERRORS & set(failure.types) else Standing.FAILED
    if not seen:
        return Standing.MISFIT
    wrong = {k for k, right in enumerate(attempt.right(ran)) if not (right or function.parts[k].minor)}
    found = [each for each in diagnose() if each.modelled and wrong & set(each.outputs)]
    if any(each.code == "broadcast" for each in found):
        return Standing.BROADCAST if usual else Standing.MISFIT
    if found and wrong <= {k for each in found for k in each.outputs} and (found[0].telling or usual):
        return Standing.EXPLAINED
    # Unusual conventions are many, and most of them make nonsense of any function.
    if max(_error(outputs[k], case.expected[k]) for case, outputs in seen for k in wrong) < (np.inf if usual else 0.5):
        return Standing.PLAUSIBLE
    return Standing.RETURNED if usual else Standing.MISFIT


def _error(actual: Any, expected: Any) -> float:
    array = comparison.aligned(actual, expected) if isinstance(expected, np.ndarray) else None
    return np.inf if array is None else comparison.worst_error(array, expected)
