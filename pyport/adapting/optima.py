"""Judge results that come from an optimiser, and are not near Octave's: by the objective, where that can be done."""

from typing import Any

import numpy as np

from pyport.adapting import readings
from pyport.adapting.bench import Bench
from pyport.adapting.trial import Trial
from pyport.errors import PyportError
from pyport.exercise import probing
from pyport.values import comparison, restating
from pyport.values.cases import Case

_AS_WELL = 1e-6  # of the fall in the objective that Octave's optimiser achieves


def _differing(trial: Trial) -> list[tuple[Case, int, Any]] | None:
    """Each output that is not Octave's, in its shape. None if an optimiser cannot be behind them all."""
    optimised = trial.function.meaning.optimised if trial.function.meaning else ()
    found = []
    for case, outputs in trial.seen():
        for k in (k for k, ok in enumerate(trial.right([case])) if not ok):
            expected = case.expected[k]
            array = comparison.aligned(outputs[k], expected) if isinstance(expected, np.ndarray) else None
            if k not in optimised or array is None:
                return None
            found.append((case, k, array * 1.0))
    return None if trial.failure() else found


@np.errstate(all="ignore")
def is_undecided(bench: Bench, trial: Trial) -> bool:
    """Whether all that differs could come from how an optimiser stops."""
    found = _differing(trial)
    # Where only exercise.toml speaks of an optimiser, Octave's answer is taken for the optimum.
    is_stated = not probing.OPTIMISERS & probing.names_in(bench.exercise.sources)
    return bool(found) and not any(
        restating.far_from_optimum(
            array, case.expected[k], [case.expected[k]] if is_stated else readings.rivals_of(case, k)
        ).any()
        for case, k, array in found or ()
    )


@np.errstate(all="ignore")
def is_mostly_far(trial: Trial) -> bool:
    """Whether most of some output is far off, as it is after a mistake, and seldom after one run that stopped early."""
    return any(
        restating.far_from_optimum(array, case.expected[k], readings.rivals_of(case, k)).mean() > 0.5
        for case, k, array in _differing(trial) or ()
    )


def weigh(bench: Bench, trial: Trial) -> None:
    """Accept each result at which the original's own objective is as low as at Octave's."""
    if bench.engine is None or not is_undecided(bench, trial):
        return
    found, places = _differing(trial) or [], range(len(trial.function.outputs))
    work = [(case, tuple(array if at == k else np.zeros((0, 0)) for at in places)) for case, k, array in found]

    def engine(*request: Any) -> list[str]:
        assert bench.engine
        bench.session.close()  # the sandbox holds one process at a time
        return bench.engine(*request)

    try:
        objectives = probing.objectives(bench.exercise, trial.function, work, engine)
    except PyportError:  # as when there is no Octave
        return
    for (case, k, _), listed in zip(found, objectives, strict=False):
        start, ours, theirs = listed[k].T if listed[k].size else np.full((3, 1), np.nan)
        if (theirs <= ours + _AS_WELL * abs(start - ours)).all():
            trial.accept(case, k)
