"""Call a definition as its author does: with the author's own values again, and with ours in the same form."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from pyport.adapting import portions, ranking, seen
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.bench import SINGLE, answered, is_comparable
from pyport.adapting.portions import Kind, kinds, position
from pyport.adapting.recognition import Recognised
from pyport.adapting.search import Subject
from pyport.adapting.trial import Trial
from pyport.exercise.model import Function
from pyport.running.model import Scene, Setting
from pyport.values.cases import Case

_MOST_CALLS, _MOST_ROWS = 4, 1000
Reading = tuple[Scene, Recognised, list[CallAdapter]]


@dataclass(frozen=True)
class OwnCall:
    trial: Trial
    run: Case | None  # the author's own arguments, if they count: on the exercise's data, and not spoilt by us
    is_on_main_data: bool

    @property
    def is_right(self) -> bool:
        """With the author's own arguments, whatever it does with ours."""
        return self.run is not None and self.trial.mainly_right([self.run])


def readings(subject: Subject) -> Iterator[Reading]:
    """Each distinct call of the author's whose arguments are the function's, with the ways to read it."""
    met: set[object] = set()
    for scene in (scene for scene in subject.scenes if scene.caller and subject.has_examples):
        values = subject.reach.within(scene.values)
        forms = tuple((spot, each.array.shape, each.array.dtype, each.holder) for spot, each in values.items())
        if (forms, _is_sound(scene)) not in met and len(met) < _MOST_CALLS:
            recognised = Recognised(subject.function, values)
            if adapters := seen.by_value(recognised, scene):
                met.add((forms, _is_sound(scene)))
                yield scene, recognised, adapters


def replay(subject: Subject, scene: Scene, recognised: Recognised, adapters: list[CallAdapter]) -> OwnCall:
    bench = subject.bench
    trial = subject.best([bench.trial(adapter)] for adapter in adapters)
    adapter = trial.adapter
    assert isinstance(adapter, CallAdapter)
    arguments = seen.own_arguments(adapter)
    if not all(trial.right()):
        others = [_resized(subject, adapter, arguments), subject.in_long_runs(trial, arguments)]
        if twins := seen.with_twins(recognised, adapter):
            others.append(bench.trial(twins))
        for other in filter(None, others):
            if ranking.rank(subject.best([[other]]))[:2] < ranking.rank(trial)[:2]:
                trial = other
    counts = recognised.is_exercise_data and _is_sound(scene)
    return OwnCall(trial, _own_run(subject, trial, arguments) if counts else None, recognised.is_main_data)


def strays(subject: Subject, further: Iterable[Reading]) -> list[Trial]:
    """The first of these calls on the exercise's further data that gives wrong numbers."""
    for scene, recognised, adapters in further:
        if recognised.is_exercise_data and not recognised.is_main_data and _is_sound(scene):
            trial = subject.bench.trial(adapters[0])
            run = None if adapters[0].unreached else _own_run(subject, trial, seen.own_arguments(adapters[0]))
            if run and trial.seen([run]) and not trial.mainly_right([run]):
                return [trial]
    return []


def _is_sound(scene: Scene) -> bool:
    """A loop that was left early only gives a later call other values, for which there is an answer too."""
    return scene.spoilt_arguments is None or scene.spoilt_arguments.cause == "cut"


def _resized(subject: Subject, adapter: CallAdapter, arguments: list[Any]) -> Trial | None:
    """Cases of the size of the author's own, for code that is written for that size."""
    function, table = subject.function, kinds(subject.function).index(Kind.TABLE)
    rows, columns = arguments[table].shape
    if (rows, columns) == function.usual_case.arguments[table].shape or rows > _MOST_ROWS:
        return None

    def resized(cases: list[Case]) -> list[Case]:
        return [new for case in cases if not case.may_stop and (new := _in_size(function, case, rows, columns))]

    trial = subject.bench.trial(adapter)
    trial.cases, trial.later = resized(trial.cases), resized(trial.later)
    return trial if trial.cases else None


@lru_cache(maxsize=256)  # much of a class has a version for the same second table
def _in_size(function: Function, case: Case, rows: int, columns: int) -> Case | None:
    arguments = function.knowledge.resized(case.arguments, rows, columns)
    found = answered(function, case, arguments, f"{case.label}, on {rows} x {columns}") if arguments else None
    return found if found and is_comparable(found) else None


def _own_run(subject: Subject, trial: Trial, arguments: list[Any]) -> Case | None:
    """The author's own call again, as one more case, with every value as it was but for the number of steps."""
    function, adapter, like = subject.function, trial.adapter, replace(trial.cases[0], may_stop=False)
    assert isinstance(adapter, CallAdapter)
    count = position(function, Kind.COUNT)
    shortened = [np.minimum(own, like.arguments[k]) if k == count else own for k, own in enumerate(arguments)]
    case = answered(function, like, shortened, "")
    if case is None or not is_comparable(case):
        return None
    case = replace(case, label="the program's own arguments", may_stop=function.knowledge.diverges(case))
    adapter.own[case] = tuple(
        Setting(
            slot.spot,
            portions.laid_out(adapter.function, case, slot.portion, slot.shape)
            if slot.portion.argument == count
            else None,
        )
        for slot in adapter.slots
    )
    data = (s for s in adapter.slots if kinds(function)[s.portion.argument] in (Kind.TABLE, Kind.COLUMN))
    if any(adapter.scene.values[slot.spot].array.dtype == np.float32 for slot in data):
        trial.tolerances[case] = SINGLE
    subject.bench.run(trial, [case])
    if case not in trial.outcomes:
        return None
    trial.cases.append(case)
    return case
