"""Where trials are made: it holds the running hand-in, and keeps a log of what was done to it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from pyport.adapting.adapter import Adapter, CallAdapter
from pyport.adapting.portions import Kind, kinds
from pyport.adapting.trial import Trial
from pyport.exercise.answers import Engine
from pyport.exercise.model import Exercise, Function
from pyport.handin.code import Code
from pyport.running.model import Session
from pyport.sandbox.limits import Limits
from pyport.values.cases import Case, Role
from pyport.values.tolerance import Tolerance

_MOST_FATAL = 2  # a loop can be endless under a wrong convention only, but each costs seconds
_MOST_LONG_CASES = 4
SINGLE = Tolerance(1e-4, 1e-6)  # for the author's own data in float32


@dataclass
class Bench:
    exercise: Exercise
    code: Code
    session: Session
    limits: Limits
    seed: bytes  # from the hand-in itself, so that it always gets the same cases, and nobody knows them before
    log: list[str] = field(default_factory=list)
    engine: Engine | None = None  # runs the original, once the session is closed
    _fatal: dict[object, int] = field(default_factory=dict)
    _disguised: dict[Function, list[Case]] = field(default_factory=dict)

    def trial(self, adapter: Adapter, is_usual: bool = True) -> Trial:
        """A trial with the cases that can be put to an adapter. Nothing is run yet."""
        cases = self.deciding(adapter.function)
        if adapter.unreached:
            usual = adapter.function.usual_case.arguments
            cases = with_values(adapter.function, cases, {k: usual[k] for k in adapter.unreached})
        brief = [case for case in cases if case.role is Role.SHORT] or cases
        return Trial(self.exercise, adapter, brief, is_usual, [case for case in cases if case not in brief])

    def deciding(self, function: Function) -> list[Case]:
        cases = function.cases_for(Role.SHORT, Role.FULL)
        if function not in self._disguised:
            self._disguised[function] = [
                *filter(None, [function.knowledge.symmetric(cases[0], random.Random(self.seed))])
            ]
        return sorted([*cases, *self._disguised[function]], key=lambda case: case.role is Role.FULL)

    def is_spent(self, adapter: Adapter) -> bool:
        return self._fatal.get(adapter.block, 0) >= _MOST_FATAL

    def run(self, trial: Trial, cases: Sequence[Case]) -> None:
        self.run_together([(trial, cases)])

    def run_together(
        self, work: Sequence[tuple[Trial, Sequence[Case]]], hurried: bool = False, as_guesses: bool = False
    ) -> None:
        """Whatever of this has not been run yet, in one batch. A fatal failure ends the batch, and its trial.

        If it is `hurried`, long cases get the time of short ones. `as_guesses`, short ones get that of a guess.
        """
        wanted = [
            (trial, case)
            for trial, cases in work
            if not any(outcome.failure and outcome.failure.fatal for outcome in trial.outcomes.values())
            for case in cases
            if case not in trial.outcomes
        ]
        if not wanted:
            return
        limits = replace(self.limits, seconds=self.limits.short_seconds) if hurried else self.limits
        adapters = ((trial.adapter, case) for trial, case in wanted if isinstance(trial.adapter, CallAdapter))
        calls = [(replace(each, sure=False) if as_guesses else each).calls(case, limits) for each, case in adapters]
        outcomes = iter(self.session.call([call for listed in calls for call in listed]))
        for (trial, case), listed in zip(wanted, calls, strict=False):
            assert isinstance(trial.adapter, CallAdapter)
            if not (ran := list(islice(outcomes, len(listed)))):
                break
            trial.record(case, outcome := trial.adapter.joined(ran))
            if outcome.failure and outcome.failure.fatal:
                self._fatal[trial.adapter.block] = self._fatal.get(trial.adapter.block, 0) + 1


def answered(function: Function, like: Case, arguments: Sequence[Any], label: str) -> Case | None:
    """A case with other arguments: Octave's own if it has one, and else answered by the exercise's port."""
    for case in function.cases:
        same = (np.array_equal(a, b) for a, b in zip(case.arguments, arguments, strict=True))
        if len(case.arguments) == len(arguments) and all(same):
            return replace(like, arguments=case.arguments, expected=case.expected, label=case.label)
    expected = port_answer(function, arguments)
    if expected is None:
        return None
    return replace(like, label=label, arguments=tuple(arguments), expected=expected, by_port=True)


@np.errstate(all="ignore")
def port_answer(function: Function, arguments: Sequence[Any]) -> tuple[Any, ...] | None:
    try:
        return function.knowledge.answer(arguments)
    except ValueError:  # they do not fit one another
        return None


def is_comparable(case: Case) -> bool:
    """Far into a divergence, results are only rounding error and overflow."""
    return all(abs(value).max(initial=0) < 1e60 for value in case.expected if isinstance(value, np.ndarray))


def with_values(function: Function, cases: Sequence[Case], values: dict[int, Any]) -> list[Case]:
    """The cases with some arguments held at fixed values. If that makes them all long, a few must do."""
    key = tuple((k, value.shape, value.tobytes()) for k, value in values.items())
    found = [each for case in cases if (each := _with_values(function, case, key))]
    distinct = list(_distinct(found))
    if not any(kinds(function)[k] is Kind.COUNT for k in values) or len(distinct) <= _MOST_LONG_CASES:
        return distinct
    table = kinds(function).index(Kind.TABLE) if Kind.TABLE in kinds(function) else 0
    other_tables = [
        case for case in distinct if not np.array_equal(case.arguments[table], distinct[0].arguments[table])
    ]
    return list(dict.fromkeys([*distinct[:2], *other_tables[:1], *other_tables[-1:], *distinct]))[:_MOST_LONG_CASES]


@lru_cache(maxsize=256)
def _with_values(function: Function, case: Case, values: tuple[tuple[int, tuple[int, ...], bytes], ...]) -> Case | None:
    arguments = list(case.arguments)
    for k, shape, content in values:
        arguments[k] = np.frombuffer(content).reshape(shape)
    if any(new.shape != old.shape for new, old in zip(arguments, case.arguments, strict=True)):
        return None
    held = ", ".join(f"{function.parameters[k]} = {np.array2string(arguments[k].squeeze())}" for k, _, _ in values)
    is_long = any(kinds(function)[k] is Kind.COUNT for k, _, _ in values)
    like = replace(case, role=Role.FULL) if is_long else case
    found = answered(function, like, arguments, f"{case.label}, but with {held}")
    return found if found and is_comparable(found) else None


def _distinct(cases: Sequence[Case]) -> Iterator[Case]:
    met = set()
    for case in cases:
        key = tuple(value.tobytes() for value in case.arguments)
        if key not in met:
            met.add(key)
            yield case
