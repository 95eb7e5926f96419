"""One way of calling a definition, held for all of a function's cases, and what came of it."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from pyport.exercise.model import Case, Exercise, Function, Observation, Role
from pyport.handin.binding import Binding
from pyport.handin.conventions import Convention, conventions, laid_out
from pyport.handin.definition import Definition
from pyport.judge import comparison
from pyport.sandbox.calls import Argument, Call, Failure, Outcome
from pyport.sandbox.limits import Limits

# Where an output is found in what a function returns: a position, or a description.
Pick = int | str | None
WHOLE = "the whole value"
_LEAST_ROOM = 100_000


@dataclass(eq=False)
class Attempt:
    exercise: Exercise
    function: Function
    definition: Definition
    binding: Binding
    convention: Convention
    old_numpy: Failure | None = None  # the error for which this attempt imitates an older NumPy
    outcomes: dict[Case, Outcome] = field(default_factory=dict)
    picks: tuple[Pick, ...] = ()
    _outputs: dict[Case, tuple[Any, ...]] = field(default_factory=dict)
    _right: dict[Case, tuple[bool, ...]] = field(default_factory=dict)

    @property
    def is_usual(self) -> bool:
        return self.convention in conventions(self.function).usual

    def afresh(self, old_numpy: Failure | None) -> "Attempt":
        return Attempt(self.exercise, self.function, self.definition, self.binding, self.convention, old_numpy)

    def call(self, case: Case, limits: Limits) -> Call:
        def argument(passing: Any, name: str, k: int) -> Argument:
            if not self.definition.is_python:
                return Argument(passing, name, case.arguments[k])
            form = self.convention[k]
            return Argument(passing, name, laid_out(case, k, form.layout), form.holder)

        given = len(case.arguments)
        positions = {name: k for k, name in self.binding.parameters.items() if k < given}
        arguments, in_order = [], True
        for parameter in self.definition.parameters:
            in_order &= not parameter.keyword_only
            passing: Any = "position" if in_order else "keyword"
            if parameter.name in positions:
                arguments.append(argument(passing, parameter.name, positions[parameter.name]))
            elif derive := self.binding.extras.get(parameter.name):
                arguments.append(Argument(passing, parameter.name, derive(case.arguments)))
            else:
                in_order = False
        arguments += [argument("global", name, k) for k, name in self.binding.variables.items()]
        arguments += [Argument("global", name, derive(case.arguments)) for name, derive in self.binding.sizes.items()]
        program = self.definition.program(frozenset(a.name for a in arguments if a.passing == "global"))
        brief = case.role in (Role.SHORT, Role.EXTRA)
        return Call(
            program, arguments, limits.short_seconds if brief else limits.seconds, _room(case), bool(self.old_numpy)
        )

    def record(self, case: Case, outcome: Outcome) -> None:
        """The first case that returns fixes where each output is looked for."""
        self.outcomes[case] = outcome
        if outcome.failure:
            self._right[case] = (False,) * len(case.expected)
            return
        self.picks = self.picks or self._pick(case, outcome)
        self._outputs[case] = self._outputs_in(case, outcome)
        self._right[case] = tuple(map(self.agrees, self._outputs[case], case.expected))

    def _outputs_in(self, case: Case, outcome: Outcome) -> tuple[Any, ...]:
        direct = self._returned(outcome)
        assembled = any(pick is not None and pick not in direct for pick in self.picks)
        offered = direct | (self._assembled(case, outcome) if assembled else {})
        return tuple(None if pick is None else offered.get(pick) for pick in self.picks)

    def agrees(self, actual: Any, expected: Any) -> bool:
        return comparison.agrees(actual, expected, self.exercise.tolerance, self.exercise.exact_outputs)

    def right(self, cases: list[Case]) -> list[bool]:
        """For each output, whether it is Octave's in all these cases."""
        nothing = (False,) * len(self.function.outputs)
        return [all(column) for column in zip(*(self._right.get(case, nothing) for case in cases), strict=True)]

    def mainly_right(self, cases: list[Case]) -> bool:
        return all(ok or part.minor for ok, part in zip(self.right(cases), self.function.parts, strict=True))

    def seen(self, cases: list[Case]) -> list[Observation]:
        return [(case, self._outputs[case]) for case in cases if case in self._outputs]

    @property
    def failures(self) -> list[Failure]:
        return [outcome.failure for outcome in self.outcomes.values() if outcome.failure]

    def failure(self, cases: list[Case]) -> tuple[Case, Failure] | None:
        failures = ((case, self.outcomes[case].failure) for case in cases if case in self.outcomes)
        return next(((case, failure) for case, failure in failures if failure), None)

    def _returned(self, outcome: Outcome) -> dict[Pick, Any]:
        value, single = outcome.value, len(self.function.outputs) == 1
        items = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else [value]
        returned: dict[Pick, Any] = {WHOLE: value} if single else {}
        if not single or (isinstance(value, list | dict) and not self.exercise.exact_outputs):
            returned |= enumerate(self.function.knowledge.regroup(items))
        for pick, item in returned.items():
            # Lists of numbers become arrays, unless Octave has a cell there.
            if isinstance(item, list) and not self._expects_cells and (array := comparison.numeric(item)) is not None:
                returned[pick] = array
        return {pick: item for pick, item in returned.items() if item is not None}

    @property
    def _expects_cells(self) -> bool:
        return any(isinstance(value, list) for case in self.function.cases for value in case.expected)

    def _assembled(self, case: Case, outcome: Outcome) -> dict[Pick, Any]:
        items = [item for pick, item in self._returned(outcome).items() if pick != WHOLE]
        assembled: dict[Pick, Any] = dict(self.function.knowledge.gather(items, case).items())
        for k, name in self.binding.parameters.items():
            if name in outcome.changed and self.function.parameters[k] in self.function.outputs:
                assembled[f"the argument {name}, changed in place"] = comparison.numeric(outcome.changed[name])
        return assembled

    def _pick(self, case: Case, outcome: Outcome) -> tuple[Pick, ...]:
        direct, parts = self._returned(outcome), self.function.parts
        picks: list[Pick] = [None] * len(parts)
        own: list[Pick] = [WHOLE] if len(parts) == 1 else [*range(len(parts))]
        if self.exercise.exact_outputs or len(direct) == len(parts) == 1:
            return tuple(pick if pick in direct else None for pick in own)

        def fits(value: Any, expected: Any) -> bool:
            return isinstance(expected, np.ndarray) and comparison.aligned(value, expected) is not None

        def choose(offered: dict[Pick, Any], test: Any, minor_too: bool = True) -> None:
            for k, expected in enumerate(case.expected):
                if picks[k] is None and (minor_too or not parts[k].minor):
                    free = sorted((p for p in offered if p not in picks), key=lambda p: p != own[k])
                    picks[k] = next((p for p in free if test(offered[p], expected, p == own[k])), None)

        # Shape comes first: outputs of one shape in another order would fool a caller, so they must fail.
        choose(direct, lambda value, expected, in_place: in_place and fits(value, expected))
        choose(direct, lambda value, expected, _: self.agrees(value, expected))
        choose(direct, lambda value, expected, _: fits(value, expected))
        if None in picks:
            assembled = self._assembled(case, outcome)
            choose(assembled, lambda value, expected, _: self.agrees(value, expected))
            choose(assembled, lambda value, expected, _: fits(value, expected), minor_too=False)
            choose(direct, lambda value, expected, in_place: in_place, minor_too=False)
            choose(direct, lambda value, *_: isinstance(value, np.ndarray) and value.squeeze().ndim < 2)
            # What is left is a misshapen output, unless it is a record of the main one.
            if not any(fits(value, case.expected[0]) for value in assembled.values()):
                choose(direct, lambda value, expected, in_place: in_place)
        return tuple(picks)


@lru_cache(maxsize=256)
def _room(case: Case) -> int:
    return _LEAST_ROOM + 4 * _size([*case.expected, *case.arguments])


def _size(value: Any) -> int:
    if isinstance(value, list | dict):
        return sum(1 + _size(item) for item in (value.values() if isinstance(value, dict) else value))
    return value.size if isinstance(value, np.ndarray) else len(value)
